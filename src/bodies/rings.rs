//! The vertices within a few edges of each vertex.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::topology::Topology;
use crate::types::{BodyKind, Error, Result, memory};

/// A vertex of very high degree makes the lists quadratic, so they must end somewhere.
const MAX_NEIGHBOURS: u64 = 1 << 28;

/// For each vertex of a body, the higher vertices within its rings, in order.
#[derive(Debug, Default)]
pub(crate) struct Rings {
    /// Empty if no ring is left out.
    pub counts: Vec<u32>,
    pub neighbours: Vec<u32>,
}

impl Rings {
    /// `capacity` is the most neighbours that the device can hold.
    pub fn new(topology: &Topology, rings: u32, capacity: u64) -> Result<Self> {
        // Three rings span a box, whose own features must not meet.
        let rings = if topology.kind == BodyKind::Boxes { 3 } else { rings };
        let mut all = Self::default();
        if rings == 0 || topology.edges.is_empty() {
            return Ok(all);
        }
        let (graph, count) = (Graph::new(topology)?, topology.vertex_count);
        let (limit, total) = (capacity.min(MAX_NEIGHBOURS), AtomicU64::new(0));
        let refusal = |needed| match topology.kind {
            BodyKind::Boxes => Error::TooLarge { what: "or more pairs of corners of a box", needed, limit },
            _ => Error::TooManyRings { rings, limit },
        };
        let needed = Search::new(count).min_pairs(&graph, rings, limit);
        if needed > limit {
            return Err(refusal(needed));
        }
        let share = count.div_ceil(rayon::current_num_threads());
        let list_share = |first: usize| {
            let (mut part, mut search) = (Self::default(), Search::new(count));
            for vertex in first as u32..count.min(first + share) as u32 {
                let higher = search.higher_within(&graph, vertex, rings);
                let needed = total.fetch_add(higher.len() as u64, Ordering::Relaxed) + higher.len() as u64;
                if needed > limit {
                    return Err(refusal(needed));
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

    fn vertices(&self) -> Range<u32> {
        0..self.starts.len() as u32 - 1
    }

    fn arcs_from(&self, vertex: u32) -> &[[u32; 2]] {
        &self.arcs[self.starts[vertex as usize]..self.starts[vertex as usize + 1]]
    }

    /// An upper bound on the pairs of vertices within `rings`.
    fn max_pairs(&self, rings: u32) -> u64 {
        let degree = self.vertices().map(|vertex| self.arcs_from(vertex).len() as u64).max().unwrap_or(0);
        let count = self.vertices().len() as u64;
        count * (degree + 1).saturating_pow(rings).min(count) / 2
    }
}

/// A breadth-first search.
struct Search {
    is_seen: Vec<bool>,
    /// Ring after ring, from the centre.
    found: Vec<u32>,
    /// Where each ring ends.
    ends: Vec<usize>,
    /// Vertices found by all searches so far.
    #[cfg(test)]
    visited: u64,
}

impl Search {
    fn new(vertices: usize) -> Self {
        Self {
            is_seen: vec![false; vertices],
            found: Vec::new(),
            ends: Vec::new(),
            #[cfg(test)]
            visited: 0,
        }
    }

    fn spread(&mut self, graph: &Graph, centre: u32, rings: u32) {
        let Self { is_seen, found, ends, .. } = self;
        found.clear();
        ends.clear();
        found.push(centre);
        ends.push(1);
        is_seen[centre as usize] = true;
        let mut ring = 0..1;
        while ends.len() <= rings as usize && !ring.is_empty() {
            for place in ring.clone() {
                for &[_, next] in graph.arcs_from(found[place]) {
                    if !std::mem::replace(&mut is_seen[next as usize], true) {
                        found.push(next);
                    }
                }
            }
            ring = ring.end..found.len();
            ends.push(ring.end);
        }
        found.iter().for_each(|&vertex| is_seen[vertex as usize] = false);
        #[cfg(test)]
        {
            self.visited += self.found.len() as u64;
        }
    }

    fn higher_within(&mut self, graph: &Graph, centre: u32, rings: u32) -> &[u32] {
        self.spread(graph, centre, rings);
        self.found.retain(|&vertex| vertex > centre);
        self.found.sort_unstable();
        &self.found
    }

    /// A lower bound on the pairs of vertices within `rings`, taken only as far as it may pass `limit`.
    fn min_pairs(&mut self, graph: &Graph, rings: u32, limit: u64) -> u64 {
        if graph.max_pairs(rings) <= limit {
            return 0;
        }
        // On a sheet the first is within about a fifth of the truth, and the second within a twentieth.
        match self.bound_pairs(graph, rings, rings.div_ceil(8), limit) {
            rough if rough > limit || rough < limit / 2 => rough,
            _ => self.bound_pairs(graph, rings, rings.div_ceil(32), limit),
        }
    }

    /// A vertex `d` edges from a centre has within its rings all that is `rings - d` from that centre.
    /// So one search serves the vertices up to `radius` around it.
    fn bound_pairs(&mut self, graph: &Graph, rings: u32, radius: u32, limit: u64) -> u64 {
        // A vertex of high degree comes first, since it serves all its neighbours.
        let mut centres: Vec<_> = graph.vertices().collect();
        centres.par_sort_by_key(|&vertex| Reverse(graph.arcs_from(vertex).len()));
        let (mut is_counted, mut twice) = (vec![false; centres.len()], 0);
        for centre in centres {
            if twice / 2 > limit {
                break;
            } else if is_counted[centre as usize] {
                continue;
            }
            self.spread(graph, centre, rings);
            let mut start = 0;
            for (distance, &end) in (0..=radius).zip(&self.ends) {
                let reached = self.ends[((rings - distance) as usize).min(self.ends.len() - 1)];
                for &vertex in &self.found[std::mem::replace(&mut start, end)..end] {
                    if !std::mem::replace(&mut is_counted[vertex as usize], true) {
                        twice += reached as u64 - 1;
                    }
                }
            }
        }
        twice / 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bodies::{Body, Mesh};

    fn graph_of(vertices: u32, triangles: &[[u32; 3]]) -> Graph {
        let positions = vec![[0.0; 3]; vertices as usize];
        Graph::new(&Topology::new(&Body::from(Mesh::new(&positions, triangles))).unwrap()).unwrap()
    }

    fn sheet(side: u32) -> Graph {
        let corners = (0..side * (side - 1)).filter(|corner| corner % side != side - 1);
        let triangles = corners.flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]]);
        graph_of(side * side, &triangles.collect::<Vec<_>>())
    }

    fn fan(spokes: u32) -> Graph {
        graph_of(spokes + 1, &(1..spokes).map(|spoke| [spokes, spoke - 1, spoke]).collect::<Vec<_>>())
    }

    #[test]
    fn too_many_rings_are_refused_after_linear_work() {
        let cases = [
            (sheet(317), 100),
            (sheet(634), 100),
            (sheet(317), u32::MAX),
            (fan(50_000), 2),
            (fan(200_000), 2),
        ];
        for (graph, rings) in cases {
            let mut search = Search::new(graph.vertices().len());
            assert!(search.min_pairs(&graph, rings, MAX_NEIGHBOURS) > MAX_NEIGHBOURS);
            assert!(search.visited < 40 * graph.vertices().len() as u64, "{} visited", search.visited);
        }
    }

    #[test]
    fn the_bounds_hold_the_true_number_of_pairs() {
        for graph in [sheet(20), fan(50), graph_of(9, &[[0, 1, 2], [5, 6, 7]])] {
            for rings in [1, 2, 3, 9, 17, 40, u32::MAX] {
                let mut search = Search::new(graph.vertices().len());
                let pairs = graph
                    .vertices()
                    .map(|vertex| search.higher_within(&graph, vertex, rings).len() as u64)
                    .sum();
                assert!(search.min_pairs(&graph, rings, pairs) <= pairs && pairs <= graph.max_pairs(rings));
            }
        }
    }
}
