//! The edges or faces at each vertex, in compressed sparse row (CSR) form.

use crate::job::Tables;
use crate::types::{FeatureKind, Result, memory};

/// Each vertex's are in rising order.
#[derive(Debug)]
pub(super) struct Incidence {
    /// For each vertex and one more.
    pub starts: Vec<u32>,
    pub features: Vec<u32>,
}

impl Incidence {
    /// Of the enabled features of one kind.
    pub fn new(tables: &Tables, kind: FeatureKind) -> Result<Self> {
        let enabled = || (0..tables.counts[kind as usize]).filter(|&id| tables.is_enabled(kind, id));
        let vertex_count = tables.counts[FeatureKind::Vertex as usize] as usize;
        Self::of(vertex_count, || enabled().map(|id| (id, tables.vertices(kind, id))))
    }

    /// `features` lists them with their vertices, in rising order.
    pub fn of<I: Iterator<Item = (u32, [u32; 3])>>(
        vertex_count: usize,
        features: impl Fn() -> I,
    ) -> Result<Self> {
        let for_each_corner = |visit: &mut dyn FnMut(usize, u32)| {
            for (id, vertices) in features() {
                let corners = (0..3).filter(|&corner| !vertices[..corner].contains(&vertices[corner]));
                corners.for_each(|corner| visit(vertices[corner] as usize, id));
            }
        };
        // One place ahead, so that filling a list moves its start to where it belongs.
        let (mut starts, mut features) = (Vec::new(), Vec::new());
        memory::extend(&mut starts, std::iter::repeat_n(0, vertex_count + 2))?;
        for_each_corner(&mut |vertex, _| starts[vertex + 2] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        memory::resize_for_overwrite(&mut features, starts[starts.len() - 1] as usize)?;
        for_each_corner(&mut |vertex, id| {
            features[starts[vertex + 1] as usize] = id;
            starts[vertex + 1] += 1;
        });
        starts.pop();
        Ok(Self { starts, features })
    }

    pub fn at(&self, vertex: u32) -> &[u32] {
        &self.features[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }
}
