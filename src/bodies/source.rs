//! What is known of a body's file, beyond the arrays that a scene takes.

use std::sync::Arc;

use glam::{DMat3, IVec3};

#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    /// The number of the last line, if it has no line end.
    pub unfinished_line: Option<usize>,
    pub line_with_spare_values: Option<usize>,
    pub is_triangle_soup: bool,
    pub has_guessed_columns: bool,
    pub is_two_dimensional: bool,
    /// Whether the file says that its positions are never wrapped.
    pub is_unwrapped: bool,
    /// Whether the format defines its ids. Elsewhere a column of that name may hold something else.
    pub defines_ids: bool,
    /// Each vertex's index in the file, once some have been left out.
    pub indices: Option<Arc<Vec<u32>>>,
    /// The coordinates of the file's positions, before they were rounded to `f32`.
    pub unrounded: Option<Arc<Vec<f64>>>,
    /// For particles that may be wrapped into a periodic cell, even one that was ignored.
    pub images: Option<Images>,
}

/// Equal bodies are equal wherever they came from.
impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Images {
    /// The cell vectors, as columns.
    pub sides: DMat3,
    pub periodic: [bool; 3],
    /// How often each particle has been wrapped along each cell vector, if the file says.
    pub flags: Option<Vec<IVec3>>,
    /// The vectors that it says so for.
    pub flagged: [bool; 3],
}
