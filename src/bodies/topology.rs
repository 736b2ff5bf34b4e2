//! How a body's vertices are joined.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::adjacency::Adjacency;
use super::body::Body;
use super::boundary::boundary_of;
use super::components::Components;
use super::elements::{Elements, loose_vertices};
use super::incidence::Incidence;
use super::names::Names;
use crate::job::winding::Boundary;
use crate::types::{BodyKind, FeatureKind, Result, Revision, memory};

/// A body's features, in its own vertex numbers.
#[derive(Debug)]
pub(crate) struct Topology {
    pub kind: BodyKind,
    pub vertex_count: usize,
    pub edges: Vec<[u32; 2]>,
    /// The numbers of the edges that no triangle has.
    pub segments: Vec<u32>,
    pub faces: Vec<[u32; 3]>,
    /// Those given to a mesh, even along a triangle's side, where a tear may free them.
    mesh_segments: Vec<[u32; 2]>,
    obb_count: usize,
    /// When the body was added, and when its edges and faces were last replaced.
    pub(super) added: Revision,
    pub(super) joined: Revision,
    /// Only once they have been replaced.
    pub(super) names: Option<Arc<Names>>,
    derived: Derived,
}

/// Each is found on first use.
#[derive(Debug, Default)]
struct Derived {
    adjacency: OnceLock<Adjacency>,
    components: OnceLock<Components>,
    boundary: OnceLock<Arc<Boundary>>,
    loose_vertices: OnceLock<Vec<u32>>,
    incident_elements: OnceLock<Incidence>,
}

fn get_or_find<T>(cell: &OnceLock<T>, find: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| find().map(|found| cell.get_or_init(|| found)), Ok)
}

impl Topology {
    /// The body's indices must be in range.
    pub fn new(body: &Body<'_>) -> Result<Self> {
        let topology = Self::of(body.kind, body.vertices.len(), body.segments, body.triangles)?;
        Ok(Self { obb_count: body.boxes.len(), ..topology })
    }

    pub(super) fn of(
        kind: BodyKind,
        vertex_count: usize,
        given: &[[u32; 2]],
        triangles: &[[u32; 3]],
    ) -> Result<Self> {
        let ((edges, segments), mesh_segments) = match kind {
            BodyKind::Mesh | BodyKind::Boxes => (mesh_edges(triangles, given)?, memory::copy(given)?),
            BodyKind::Particles | BodyKind::Strands => {
                ((memory::copy(given)?, (0..given.len() as u32).collect()), Vec::new())
            }
        };
        Ok(Self {
            mesh_segments,
            ..Self::with_edges(kind, vertex_count, edges, segments, memory::copy(triangles)?)
        })
    }

    pub(super) fn with_edges(
        kind: BodyKind,
        vertex_count: usize,
        edges: Vec<[u32; 2]>,
        segments: Vec<u32>,
        faces: Vec<[u32; 3]>,
    ) -> Self {
        let now = Revision::next();
        Self {
            kind,
            vertex_count,
            edges,
            segments,
            faces,
            mesh_segments: Vec::new(),
            obb_count: 0,
            added: now,
            joined: now,
            names: None,
            derived: Derived::default(),
        }
    }

    /// The same body, joined otherwise. The indices must be in range.
    pub(super) fn rejoined(&self, segments: &[[u32; 2]], triangles: &[[u32; 3]]) -> Result<Self> {
        let topology = Self::of(self.kind, self.vertex_count, segments, triangles)?;
        Ok(Self { added: self.added, names: Some(Arc::new(Names::new(&topology, self)?)), ..topology })
    }

    /// The same body with more vertices.
    pub(super) fn with_vertices(&self, vertex_count: usize) -> Result<Self> {
        Ok(Self {
            vertex_count,
            edges: memory::copy(&self.edges)?,
            segments: memory::copy(&self.segments)?,
            faces: memory::copy(&self.faces)?,
            mesh_segments: memory::copy(&self.mesh_segments)?,
            names: self.names.clone(),
            derived: Derived { boundary: self.derived.boundary.clone(), ..Derived::default() },
            ..*self
        })
    }

    pub(super) fn given_segments(&self) -> &[[u32; 2]] {
        if self.kind == BodyKind::Mesh { &self.mesh_segments } else { &self.edges }
    }

    pub(crate) fn adjacency(&self) -> Result<&Adjacency> {
        get_or_find(&self.derived.adjacency, || Adjacency::new(self))
    }

    pub(super) fn components(&self) -> Result<&Components> {
        get_or_find(&self.derived.components, || Components::new(self))
    }

    pub(super) fn boundary(&self) -> Result<Arc<Boundary>> {
        get_or_find(&self.derived.boundary, || boundary_of(self.faces.iter().copied()).map(Arc::new)).cloned()
    }

    /// Those with no edge.
    pub(super) fn loose_vertices(&self) -> Result<&[u32]> {
        get_or_find(&self.derived.loose_vertices, || loose_vertices(self)).map(Vec::as_slice)
    }

    pub(super) fn incident_elements(&self) -> Result<&Incidence> {
        get_or_find(&self.derived.incident_elements, || Elements::new(self)?.incidence())
    }

    /// How many features there are of each [`FeatureKind`].
    pub fn counts(&self) -> [usize; 4] {
        [self.vertex_count, self.edges.len(), self.faces.len(), self.obb_count]
    }

    /// A feature's vertices, padded with zeros.
    #[inline]
    pub fn vertices(&self, kind: FeatureKind, index: u32) -> [u32; 3] {
        match kind {
            FeatureKind::Vertex => [index, 0, 0],
            FeatureKind::Edge => {
                let [first, second] = self.edges[index as usize];
                [first, second, 0]
            }
            FeatureKind::Face => self.faces[index as usize],
            FeatureKind::Box => [0; 3],
        }
    }
}

/// Each edge once, by (lower vertex, higher vertex), and the numbers of those that no triangle has.
fn mesh_edges(triangles: &[[u32; 3]], segments: &[[u32; 2]]) -> Result<(Vec<[u32; 2]>, Vec<u32>)> {
    // The lowest bit marks a segment, so that a triangle's side sorts before a segment along it.
    let pack = |[a, b]: [u32; 2], is_segment: bool| {
        u64::from(a.min(b)) << 32 | u64::from(a.max(b) << 1 | u32::from(is_segment))
    };
    let unpack = |edge: u64| [(edge >> 32) as u32, edge as u32 >> 1];
    let mut packed = Vec::new();
    memory::reserve(&mut packed, 3 * triangles.len() + segments.len())?;
    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    packed.extend(sides.filter(|[a, b]| a != b).map(|side| pack(side, false)));
    packed.extend(segments.iter().map(|&segment| pack(segment, true)));
    // A triangle of one vertex would otherwise meet no edge.
    let mut points: HashSet<_> =
        triangles.iter().filter(|[a, b, c]| a == b && b == c).map(|&[a, ..]| a).collect();
    if !points.is_empty() {
        for vertex in packed.iter().flat_map(|&edge| unpack(edge)) {
            points.remove(&vertex);
        }
        packed.extend(points.into_iter().map(|point| pack([point; 2], false)));
    }
    packed.par_sort_unstable();
    packed.dedup_by_key(|edge| *edge >> 1);

    let mut edges = Vec::new();
    memory::reserve(&mut edges, packed.len())?;
    edges.extend(packed.iter().copied().map(unpack));
    Ok((edges, (0..).zip(packed).filter(|(_, edge)| edge & 1 == 1).map(|(number, _)| number).collect()))
}
