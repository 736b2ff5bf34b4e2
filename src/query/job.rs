//! What a backend is asked to do, and what it hands back.

use std::ops::Range;
use std::sync::Arc;

use crate::geometry::{aabb::Aabb, sphere::Sphere};
use crate::{ContactGeometry, ContactKey, Error, Result, Stats};

/// The kind of element that a tree holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Spheres,
    Boxes,
}

impl Shape {
    pub fn element_size(self) -> u64 {
        match self {
            Self::Spheres => size_of::<Sphere>() as u64,
            Self::Boxes => size_of::<Aabb>() as u64,
        }
    }
}

/// A snapshot of validated input, which later changes to the scene do not reach.
pub(crate) enum Elements {
    Spheres(Arc<Vec<Sphere>>),
    Boxes(Arc<Vec<Aabb>>),
}

impl Elements {
    pub fn shape(&self) -> Shape {
        match self {
            Self::Spheres(_) => Shape::Spheres,
            Self::Boxes(_) => Shape::Boxes,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Spheres(spheres) => bytemuck::cast_slice(spheres),
            Self::Boxes(boxes) => bytemuck::cast_slice(boxes),
        }
    }
}

/// The options that every query has for its output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    pub ordered: bool,
    pub limit: u64,
}

impl Output {
    pub fn check_limit(self, found: u64) -> Result<()> {
        if found > self.limit {
            return Err(Error::TooManyContacts { limit: self.limit });
        }
        Ok(())
    }
}

impl Default for Output {
    fn default() -> Self {
        Self { ordered: true, limit: 100_000_000 }
    }
}

pub(crate) struct Job {
    pub elements: Elements,
    /// One run of elements to pair among themselves, or two to pair with each other.
    /// Each gets a tree, and results number its elements from 0.
    pub sets: Vec<Range<usize>>,
    pub margin: f32,
    pub geometry: bool,
    pub output: Output,
}

impl Job {
    /// Sets of these sizes, one after the other.
    pub fn consecutive_sets(sizes: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
        let mut end = 0;
        sizes
            .into_iter()
            .map(|size| {
                end += size;
                end - size..end
            })
            .collect()
    }

    /// Whether there is no pair to look at. Backends are given no such job.
    pub fn is_trivial(&self) -> bool {
        self.sets.iter().any(Range::is_empty)
    }
}

/// A job's packed results. One handed to a backend only lends its memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    pub keys: Vec<ContactKey>,
    /// Empty unless the job asked for it.
    pub geometry: Vec<ContactGeometry>,
    pub stats: Stats,
}
