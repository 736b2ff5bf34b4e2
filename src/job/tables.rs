//! A scene's topology and filters in one array of words, which both backends read.
//! `shaders/shared/tables.wgsl` is the twin of this file.

use bytemuck::{Pod, Zeroable};

use super::sets::PrimitiveSet;
use crate::types::{ContactKey, ContactKind, FeatureKind, Revision};

/// Pads the rows of the tables of neighbours.
pub(crate) const NO_FEATURE: u32 = u32::MAX;
/// The most edges at one vertex that those tables list.
pub(crate) const MAX_VERTEX_EDGES: u32 = 6;

/// Some candidates are excluded by the lists of their vertices, or by the layers of vertices that are not a feature's first.
pub(crate) const BY_LISTS: u32 = 1;
pub(crate) const BY_LAYERS: u32 = 2;

/// Where each table starts. The first, at 0, has the two vertices of each edge.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct TableOffsets {
    /// The three vertices of each face.
    pub faces: u32,
    /// A bit for each edge, set if it is a segment: an edge of no triangle.
    pub segments: u32,
    /// The [`BodyLabel`]s, and the number of each vertex's. Only with filters, worlds or several layers.
    pub labels: u32,
    pub owners: u32,
    /// For each vertex and one more, where its list starts: the higher vertices that it never meets, in order.
    pub exclusion_starts: u32,
    /// [`BY_LISTS`] and [`BY_LAYERS`].
    pub has_exclusions: u32,
    /// How many bits number the worlds.
    pub world_bits: u32,
    /// Whether layers or self-collision rule out any pair.
    pub filtered: u32,
    /// Only for a sampled scene with edges: the edges at each vertex, the two faces at each edge,
    /// and the edge across from each corner of each face.
    pub vertex_edges: u32,
    pub edge_faces: u32,
    pub face_edges: u32,
    pub has_neighbours: u32,
    /// The first corner of each OBB.
    pub obbs: u32,
    /// The layer that every body is in, or 0 if they have labels.
    pub layer: u32,
    /// On a GPU, what follows the other tables in a [periodic](super::Periodic) scene.
    pub repeats: u32,
    pub stencils: u32,
    /// The body of each label.
    pub label_bodies: u32,
    /// Only for surface contacts: for each vertex and one more, where its list of faces starts, and that of edges.
    pub incident_faces: u32,
    pub incident_edges: u32,
    pub unused: u32,
}

/// A body's filter, with a vertex's layer and mask. Bodies and worlds are numbered without gaps.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct BodyLabel {
    pub layer: u32,
    pub mask: u32,
    /// The body itself if its self-collision is off, and otherwise no body's number.
    pub excluded_body: u32,
    pub world: u32,
}

impl BodyLabel {
    /// The `excluded_body` of a body that collides with itself.
    pub const NO_BODY: u32 = u32::MAX;

    #[cfg_attr(optimized, inline(always))]
    pub fn meets(self, other: Self) -> bool {
        self.world == other.world
            && self.excluded_body.min(Self::NO_BODY - 1) != other.excluded_body
            && self.layer & other.mask != 0
            && other.layer & self.mask != 0
    }

