//! A body that owns its arrays.

use std::sync::Arc;

use super::body::{Body, Mesh, Particles, Radii, Strands};
use super::periodic::PeriodicBox;
use super::source::{Images, Source};
use super::validate;
use crate::types::{BodyId, BodyKind, Error, Result, memory};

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
    pub(crate) source: Source,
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

    /// Whether it is from an XYZ file whose unnamed columns were taken as an element's number and a position, and could
    /// also be a position and a radius.
    #[doc(hidden)]
    pub fn has_guessed_columns(&self) -> bool {
        self.source.has_guessed_columns
    }

    /// Whether it looks like a frame of `whole` whose file was cut short: it has no faces or segments where that has
    /// some, or only the first of them and the vertices for more.
    #[doc(hidden)]
    pub fn has_lost_faces_of(&self, whole: &Self) -> bool {
        if self.kind() != whole.kind() {
            return whole.kind() == BodyKind::Mesh || self.kind() == BodyKind::Particles;
        }
        let count = self.positions.len();
        let has_spare_vertex = || self.indices().iter().all(|list| !list.contains(&(count as u32 - 1)));
        // The last index may have lost a digit.
        let is_cut = |(ours, theirs): (&[u32], &[u32])| {
            ours.len() < theirs.len() && theirs.starts_with(&ours[..ours.len().saturating_sub(1)])
        };
        self.indices().into_iter().zip(whole.indices()).any(is_cut)
            && (count == whole.positions.len() || count < whole.positions.len() && has_spare_vertex())
    }

    /// The id that the file gives each particle, if it does, since each frame may list them in a new order.
    /// A label that is not a whole number is hashed. [`FramePair`](crate::FramePair) matches frames by them.
    pub fn ids(&self) -> Option<&[u64]> {
        self.ids.as_deref().filter(|_| self.kind() == BodyKind::Particles)
    }

    /// The index that each vertex had before a [`Welding`](crate::Welding) or a [`FramePair`](crate::FramePair) left any out.
    /// For the boundary of a volume mesh, it is the index in the file, which has the inner vertices too. `None` means the same index.
    pub fn source_indices(&self) -> Option<&[u32]> {
        self.source.indices.as_deref().map(Vec::as_slice)
    }

    pub(crate) fn source_index(&self, vertex: u32) -> u32 {
        self.source_indices().map_or(vertex, |indices| indices[vertex as usize])
    }

    /// The number of its last line, from 1, if the file is text and ends there without a line end. The file may then
    /// have been cut short, and its last value with it.
    #[doc(hidden)]
    pub fn unfinished_line(&self) -> Option<usize> {
        self.source.unfinished_line
    }

    /// The first line, from 1, on which a text PLY file has more values than its header describes. They were passed over.
    #[doc(hidden)]
    pub fn line_with_spare_values(&self) -> Option<usize> {
        self.source.line_with_spare_values
    }

    /// Whether its file, as STL does, lists triangles without numbering their vertices. Two frames then match only if
    /// they list their triangles in one order.
    #[doc(hidden)]
    pub fn is_triangle_soup(&self) -> bool {
        self.source.is_triangle_soup
    }

    /// The file's periodic cell, for [`Scene::set_periodic_box`](crate::Scene::set_periodic_box).
    pub fn periodic_box(&self) -> Option<PeriodicBox> {
        self.periodic
    }

    /// Replaces the file's cell, for a [`FramePair`](crate::FramePair) or an [`EventCounter`](crate::io::EventCounter)
    /// to follow particles through.
    pub fn set_periodic_box(&mut self, periodic: Option<PeriodicBox>) {
        self.periodic = periodic;
    }

    /// Whether it is from a dump whose z are all zero, in a periodic range around zero. That is how LAMMPS writes a
    /// two-dimensional run, so its [cell](Self::periodic_box) was left open in z.
    pub fn is_two_dimensional(&self) -> bool {
        self.source.is_two_dimensional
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

    /// The same body with its vertices elsewhere.
    ///
    /// # Errors
    /// If there is not one position for each vertex.
    pub fn with_positions(&self, positions: &[[f32; 3]]) -> Result<Self> {
        validate::one_each(BodyId(0), "positions", self.positions.len(), positions.len())?;
        let source = Source { unrounded: None, ..self.source.clone() };
        Ok(Self { positions: memory::copy(positions)?, source, ..self.clone() })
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

    /// These vertices in this order, without segments or faces.
    pub(crate) fn select(&self, vertices: &[u32]) -> Result<Self> {
        fn gather<T: Copy>(vertices: &[u32], values: Option<&Vec<T>>) -> Result<Option<Vec<T>>> {
            let Some(values) = values else {
                return Ok(None);
            };
            let mut gathered = Vec::new();
            memory::extend(&mut gathered, vertices.iter().map(|&vertex| values[vertex as usize]))?;
            Ok(Some(gathered))
        }
        let mut indices = Vec::new();
        memory::extend(&mut indices, vertices.iter().map(|&vertex| self.source_index(vertex)))?;
        let images = match &self.source.images {
            Some(images) => Some(Images { flags: gather(vertices, images.flags.as_ref())?, ..*images }),
            None => None,
        };
        let (indices, unrounded) = (Some(Arc::new(indices)), self.source.unrounded.clone());
        Ok(Self {
            positions: gather(vertices, Some(&self.positions))?.unwrap_or_default(),
            radii: gather(vertices, self.radii.as_ref())?,
            ids: gather(vertices, self.ids.as_ref())?,
            periodic: self.periodic,
            gained_digits: self.gained_digits,
            source: Source { indices, unrounded, images, ..self.source },
            ..Self::default()
        })
    }

    /// The corners of its faces as the file gave them, and the ends of its segments.
    fn indices(&self) -> [&[u32]; 2] {
        let corners = self.polygons.as_ref().map_or(self.triangles.as_flattened(), |(corners, _)| corners);
        [corners, self.segments.as_flattened()]
    }
}
