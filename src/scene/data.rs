//! A body that owns its arrays.

use super::body::Radii;
use super::validate;
use crate::{Body, BodyId, BodyKind, Error, Mesh, Particles, PeriodicBox, Result, Strands, memory};

/// A body's arrays, as [read from a file](crate::io::read_body) or [generated](crate::generate).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BodyData {
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) radii: Option<Vec<f32>>,
    pub(crate) segments: Vec<[u32; 2]>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// The faces' corners and where each ends, if any had to be cut into triangles.
    pub(crate) polygons: Option<(Vec<u32>, Vec<usize>)>,
    pub(crate) ids: Option<Vec<u64>>,
    pub(crate) periodic: Option<PeriodicBox>,
    pub(crate) gained_digits: bool,
}

impl BodyData {
    /// Copies particles, strands or a mesh, as for [writing](crate::io::OutputFile::write_body). A radius of 0 counts as none.
    ///
    /// # Errors
    /// For boxes, and for a body that [`Scene::add`](crate::Scene::add) would refuse as unsound.
    pub fn new<'a>(body: impl Into<Body<'a>>) -> Result<Self> {
        let body = body.into();
        if body.kind == BodyKind::Boxes {
            return Err(Error::Unsupported { what: "holding boxes as a body's arrays" });
        }
        validate::body(BodyId(0), &body)?;
        let radii = match body.radii {
            Radii::Shared(0.0) => None,
            Radii::Shared(radius) => {
                Some(memory::collect(rayon::iter::repeat_n(radius, body.vertices.len()))?)
            }
            Radii::Each(radii) => Some(memory::copy(radii)?),
        };
        let (segments, triangles) = (memory::copy(body.segments)?, memory::copy(body.triangles)?);
        Ok(Self { positions: memory::copy(body.vertices)?, radii, segments, triangles, ..Self::default() })
    }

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

    /// For strands or a mesh whose source gave its vertices radii, the largest, so that no contact is lost.
    pub fn radius(&self) -> Option<f32> {
        let radii = self.radii.as_ref().filter(|_| self.kind() != BodyKind::Particles)?;
        radii.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()))
    }

    /// Whether the two have as many vertices, joined alike, so that one can be a later frame of the
    /// other. How faces were cut into triangles does not count, since it follows their shape.
    pub fn has_topology_of(&self, other: &Self) -> bool {
        (self.positions.len(), &self.segments, &self.polygons)
            == (other.positions.len(), &other.segments, &other.polygons)
            && (self.polygons.is_some() || self.triangles == other.triangles)
    }

    /// Whether any face had more than three corners, and was cut into triangles to suit its shape.
    pub fn has_cut_faces(&self) -> bool {
        self.polygons.is_some()
    }

    /// The number that the file gives each particle, if it does. A LAMMPS dump may list them in a new order in each frame.
    pub fn ids(&self) -> Option<&[u64]> {
        self.ids.as_deref()
    }

    /// The file's periodic cell, for [`Scene::set_periodic_box`](crate::Scene::set_periodic_box).
    pub fn periodic_box(&self) -> Option<PeriodicBox> {
        self.periodic
    }

    /// Whether a [`Reader::origin`](crate::io::Reader::origin) kept digits of the file's that `f32` would have lost.
    pub fn gained_digits(&self) -> bool {
        self.gained_digits
    }

    /// The segments of strands, or those that a mesh has beside its triangles.
    pub fn segments(&self) -> &[[u32; 2]] {
        &self.segments
    }

    /// The triangles, with larger faces cut into them.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The body to add to a scene, with `fallback_radius` if it has none of its own.
    pub fn body(&self, fallback_radius: f32) -> Body<'_> {
        let Self { positions, segments, triangles, .. } = self;
        let radius = self.radius().unwrap_or(fallback_radius);
        match (self.kind(), self.radii()) {
            (BodyKind::Particles, Some(radii)) => Particles::new(positions).radii(radii).into(),
            (BodyKind::Particles, None) => Particles::new(positions).radius(radius).into(),
            (BodyKind::Strands, _) => Strands::new(positions, segments).radius(radius).into(),
            _ => Mesh::new(positions, triangles).segments(segments).radius(radius).into(),
        }
    }
}