    /// A label that allows whatever either of the two does.
    pub fn union(self, other: Self) -> Self {
        let excluded_body =
            if self.excluded_body == other.excluded_body { self.excluded_body } else { Self::NO_BODY };
        Self { layer: self.layer | other.layer, mask: self.mask | other.mask, excluded_body, ..self }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tables {
    pub words: Vec<u32>,
    pub at: TableOffsets,
    /// How many features of each kind there are.
    pub counts: [u32; 4],
    pub made: Revision,
    /// Whether each vertex is switched off, if any is. Only the host needs it, since the sets leave those out.
    pub disabled: Vec<bool>,
    /// Then also, for each edge, whether it has gone with its triangles.
    pub disabled_edges: Vec<bool>,
    /// Whether a pair of particles is listed as excluded.
    pub excludes_particles: bool,
}

impl Tables {
    #[cfg_attr(optimized, inline(always))]
    fn read<const N: usize>(&self, table: u32, row: u32) -> [u32; N] {
        *self.words[table as usize + N * row as usize..].first_chunk().expect("a whole row")
    }

    #[cfg_attr(optimized, inline(always))]
    fn word(&self, table: u32, row: u32) -> u32 {
        self.words[table as usize + row as usize]
    }

    /// A feature's vertices, the last repeated to make three. An OBB has its first corner.
    #[cfg_attr(optimized, inline(always))]
    pub fn vertices(&self, kind: FeatureKind, id: u32) -> [u32; 3] {
        match kind {
            FeatureKind::Vertex => [id; 3],
            FeatureKind::Edge => {
                let [first, second] = self.read(0, id);
                [first, second, second]
            }
            FeatureKind::Face => self.read(self.at.faces, id),
            FeatureKind::Box => [self.word(self.at.obbs, id); 3],
        }
    }

    /// Two vertices for `a` and three for `b`, each feature's last repeated as need be.
    #[cfg_attr(optimized, inline(always))]
    pub fn corners(&self, kind: ContactKind, a: u32, b: u32) -> [u32; 5] {
        let [a_kind, b_kind] = kind.features();
        let ([a0, a1, _], [b0, b1, b2]) = (self.vertices(a_kind, a), self.vertices(b_kind, b));
        [a0, a1, b0, b1, b2]
    }

    pub fn is_enabled(&self, kind: FeatureKind, id: u32) -> bool {
        let has_disabled_vertex =
            || self.vertices(kind, id).iter().any(|&vertex| self.disabled[vertex as usize]);
        self.disabled.is_empty()
            || !(has_disabled_vertex() || kind == FeatureKind::Edge && self.disabled_edges[id as usize])
    }

    pub fn are_enabled(&self, key: ContactKey) -> bool {
        let [a_kind, b_kind] = key.kind().features();
        self.is_enabled(a_kind, key.a()) && self.is_enabled(b_kind, key.b())
    }

    /// Whether the topology lets a candidate be tested. `corners` are its own.
    #[cfg_attr(optimized, inline(always))]
    pub fn admits(&self, kind: ContactKind, b: u32, corners: [u32; 5]) -> bool {
        let is_pair = self.is_pair(kind, b, corners);
        is_pair & !(self.at.has_exclusions != 0 && is_pair && self.excludes(corners))
    }

    /// The same, exclusions aside.
    #[cfg_attr(optimized, inline(always))]
    pub fn is_pair(&self, kind: ContactKind, b: u32, [a0, a1, b0, b1, b2]: [u32; 5]) -> bool {
        // A particle meets a triangle's edges through its face.
        if kind == ContactKind::VertexEdge {
            self.is_segment(b)
        } else {
            (a0 != b0) & (a0 != b1) & (a0 != b2) & (a1 != b0) & (a1 != b1) & (a1 != b2)
        }
    }

    /// Whether rings, excluded pairs or the layers of single vertices rule out a pair with these corners.
    pub fn excludes(&self, [a0, a1, b0, b1, b2]: [u32; 5]) -> bool {
        self.at.has_exclusions & BY_LISTS != 0 && self.are_listed([a0, a1], [b0, b1, b2])
            || !self.layers_meet([a0, a1], [b0, b1, b2])
    }

    /// Whether every vertex of one feature may meet every vertex of another, given that their first ones may.
    #[cfg_attr(optimized, inline(always))]
    pub fn layers_meet(&self, a: [u32; 2], b: [u32; 3]) -> bool {
        let label = |vertex| self.label(FeatureKind::Vertex, vertex);
        self.at.has_exclusions & BY_LAYERS == 0
            || a.iter().all(|&a| b.iter().all(|&b| label(a).meets(label(b))))
    }

    /// Whether a cast or probe with this mask may find a feature.
    #[cfg_attr(optimized, inline(always))]
    pub fn is_in_layers(&self, kind: FeatureKind, id: u32, mask: u32) -> bool {
        if self.at.layer != 0 {
            return self.at.layer & mask != 0;
        }
        self.vertices(kind, id)
            .iter()
            .all(|&vertex| self.label(FeatureKind::Vertex, vertex).layer & mask != 0)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn is_segment(&self, edge: u32) -> bool {
        self.word(self.at.segments, edge / 32) >> (edge % 32) & 1 == 1
    }

    /// Whether a pair passes every filter, given that its bodies are not both fixed.
    #[cfg_attr(optimized, inline(always))]
    pub fn allows(&self, key: ContactKey) -> bool {
        let corners = self.corners(key.kind(), key.a(), key.b());
        let label = |corner: usize| self.label(FeatureKind::Vertex, corners[corner]);
        self.admits(key.kind(), key.b(), corners)
            && (self.at.filtered + self.at.world_bits == 0 || label(0).meets(label(2)))
    }

    /// The enabled edges or faces at a vertex, in rising order.
    #[cfg_attr(optimized, inline(always))]
    pub fn incident(&self, kind: FeatureKind, vertex: u32) -> &[u32] {
        let starts = if kind == FeatureKind::Face { self.at.incident_faces } else { self.at.incident_edges };
        let [start, end] = self.read(starts + vertex, 0);
        &self.words[start as usize..end as usize]
    }

    /// The shorter of two vertices' lists, and the other vertex. The hub of a fan then costs its rim nothing.
    #[cfg_attr(optimized, inline(always))]
    pub fn shorter_incidence(&self, kind: FeatureKind, ends: [u32; 2]) -> (&[u32], u32) {
        let lists = [self.incident(kind, ends[0]), self.incident(kind, ends[1])];
        let shorter = usize::from(lists[1].len() < lists[0].len());
        (lists[shorter], ends[1 - shorter])
    }

    /// The features of a kind that have both `ends`, with their vertices, less those whose layers miss the `other` feature's.
    #[inline]
    pub fn holding(
        &self,
        kind: FeatureKind,
        ends: [u32; 2],
        other: [u32; 2],
    ) -> impl Iterator<Item = (u32, [u32; 3])> {
        let (list, other_end) = self.shorter_incidence(kind, ends);
        let features = list.iter().map(move |&id| (id, self.vertices(kind, id)));
        features
            .filter(move |(_, vertices)| vertices.contains(&other_end) && self.layers_meet(other, *vertices))
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn edge_at_vertex(&self, vertex: u32, edge_slot: u32) -> u32 {
        if self.at.has_neighbours == 1 {
            self.word(self.at.vertex_edges + edge_slot, MAX_VERTEX_EDGES * vertex)
        } else {
            NO_FEATURE
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn edge_faces(&self, edge: u32) -> [u32; 2] {
        self.read(self.at.edge_faces, edge)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn face_edges(&self, face: u32) -> [u32; 3] {
        self.read(self.at.face_edges, face)
    }

    /// Where a kind starts if vertices, edges and faces are numbered in turn.
    pub fn first_of(&self, kind: FeatureKind) -> u32 {
        self.counts[..kind as usize].iter().sum()
    }

    fn are_listed(&self, [a0, a1]: [u32; 2], [b0, b1, b2]: [u32; 3]) -> bool {
        let are_close = |a: u32, b: u32| {
            let [start, end] = self.read(self.at.exclusion_starts + a.min(b), 0);
            self.words[start as usize..end as usize].binary_search(&a.max(b)).is_ok()
        };
        let reaches = |a| are_close(a, b0) || are_close(a, b1) || b2 != b1 && are_close(a, b2);
        reaches(a0) || a1 != a0 && reaches(a1)
    }

    /// That of a feature's first vertex.
    #[cfg_attr(optimized, inline(always))]
    pub fn label(&self, kind: FeatureKind, id: u32) -> BodyLabel {
        bytemuck::cast(self.read::<4>(self.at.labels, self.word(self.at.owners, self.vertices(kind, id)[0])))
    }

    /// The number of a feature's body, in a scene that has labels.
    #[cfg_attr(optimized, inline(always))]
    pub fn body(&self, kind: FeatureKind, id: u32) -> u32 {
        self.word(self.at.label_bodies, self.word(self.at.owners, self.vertices(kind, id)[0]))
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn id(&self, set: &PrimitiveSet, index: u32) -> u32 {
        if set.listed { self.word(set.first, index) } else { set.first + index }
    }

    /// The places in a set's BVH of a world's first primitive, and of the one after its last.
    pub fn world_span(&self, set: &PrimitiveSet, world: u32) -> [u32; 2] {
        self.read(set.world_starts + world, 0)
    }
}
