//! The vertices within a few edges of each vertex.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::topology::Topology;
use crate::{BodyKind, Error, Result, memory};

/// A vertex of very high degree makes the lists quadratic, so they must end somewhere.
const MAX_NEIGHBOURS: u64 = 1 << 28;

/// For each vertex of a body, the higher vertices within its rings, in order.
#[derive(Debug, Default)]
pub(super) struct Rings {
    /// Empty if no ring is left out.
    pub counts: Vec<u32>,
    pub neighbours: Vec<u32>,
}

impl Rings {
    /// `room` is the most neighbours that the device can hold.
    pub fn new(topology: &Topology, rings: u32, room: u64) -> Result<Self> {
        // Three rings span a box, whose own features must not meet.
        let rings = if topology.kind == BodyKind::Boxes { 3 } else { rings };
        let mut all = Self::default();
        if rings == 0 || topology.edges.is_empty() {
            return Ok(all);
        }
        let (graph, count) = (Graph::new(topology)?, topology.vertex_count);
        let (limit, total) = (room.min(MAX_NEIGHBOURS), AtomicU64::new(0));
        let share = count.div_ceil(rayon::current_num_threads());
        let list_share = |first: usize| {
            let (mut part, mut search) =
                (Self::default(), Search { seen_from: vec![u32::MAX; count], found: Vec::new() });
            for vertex in first as u32..count.min(first + share) as u32 {
                let higher = search.higher_within(&graph, vertex, rings);
                let needed = total.fetch_add(higher.len() as u64, Ordering::Relaxed) + higher.len() as u64;
                if needed > limit {
                    return Err(Error::TooLarge {
                        what: "or more pairs of vertices within the rings",
                        needed,
                        limit,
                    });
                }
                part.append(&[higher.len() as u32], higher)?;
            }
            Ok(part)
        };
        for part in (0..count).into_par_iter().step_by(share).map(list_share).collect::<Result<Vec<_>>>()? {
            all.append(&part.counts, &part.neighbours)?;
        }
        Ok(all)
    }

    fn append(&mut self, counts: &[u32], neighbours: &[u32]) -> Result<()> {
        memory::extend(&mut self.counts, counts.iter().copied())?;
        memory::extend(&mut self.neighbours, neighbours.iter().copied())
    }
}

/// Each edge in both directions, sorted, and where each vertex's own start.
struct Graph {
    arcs: Vec<[u32; 2]>,
    starts: Vec<usize>,
}

impl Graph {
    fn new(topology: &Topology) -> Result<Self> {
        let mut arcs = memory::copy(&topology.edges)?;
        memory::extend(&mut arcs, topology.edges.iter().map(|&[a, b]| [b, a]))?;
        arcs.par_sort_unstable();
        let start = |vertex| arcs.partition_point(|arc| (arc[0] as usize) < vertex);
        Ok(Self { starts: (0..=topology.vertex_count).into_par_iter().map(start).collect(), arcs })
    }
}

struct Search {
    seen_from: Vec<u32>,
    found: Vec<u32>,
}

impl Search {
    fn higher_within(&mut self, graph: &Graph, centre: u32, rings: u32) -> &[u32] {
        let Self { seen_from, found } = self;
        found.clear();
        found.push(centre);
        seen_from[centre as usize] = centre;
        let (mut ring, mut rings_left) = (0..1, rings);
        while rings_left > 0 && !ring.is_empty() {
            for place in ring.clone() {
                let vertex = found[place] as usize;
                for &[_, next] in &graph.arcs[graph.starts[vertex]..graph.starts[vertex + 1]] {
                    if std::mem::replace(&mut seen_from[next as usize], centre) != centre {
                        found.push(next);
                    }
                }
            }
            (ring, rings_left) = (ring.end..found.len(), rings_left - 1);
        }
        found.retain(|&vertex| vertex > centre);
        found.sort_unstable();
        found
    }
}
