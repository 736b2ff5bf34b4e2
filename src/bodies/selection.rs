//! Some of a body's features, numbered without gaps and in their own order. Contacts among them therefore sort as the whole body's do.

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
pub(crate) struct Selection([Subset; 3]);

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
    fn set(&mut self, kind: FeatureKind, index: u32) {
        let bits = &mut self.bits[kind as usize];
        if bits.is_empty() {
            *bits = vec![0; self.topology.counts()[kind as usize].div_ceil(64)];
        }
        bits[index as usize / 64] |= 1 << (index % 64);
    }

    /// With its vertices.
    #[inline]
    pub fn add(&mut self, kind: FeatureKind, index: u32) {
        self.set(kind, index);
        for &vertex in &self.topology.vertices(kind, index)[..kind.vertex_count()] {
            self.set(FeatureKind::Vertex, vertex);
        }
    }

    /// Adds every triangle and segment that has a marked vertex.
    pub fn add_neighbours(&mut self) -> Result<()> {
        let (elements, incidence) = (Elements::new(self.topology)?, self.topology.incident_elements()?);
        for vertex in Subset::new(self.bits[FeatureKind::Vertex as usize].clone())?.members {
            for (kind, index) in incidence.at(vertex).iter().map(|&element| elements.feature(element)) {
                self.add(kind, index);
            }
        }
        Ok(())
    }

    /// Adds the edges of the marked triangles.
    pub fn add_sides(&mut self) -> Result<()> {
        let faces = Subset::new(self.bits[FeatureKind::Face as usize].clone())?.members;
        if !faces.is_empty() {
            let face_edges = &self.topology.adjacency()?.face_edges;
            let sides = faces.into_iter().flat_map(|face| face_edges[face as usize]);
            sides.filter(|&edge| edge != NO_FEATURE).for_each(|edge| self.set(FeatureKind::Edge, edge));
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Selection> {
        let [vertices, edges, faces] = self.bits.map(Subset::new);
        Ok(Selection([vertices?, edges?, faces?]))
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
}

impl Selection {
    /// Their numbers in the whole body.
    pub fn members(&self, kind: FeatureKind) -> &[u32] {
        &self.0[kind as usize].members
    }

    /// The number here of one of the whole body's features.
    #[inline]
    pub fn find(&self, kind: FeatureKind, index: u32) -> Option<u32> {
        let (Subset { bits, before, .. }, word) = (&self.0[kind as usize], index as usize / 64);
        let up_to = bits.get(word)? << (63 - index % 64);
        (up_to >> 63 == 1).then(|| before[word] + up_to.count_ones() - 1)
    }

    /// These features as a body. A triangle need not have its edges in it.
    pub(super) fn topology(&self, whole: &Topology) -> Result<Topology> {
        let vertex = |vertex| self.find(FeatureKind::Vertex, vertex).expect("it came with its feature");
        let (mut edges, mut faces) = (Vec::new(), Vec::new());
        let [own_edges, own_faces] = [FeatureKind::Edge, FeatureKind::Face].map(|kind| self.members(kind));
        memory::extend(&mut edges, own_edges.iter().map(|&edge| whole.edges[edge as usize].map(vertex)))?;
        memory::extend(&mut faces, own_faces.iter().map(|&face| whole.faces[face as usize].map(vertex)))?;
        let segments = (0..).zip(own_edges).filter(|(_, edge)| whole.segments.binary_search(edge).is_ok());
        let segments = segments.map(|(place, _)| place).collect();
        Ok(Topology::with_edges(whole.kind, self.members(FeatureKind::Vertex).len(), edges, segments, faces))
    }
}
