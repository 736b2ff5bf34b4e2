//! The connected components of a body's edges.

use super::topology::Topology;
use crate::types::{Result, memory};

/// Each vertex that has an edge, after the lowest vertex of its component, in order.
#[derive(Debug)]
pub(super) struct Components(Vec<[u32; 2]>);

impl Components {
    /// Union-find with path halving.
    pub fn new(Topology { vertex_count, edges, .. }: &Topology) -> Result<Self> {
        let (mut parents, mut members) = (Vec::new(), Vec::new());
        memory::extend(&mut parents, 0..*vertex_count as u32)?;
        for edge in edges {
            let [a, b] = edge.map(|vertex| root(&mut parents, vertex));
            parents[a.max(b) as usize] = a.min(b);
        }
        memory::extend(
            &mut members,
            edges.as_flattened().iter().map(|&vertex| [root(&mut parents, vertex), vertex]),
        )?;
        members.sort_unstable();
        members.dedup();
        members.shrink_to_fit();
        Ok(Self(members))
    }

    /// The vertices of each component.
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = u32> + Clone> {
        self.0.chunk_by(|a, b| a[0] == b[0]).map(|members| members.iter().map(|&[_, vertex]| vertex))
    }
}

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}
