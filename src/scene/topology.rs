//! How a body's vertices are joined.

use std::collections::HashSet;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::adjacency::Adjacency;
use super::{Body, BodyKind};
use crate::{FeatureKind, Result, memory};

/// A body's features, in its own vertex numbers.
#[derive(Debug)]
pub(crate) struct Topology {
    pub kind: BodyKind,
    pub vertex_count: usize,
    pub edges: Vec<[u32; 2]>,
    /// The numbers of the edges that no triangle has.
    pub segments: Vec<u32>,
    pub faces: Vec<[u32; 3]>,
    solid_count: usize,
    adjacency: OnceLock<Adjacency>,
}

impl Topology {
    /// The body's indices must be in range.
    pub fn new(body: &Body<'_>) -> Result<Self> {
        let (edges, segments) = match body.kind {
            BodyKind::Mesh | BodyKind::Boxes => mesh_edges(body.triangles, body.segments)?,
            _ => (memory::copy(body.segments)?, (0..body.segments.len() as u32).collect()),
        };
        let faces = memory::copy(body.triangles)?;
        Ok(Self {
            kind: body.kind,
            vertex_count: body.vertices.len(),
            edges,
            segments,
            faces,
            solid_count: body.boxes.len(),
            adjacency: OnceLock::new(),
        })
    }

    /// Found on first use.
    pub(super) fn adjacency(&self) -> Result<&Adjacency> {
        match self.adjacency.get() {
            Some(adjacency) => Ok(adjacency),
            None => Adjacency::new(self).map(|adjacency| self.adjacency.get_or_init(|| adjacency)),
        }
    }

    /// How many features there are of each [`FeatureKind`].
    pub fn counts(&self) -> [usize; 4] {
        [self.vertex_count, self.edges.len(), self.faces.len(), self.solid_count]
    }

    /// A feature's vertices, padded with zeros.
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
