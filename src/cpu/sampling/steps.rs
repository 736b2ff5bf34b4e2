//! The pairs next to a pair.
//!
//! | Feature | Steps 0 to 5 | Steps 6 to 11 |
//! |---|---|---|
//! | Vertex | To the vertices beside it | Against a face: its edges, with the face's nearest side |
//! | Edge | To the edges at its nearer end | To its faces' other sides (4); its nearer end, with the other edge's faces (2) |
//! | Face | Across each side (3) | |

use super::Context;
use crate::job::sampling::{CORNER_SHIFT, STEPS_EACH, Trial};
use crate::job::{NO_FEATURE, SPOKES};
use crate::{ContactKey, ContactKind, FeatureKind};

impl Context<'_> {
    /// Over a spoke or, for a particle, one or two places along its tree.
    pub(super) fn vertex_beside(&self, vertex: u32, spoke: u32) -> u32 {
        let tables = &self.job.input.tables;
        let edge = tables.spoke(vertex, spoke);
        if edge != NO_FEATURE {
            let [first, second, _] = tables.vertices(FeatureKind::Edge, edge);
            return first ^ second ^ vertex;
        }
        let hop = |vertex: u32| {
            self.beside.get(vertex as usize).map_or(NO_FEATURE, |beside| beside[spoke as usize % 2])
        };
        match spoke {
            0 | 1 => hop(vertex),
            2 | 3 => hop(hop(vertex)),
            _ => NO_FEATURE,
        }
    }

    /// Where a step leads, if to a pair that may be tested.
    pub(super) fn step(&self, &Trial { key, state, .. }: &Trial, step: u32) -> Option<ContactKey> {
        let tables = &self.job.input.tables;
        let (side, option) = ((step / STEPS_EACH) as usize, step % STEPS_EACH);
        let corner = |side: usize| state >> (CORNER_SHIFT + 2 * side as u32) & 3;
        let (mut kind, mut ids) = (key.kind(), [key.a(), key.b()]);
        let (own, other) = (ids[side], ids[1 - side]);
        let end = || tables.vertices(FeatureKind::Edge, own)[corner(side) as usize];
        match kind.features()[side] {
            FeatureKind::Vertex if option < SPOKES => ids[side] = self.vertex_beside(own, option),
            FeatureKind::Vertex => {
                kind = ContactKind::EdgeEdge;
                ids = [tables.spoke(own, option - SPOKES), tables.sides(other)[corner(1) as usize]];
            }
            FeatureKind::Edge if option < SPOKES => ids[side] = tables.spoke(end(), option),
            FeatureKind::Edge if option < SPOKES + 4 => {
                let face = tables.wings(own)[(option - SPOKES) as usize / 2];
                let sides = if face == NO_FEATURE { [NO_FEATURE; 3] } else { tables.sides(face) };
                let place = usize::from(sides[1] == own) + 2 * usize::from(sides[2] == own);
                ids[side] = sides[(place + 1 + option as usize % 2) % 3];
            }
            FeatureKind::Edge => {
                (kind, ids) = (ContactKind::VertexFace, [end(), tables.wings(other)[option as usize % 2]]);
            }
            FeatureKind::Face | FeatureKind::Box => {
                let edge = tables.sides(own)[option as usize];
                let wings = if edge == NO_FEATURE { [NO_FEATURE; 2] } else { tables.wings(edge) };
                ids[side] = wings[usize::from(wings[0] == own)];
            }
        }
        let next = (!ids.contains(&NO_FEATURE)).then(|| ContactKey::of(kind, ids[0], ids[1]));
        next.filter(|&next| next != key && tables.allows(next))
    }
}
