//! Contacts grouped by vertex, in compressed sparse row (CSR) form.

use super::result::Contacts;
use crate::types::{ContactKey, Error, Result, memory};

/// For each vertex of a scene, the contacts that it takes part in. [`Contacts::by_vertex`] makes it.
///
/// Vertices are numbered [through the scene](crate::Scene::first_feature).
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("csr", "adjacency"))]
pub struct VertexContacts {
    offsets: Vec<u32>,
    indices: Vec<u32>,
}

impl VertexContacts {
    /// The indices of one vertex's contacts, in rising order. A vertex that the scene lacks has none.
    pub fn of(&self, vertex: usize) -> &[u32] {
        match self.offsets.get(vertex..) {
            Some(&[start, end, ..]) => &self.indices[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Where each vertex's run of [`indices`](Self::indices) starts, and then where the last ends.
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// Indices into the contacts, one vertex's after another's.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }
}

impl Contacts {
    /// Lists each contact once under each vertex of its two features, so that a solver can gather a vertex's forces
    /// without atomics. A box has no vertices of its own.
    ///
    /// # Errors
    /// If the lists would have more than `u32::MAX` entries, or memory runs out.
    #[doc(alias("csr", "group", "adjacency"))]
    pub fn by_vertex(&self) -> Result<VertexContacts> {
        // One place ahead of the offsets, so that filling a run moves its start to where it belongs.
        let (mut offsets, mut indices, mut needed) = (Vec::<u32>::new(), Vec::new(), 0);
        memory::extend(&mut offsets, std::iter::repeat_n(0, self.numbering.counts()[0] + 2))?;
        for &key in self.keys() {
            self.for_each_vertex(key, |vertex| {
                offsets[vertex + 2] = offsets[vertex + 2].wrapping_add(1);
                needed += 1;
            });
        }
        if needed > u64::from(u32::MAX) {
            return Err(Error::TooLarge { what: "contacts by vertex", needed, limit: u32::MAX.into() });
        }
        (1..offsets.len()).for_each(|vertex| offsets[vertex] += offsets[vertex - 1]);
        memory::resize_for_overwrite(&mut indices, needed as usize)?;
        for (index, &key) in (0..).zip(self.keys()) {
            self.for_each_vertex(key, |vertex| {
                indices[offsets[vertex + 1] as usize] = index;
                offsets[vertex + 1] += 1;
            });
        }
        offsets.pop();
        Ok(VertexContacts { offsets, indices })
    }

    /// A degenerate feature, or a particle that meets its own image, has a vertex twice.
    fn for_each_vertex(&self, key: ContactKey, mut visit: impl FnMut(usize)) {
        let (mut seen, [a, b]) = ([usize::MAX; 5], key.kind().features());
        let vertices = self.numbering.vertices(a, key.a()).chain(self.numbering.vertices(b, key.b()));
        for (place, vertex) in vertices.enumerate() {
            if !seen.contains(&vertex) {
                seen[place] = vertex;
                visit(vertex);
            }
        }
    }
}
