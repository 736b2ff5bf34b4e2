//! A body that owns its arrays.

use crate::{Body, BodyKind, Mesh, Particles, Strands};

/// A body's arrays, as [read from a file](crate::io::read_body) or [generated](crate::generate).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BodyData {
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) radii: Option<Vec<f32>>,
    pub(crate) segments: Vec<[u32; 2]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl BodyData {
    /// A mesh if there are triangles, else strands if there are segments, else particles.
    pub fn kind(&self) -> BodyKind {
        match (self.triangles.is_empty(), self.segments.is_empty()) {
            (false, _) => BodyKind::Mesh,
            (true, false) => BodyKind::Strands,
            (true, true) => BodyKind::Particles,
        }
    }

    /// The vertices, in the file's order.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// One radius for each particle, if the body is particles and the source gave radii.
    pub fn radii(&self) -> Option<&[f32]> {
        self.radii.as_deref().filter(|_| self.kind() == BodyKind::Particles)
    }

    /// The segments of strands, or those that a mesh has beside its triangles.
    pub fn segments(&self) -> &[[u32; 2]] {
        &self.segments
    }

    /// The triangles, with larger faces cut into them.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The body to add to a scene, with `fallback_radius` if it has no [`radii`](Self::radii).
    pub fn body(&self, fallback_radius: f32) -> Body<'_> {
        let Self { positions, segments, triangles, .. } = self;
        match (self.kind(), self.radii()) {
            (BodyKind::Particles, Some(radii)) => Particles::new(positions).radii(radii).into(),
            (BodyKind::Particles, None) => Particles::new(positions).radius(fallback_radius).into(),
            (BodyKind::Strands, _) => Strands::new(positions, segments).radius(fallback_radius).into(),
            (BodyKind::Mesh, _) => {
                Mesh::new(positions, triangles).segments(segments).radius(fallback_radius).into()
            }
        }
    }
}
