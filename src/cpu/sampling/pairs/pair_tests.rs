//! Tests pairs sixteen at a time, and chooses where to go from each.

use fearless_simd::{f32x16, i32x16, prelude::*};
use glam::IVec3;

use super::Context;
use super::tested_pairs::TASK;
use crate::cpu::narrowphase::gather_with_radii;
use crate::cpu::simd::{LANES, dispatch};
use crate::geometry::distance::features;
use crate::geometry::distance::fixed_point::{FixedPointPair, WHOLE};
use crate::geometry::real::Vector;
use crate::geometry::static_kind::{Kind, with_static_kind};
use crate::job::sampling::pairs::{
    ALL_STEPS, CERTAIN, CORNER_SHIFT, NEAR, POSSIBLE, PairSample, RECENT, STEPS_EACH,
};
use crate::job::{MAX_VERTEX_EDGES, NO_FEATURE};
use crate::types::{ContactKind, FeatureKind};

const ALL_VERTEX_EDGES: u32 = (1 << MAX_VERTEX_EDGES) - 1;

/// Where a pair sample comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    LastFrame,
    Search,
    /// It gets only its flags, and only if it has a step.
    Probe,
}

/// One feature of a pair.
#[derive(Clone, Copy)]
struct Part {
    kind: FeatureKind,
    id: u32,
    /// An edge's end that is nearer the closest point or a face's furthest corner, and its weight.
    corner: u32,
    weight: i32,
}

impl Part {
    #[cfg_attr(optimized, inline(always))]
    fn new(kind: FeatureKind, id: u32, [second, third]: [i32; 2]) -> Self {
        let first = WHOLE - second - third;
        let corner = match kind {
            FeatureKind::Face => {
                std::hint::select_unpredictable(third < first.min(second), 2, u32::from(second < first))
            }
            _ => u32::from(second > first),
        };
        Self { kind, id, corner, weight: [first, second, third][corner as usize] }
    }
}

