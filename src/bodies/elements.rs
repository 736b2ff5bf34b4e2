//! A body as its triangles, its segments and the vertices that have neither. Each of its features is part of one of these elements.

use super::incidence::Incidence;
use super::topology::Topology;
use crate::types::{FeatureKind, Result, memory};

/// They are numbered in that order.
#[derive(Clone, Copy)]
pub(crate) struct Elements<'a> {
    topology: &'a Topology,
    /// `None` if all the vertices are.
    loose: Option<&'a [u32]>,
}

impl<'a> Elements<'a> {
    pub fn new(topology: &'a Topology) -> Result<Self> {
        let loose = (!topology.edges.is_empty()).then(|| topology.loose_vertices()).transpose()?;
        Ok(Self { topology, loose })
    }

    pub fn len(&self) -> usize {
        let Topology { faces, segments, vertex_count, .. } = self.topology;
        faces.len() + segments.len() + self.loose.map_or(*vertex_count, <[u32]>::len)
    }

    /// The feature that an element is.
    #[inline]
    pub fn feature(&self, element: u32) -> (FeatureKind, u32) {
        let Some(place) = (element as usize).checked_sub(self.topology.faces.len()) else {
            return (FeatureKind::Face, element);
        };
        match place.checked_sub(self.topology.segments.len()) {
            None => (FeatureKind::Edge, self.topology.segments[place]),
            Some(place) => (FeatureKind::Vertex, self.loose.map_or(place as u32, |loose| loose[place])),
        }
    }

    /// The last is repeated to make three.
    #[inline]
    pub fn vertices(&self, element: u32) -> [u32; 3] {
        let (kind, index) = self.feature(element);
        let own = self.topology.vertices(kind, index);
        [0, 1, 2].map(|corner| own[corner.min(kind.vertex_count() - 1)])
    }

    pub(super) fn incidence(&self) -> Result<Incidence> {
        let all = || (0..self.len() as u32).map(|element| (element, self.vertices(element)));
        Incidence::of(self.topology.vertex_count, all)
    }
}

pub(super) fn loose_vertices(topology: &Topology) -> Result<Vec<u32>> {
    let mut has_edge = Vec::new();
    memory::extend(&mut has_edge, std::iter::repeat_n(false, topology.vertex_count))?;
    topology.edges.as_flattened().iter().for_each(|&vertex| has_edge[vertex as usize] = true);
    Ok((0..).zip(has_edge).filter(|&(_, has_edge)| !has_edge).map(|(vertex, _)| vertex).collect())
}
