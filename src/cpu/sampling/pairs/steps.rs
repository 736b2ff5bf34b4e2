//! The pairs next to a pair.
//!
//! | Feature | Steps 0 to 5 | Steps 6 to 11 |
//! |---|---|---|
//! | Vertex | To the vertices beside it | Against a face: its edges, with the face's nearest side |
//! | Edge | To the edges at its nearer end | To its faces' other sides (4); its nearer end, with the other edge's faces (2) |
//! | Face | Across each side (3) | |

use super::Context;
use crate::job::sampling::pairs::{CORNER_SHIFT, PairSample, STEPS_EACH};
use crate::job::{MAX_VERTEX_EDGES, NO_FEATURE};
use crate::types::{ContactKey, ContactKind, FeatureKind};

impl Context<'_> {
    /// Along an edge or, for a particle, one or two places along its BVH's order.
    pub(crate) fn vertex_beside(&self, vertex: u32, edge_slot: u32) -> u32 {
        let tables = &self.job.input.tables;
        let edge = tables.edge_at_vertex(vertex, edge_slot);
        if edge != NO_FEATURE {
            let [first, second, _] = tables.vertices(FeatureKind::Edge, edge);
            return first ^ second ^ vertex;
        }
        let hop = |vertex: u32| {
            self.beside.get(vertex as usize).map_or(NO_FEATURE, |beside| beside[edge_slot as usize % 2])
        };
        match edge_slot {
            0 | 1 => hop(vertex),
            2 | 3 => hop(hop(vertex)),
            _ => NO_FEATURE,
        }
    }

    /// Where a step leads, if to a pair that may be tested.
    pub(crate) fn step(&self, &PairSample { key, state, .. }: &PairSample, step: u32) -> Option<ContactKey> {
        let tables = &self.job.input.tables;
        let (side, option) = ((step / STEPS_EACH) as usize, step % STEPS_EACH);
        let corner = |side: usize| state >> (CORNER_SHIFT + 2 * side as u32) & 3;
        let (mut kind, mut ids) = (key.kind(), [key.a(), key.b()]);
        let (own, other) = (ids[side], ids[1 - side]);
        let end = || tables.vertices(FeatureKind::Edge, own)[corner(side) as usize];
        match kind.features()[side] {
            FeatureKind::Vertex if option < MAX_VERTEX_EDGES => ids[side] = self.vertex_beside(own, option),
            FeatureKind::Vertex => {
                kind = ContactKind::EdgeEdge;
                ids = [
                    tables.edge_at_vertex(own, option - MAX_VERTEX_EDGES),
                    tables.face_edges(other)[corner(1) as usize],
                ];
            }
            FeatureKind::Edge if option < MAX_VERTEX_EDGES => {
                ids[side] = tables.edge_at_vertex(end(), option)
            }
            FeatureKind::Edge if option < MAX_VERTEX_EDGES + 4 => {
                let face = tables.edge_faces(own)[(option - MAX_VERTEX_EDGES) as usize / 2];
                let face_edges = if face == NO_FEATURE { [NO_FEATURE; 3] } else { tables.face_edges(face) };
                let place = usize::from(face_edges[1] == own) + 2 * usize::from(face_edges[2] == own);
                ids[side] = face_edges[(place + 1 + option as usize % 2) % 3];
            }
            FeatureKind::Edge => {
                (kind, ids) =
                    (ContactKind::VertexFace, [end(), tables.edge_faces(other)[option as usize % 2]]);
            }
            FeatureKind::Face | FeatureKind::Box => {
                let edge = tables.face_edges(own)[option as usize];
                let edge_faces = if edge == NO_FEATURE { [NO_FEATURE; 2] } else { tables.edge_faces(edge) };
                ids[side] = edge_faces[usize::from(edge_faces[0] == own)];
            }
        }
        let next = (!ids.contains(&NO_FEATURE)).then(|| ContactKey::of(kind, ids[0], ids[1]));
        next.filter(|&next| next != key && tables.allows(next))
    }
}
