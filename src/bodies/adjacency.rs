//! Which features lie next to which, for sampling to step over.

use rayon::prelude::*;

use super::topology::Topology;
use crate::job::{MAX_VERTEX_EDGES, NO_FEATURE};
use crate::types::{Result, memory};

/// In a body's own numbers, padded with [`NO_FEATURE`]. Any beyond a row's width are left out, and so
/// are reached only by draws or by other steps.
#[derive(Debug, Default)]
pub(crate) struct Adjacency {
    /// The edges at each vertex.
    pub vertex_edges: Vec<[u32; MAX_VERTEX_EDGES as usize]>,
    /// The faces at each edge.
    pub edge_faces: Vec<[u32; 2]>,
    /// The edge across from each corner of each face.
    pub face_edges: Vec<[u32; 3]>,
}

impl Adjacency {
    pub fn new(Topology { vertex_count, edges, faces, .. }: &Topology) -> Result<Self> {
        // A body with faces has its edges in order.
        let edge = |a: u32, b: u32| {
            edges.binary_search(&[a.min(b), a.max(b)]).map_or(NO_FEATURE, |number| number as u32)
        };
        let mut face_edges = Vec::new();
        memory::reserve(&mut face_edges, faces.len())?;
        face_edges.par_extend(faces.par_iter().map(|&[a, b, c]| [edge(b, c), edge(c, a), edge(a, b)]));
        Ok(Self {
            vertex_edges: invert(edges, *vertex_count)?,
            edge_faces: invert(&face_edges, edges.len())?,
            face_edges,
        })
    }
}

/// For each of `count` values, the first rows that hold it.
fn invert<const N: usize, const M: usize>(rows: &[[u32; N]], count: usize) -> Result<Vec<[u32; M]>> {
    let mut holders = Vec::new();
    memory::extend(&mut holders, std::iter::repeat_n([NO_FEATURE; M], count))?;
    for (number, row) in (0..).zip(rows) {
        for &value in row.iter().filter(|&&value| value != NO_FEATURE) {
            if let Some(free) = holders[value as usize].iter_mut().find(|holder| **holder == NO_FEATURE) {
                *free = number;
            }
        }
    }
    Ok(holders)
}
