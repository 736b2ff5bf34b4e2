//! A body that owns its arrays.

use crate::{Body, Particles};

/// A body's arrays, as [read from a file](crate::io::read_body) or [generated](crate::generate).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BodyData {
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) radii: Option<Vec<f32>>,
}

impl BodyData {
    /// The vertices, in the file's order.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// One radius for each particle, if the source gave radii.
    pub fn radii(&self) -> Option<&[f32]> {
        self.radii.as_deref()
    }

    /// The body to add to a scene, with `fallback_radius` if the source gave no radii.
    pub fn body(&self, fallback_radius: f32) -> Body<'_> {
        let particles = Particles::new(&self.positions);
        match &self.radii {
            Some(radii) => particles.radii(radii).into(),
            None => particles.radius(fallback_radius).into(),
        }
    }
}
