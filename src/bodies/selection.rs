//! Some of a body's features, numbered without gaps and in their own order. Contacts among them therefore sort as the whole body's do.

use rayon::prelude::*;

use super::LARGE_BODY;
use super::elements::Elements;
use super::topology::Topology;
use crate::job::NO_FEATURE;
use crate::types::{FeatureKind, Result, memory};

/// A bit for each of a body's vertices, edges and faces.
pub(crate) struct Marks<'a> {
    topology: &'a Topology,
    bits: [Vec<u64>; 3],
}

/// It holds the vertices of all its edges and faces.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Selection {
    subsets: [Subset; 3],
    /// With the whole body's vertex numbers.
    edges: Vec<[u32; 2]>,
    faces: Vec<[u32; 3]>,
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Subset {
    members: Vec<u32>,
    bits: Vec<u64>,
    /// For each word of the bits, how many members come before it.
    before: Vec<u32>,
}

impl<'a> Marks<'a> {
    pub fn new(topology: &'a Topology) -> Self {
        Self { topology, bits: Default::default() }
    }

    #[inline]
    pub fn add(&mut self, kind: FeatureKind, index: u32) {
        let bits = &mut self.bits[kind as usize];
        if bits.is_empty() {
            *bits = vec![0; self.topology.counts()[kind as usize].div_ceil(64)];
        }
        bits[index as usize / 64] |= 1 << (index % 64);
    }

    /// Adds the vertices of the marked edges and faces.
    fn add_corners(&mut self, edges: &[[u32; 2]], faces: &[[u32; 3]]) {
        let corners = edges.as_flattened().iter().chain(faces.as_flattened());
        corners.for_each(|&vertex| self.add(FeatureKind::Vertex, vertex));
    }

    fn subset(&self, kind: FeatureKind) -> Result<Subset> {
        Subset::new(self.bits[kind as usize].clone())
    }

    /// Adds every triangle and segment that shares a vertex with a marked feature.
    pub fn add_neighbours(&mut self) -> Result<()> {
        let (elements, incidence) = (Elements::new(self.topology)?, self.topology.incident_elements()?);
        let [edges, faces] = [FeatureKind::Edge, FeatureKind::Face].map(|kind| self.subset(kind));
        self.add_corners(&edges?.gather(&self.topology.edges)?, &faces?.gather(&self.topology.faces)?);
        for vertex in self.subset(FeatureKind::Vertex)?.members {
            for (kind, index) in incidence.at(vertex).iter().map(|&element| elements.feature(element)) {
                self.add(kind, index);
            }
        }
        Ok(())
    }

    /// Adds the edges of the marked triangles.
    pub fn add_sides(&mut self) -> Result<()> {
        let faces = self.subset(FeatureKind::Face)?.members;
        if !faces.is_empty() {
            let face_edges = &self.topology.adjacency()?.face_edges;
            let sides = faces.into_iter().flat_map(|face| face_edges[face as usize]);
            sides.filter(|&edge| edge != NO_FEATURE).for_each(|edge| self.add(FeatureKind::Edge, edge));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Selection> {
        let mut take = |kind: FeatureKind| Subset::new(std::mem::take(&mut self.bits[kind as usize]));
        let (edges, faces) = (take(FeatureKind::Edge)?, take(FeatureKind::Face)?);
        let corners = (edges.gather(&self.topology.edges)?, faces.gather(&self.topology.faces)?);
        self.add_corners(&corners.0, &corners.1);
        let [vertices, ..] = self.bits;
        Ok(Selection { subsets: [Subset::new(vertices)?, edges, faces], edges: corners.0, faces: corners.1 })
    }
}

impl Subset {
    fn new(bits: Vec<u64>) -> Result<Self> {
        let (mut members, mut before) = (Vec::new(), Vec::new());
        memory::reserve(&mut members, bits.iter().map(|word| word.count_ones() as usize).sum())?;
        memory::reserve(&mut before, bits.len())?;
        for (first, mut word) in (0..).step_by(64).zip(bits.iter().copied()) {
            before.push(members.len() as u32);
            while word != 0 {
                members.push(first + word.trailing_zeros());
                word &= word - 1;
            }
        }
        Ok(Self { members, bits, before })
    }

    /// Nearly each is a cache miss, so threads pay for few.
    fn gather<T: Copy + Send + Sync>(&self, all: &[T]) -> Result<Vec<T>> {
        memory::collect(self.members.par_iter().with_min_len(LARGE_BODY).map(|&member| all[member as usize]))
    }
}

impl Selection {
    /// Their numbers in the whole body.
    pub fn members(&self, kind: FeatureKind) -> &[u32] {
        &self.subsets[kind as usize].members
    }

    /// The number here of one of the whole body's features.
    #[inline]
    pub fn find(&self, kind: FeatureKind, index: u32) -> Option<u32> {
        let (Subset { bits, before, .. }, word) = (&self.subsets[kind as usize], index as usize / 64);
        let up_to = bits.get(word)? << (63 - index % 64);
        (up_to >> 63 == 1).then(|| before[word] + up_to.count_ones() - 1)
    }

    /// These features as a body. A triangle need not have its edges in it.
    pub(super) fn topology(&self, whole: &Topology) -> Result<Topology> {
        let vertex = |vertex| self.find(FeatureKind::Vertex, vertex).expect("it came with its feature");
        let (mut edges, mut faces) = (Vec::new(), Vec::new());
        memory::extend(&mut edges, self.edges.iter().map(|edge| edge.map(vertex)))?;
        memory::extend(&mut faces, self.faces.iter().map(|face| face.map(vertex)))?;
        let segments = (0..)
            .zip(self.members(FeatureKind::Edge))
            .filter(|(_, edge)| whole.segments.binary_search(edge).is_ok());
        let segments = segments.map(|(place, _)| place).collect();
        Ok(Topology::with_edges(whole.kind, self.members(FeatureKind::Vertex).len(), edges, segments, faces))
    }
}
