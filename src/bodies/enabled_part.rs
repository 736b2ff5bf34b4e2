//! What is left of a mesh or strands without the triangles and segments that have a disabled vertex.

use super::disabled::Disabled;
use super::rings::Rings;
use super::topology::Topology;
use crate::job::NO_FEATURE;
use crate::types::{BodyKind, Result, memory};

/// In the whole body's numbers.
#[derive(Debug)]
pub(super) struct EnabledPart {
    /// For each edge, whether an enabled triangle or segment has it.
    pub edges: Vec<bool>,
    /// The enabled edges that no enabled triangle has.
    pub segments: Vec<u32>,
    /// The enabled edges alone, as strands.
    pub graph: Topology,
    pub rings: Rings,
}

impl EnabledPart {
    pub fn new(topology: &Topology, disabled: &Disabled, rings: u32) -> Result<Self> {
        let is_enabled = |vertices: &[u32]| vertices.iter().all(|&vertex| !disabled.has(vertex as usize));
        let (mut edges, mut segments) = (Vec::new(), Vec::new());
        memory::extend(&mut edges, std::iter::repeat_n(false, topology.edges.len()))?;
        memory::reserve(&mut segments, topology.given_segments().len())?;
        if !topology.faces.is_empty() {
            let faces = topology.faces.iter().zip(&topology.adjacency()?.face_edges);
            let sides = faces.filter(|(face, _)| is_enabled(*face)).flat_map(|(_, sides)| sides);
            sides.filter(|&&side| side != NO_FEATURE).for_each(|&side| edges[side as usize] = true);
        }
        for (index, &[a, b]) in
            topology.given_segments().iter().enumerate().filter(|(_, ends)| is_enabled(*ends))
        {
            let edge = match topology.kind {
                BodyKind::Mesh => topology.edges.partition_point(|&edge| edge < [a.min(b), a.max(b)]),
                _ => index,
            };
            // A triangle has no side from a vertex to itself.
            if !std::mem::replace(&mut edges[edge], true) || a == b {
                segments.push(edge as u32);
            }
        }
        let mut ends = Vec::new();
        memory::reserve(&mut ends, edges.len())?;
        ends.extend(
            topology.edges.iter().zip(&edges).filter(|(_, is_enabled)| **is_enabled).map(|(ends, _)| ends),
        );
        let graph = Topology::of(BodyKind::Strands, topology.vertex_count, &ends, &[])?;
        // They are fewer than the whole body's, which fit.
        Ok(Self { edges, segments, rings: Rings::new(&graph, rings, u64::MAX)?, graph })
    }
}