impl Context<'_> {
    /// Takes at most a task's worth.
    pub(crate) fn test(&self, pair_samples: &mut [PairSample], origin: Origin) {
        let (mut places, mut counts) = ([[0; TASK]; 4], [0; 4]);
        for (place, pair_sample) in (0..).zip(&*pair_samples) {
            let kind = pair_sample.key.kind_bits() as usize % ContactKind::SIMPLEX_PAIRS.len();
            places[kind][counts[kind]] = place;
            counts[kind] += usize::from(origin != Origin::Probe || pair_sample.state != 0);
        }
        for kind in ContactKind::SIMPLEX_PAIRS {
            let places = &places[kind as usize][..counts[kind as usize]];
            with_static_kind!(
                kind => dispatch!(self.level, simd => self.test_kind(simd, kind, pair_samples, places, origin));
                VertexVertex as VertexVertex, VertexEdge as VertexEdge, VertexFace as VertexFace, EdgeEdge as EdgeEdge;
                never VertexBox | BoxBox | EdgeFace
            );
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn test_kind<V: Simd>(
        &self,
        simd: V,
        static_kind: impl Kind,
        pair_samples: &mut [PairSample],
        places: &[u16],
        origin: Origin,
    ) {
        let (input, margin) = (&self.job.input, f32x16::splat(simd, self.job.margin));
        let (kind, mut corners) = (static_kind.get(), [[0; 5]; LANES]);
        for places in places.chunks(LANES) {
            for (corners, &place) in corners.iter_mut().zip(places) {
                let key = pair_samples[usize::from(place)].key;
                *corners = input.tables.corners(kind, key.a(), key.b());
            }
            let (pair, [a_radius, b_radius]) = gather_with_radii(simd, &input.vertices, kind, &corners);
            let verdict = features::classify(static_kind, &pair, margin);
            let quantised =
                FixedPointPair::new(static_kind, &pair.corners, Vector::new(a_radius, b_radius, margin));
            let FixedPointPair { distance, reach, size, .. } = quantised;
            let (is_near, excess) =
                (distance.simd_le(reach + (reach >> 2) + (size >> 5)), quantised.excess());
            let mut flags = i32x16::splat(simd, 0);
            for (is_set, flag) in [(is_near, NEAR), (verdict.possible, POSSIBLE), (verdict.certain, CERTAIN)]
            {
                flags = is_set.select(flags | flag as i32, flags);
            }
            for (lane, &place) in places.iter().enumerate() {
                let pair_sample = &mut pair_samples[usize::from(place)];
                let steers = origin != Origin::Probe && self.sampling.parts.descent;
                let steps = if steers {
                    self.steer(kind, pair_sample, origin, &quantised, lane, excess[lane])
                } else {
                    0
                };
                let recent =
                    u32::from(origin != Origin::LastFrame || excess[lane] != pair_sample.excess) * RECENT;
                (pair_sample.excess, pair_sample.state) = (excess[lane], steps | recent | flags[lane] as u32);
            }
        }
    }

    /// A pair sample's steps and corners.
    #[cfg_attr(optimized, inline(always))]
    fn steer<V: Simd>(
        &self,
        kind: ContactKind,
        pair_sample: &PairSample,
        origin: Origin,
        quantised: &FixedPointPair<V>,
        lane: usize,
        excess: f32,
    ) -> u32 {
        let [s, t] = [quantised.closest.barycentric[0][lane], quantised.closest.barycentric[1][lane]];
        let [on_a, on_b] = if kind == ContactKind::EdgeEdge { [[s, 0], [t, 0]] } else { [[0; 2], [s, t]] };
        let a = Part::new(kind.features()[0], pair_sample.key.a(), on_a);
        let b = Part::new(kind.features()[1], pair_sample.key.b(), on_b);

        let steps = if origin == Origin::LastFrame && excess == pair_sample.excess {
            pair_sample.state & ALL_STEPS
        } else if quantised.distance[lane]
            <= quantised.reach[lane] + quantised.reach[lane] / 16 + quantised.size[lane] / 64
        {
            // A near miss counts, since a lone contact may lie beside it.
            self.spread(kind, a) | self.spread(kind, b) << STEPS_EACH
        } else if origin == Origin::LastFrame || excess < pair_sample.excess {
            let of_b = self.descend(b, quantised, lane, -1) << STEPS_EACH;
            if of_b != 0 { of_b } else { self.descend(a, quantised, lane, 1) }
        } else {
            0
        };
        steps | (a.corner | b.corner << 2) << CORNER_SHIFT
    }

    /// The steps from a hit that are likely to be hits too.
    #[cfg_attr(optimized, inline(always))]
    fn spread(&self, kind: ContactKind, part: Part) -> u32 {
        let to_other_kinds =
            u32::from(kind >= ContactKind::VertexFace) * (ALL_VERTEX_EDGES << MAX_VERTEX_EDGES);
        match part.kind {
            FeatureKind::Vertex => to_other_kinds | ALL_VERTEX_EDGES,
            FeatureKind::Edge => {
                let is_segment = self.job.input.tables.is_segment(part.id);
                to_other_kinds | (u32::from(is_segment) * ALL_VERTEX_EDGES)
            }
            FeatureKind::Face | FeatureKind::Box => 0b111,
        }
    }

    /// The step, if any, that leads most directly towards the other feature, which lies `sign` times the
    /// closest points' offset away.
    #[cfg_attr(optimized, inline(always))]
    fn descend<V: Simd>(&self, part: Part, quantised: &FixedPointPair<V>, lane: usize, sign: i32) -> u32 {
        if part.kind == FeatureKind::Face {
            return u32::from(part.weight == 0) << part.corner;
        }
        if part.weight < WHOLE {
            return 0;
        }
        let (vertices, [x, y, z]) = (&self.job.input.vertices, &quantised.closest.offset);
        let vertex = self.job.input.tables.vertices(part.kind, part.id)[part.corner as usize];
        let (toward, mut steps, mut best) = (sign * IVec3::new(x[lane], y[lane], z[lane]), 0, 0);
        for edge_slot in 0..MAX_VERTEX_EDGES {
            let beside = self.vertex_beside(vertex, edge_slot);
            if beside != NO_FEATURE {
                let gain =
                    quantised.between(lane, vertices[vertex as usize], vertices[beside as usize]).dot(toward);
                (steps, best) =
                    (std::hint::select_unpredictable(gain > best, 1 << edge_slot, steps), best.max(gain));
            }
        }
        steps
    }
}
