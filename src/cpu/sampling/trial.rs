//! Tests pairs sixteen at a time, and chooses where to go from each.

use fearless_simd::{f32x16, i32x16, prelude::*};
use glam::IVec3;

use super::Context;
use super::ledger::TASK;
use crate::cpu::features::gather_with_radii;
use crate::cpu::narrowphase::LANES;
use crate::cpu::simd::dispatch;
use crate::geometry::features;
use crate::geometry::proxy::{Proxy, WHOLE};
use crate::geometry::real::Vector;
use crate::job::sampling::{ALL_STEPS, CERTAIN, CORNER_SHIFT, NEAR, POSSIBLE, RECENT, STEPS_EACH, Trial};
use crate::job::{NO_FEATURE, SPOKES};
use crate::{ContactKind, FeatureKind};

const ALL_SPOKES: u32 = (1 << SPOKES) - 1;

/// Where a trial comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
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
    #[inline(always)]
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
    pub(super) fn test(&self, trials: &mut [Trial], origin: Origin) {
        let (mut places, mut counts) = ([[0; TASK]; 4], [0; 4]);
        for (place, trial) in (0..).zip(&*trials) {
            let kind = trial.key.kind_bits() as usize % 4;
            places[kind][counts[kind]] = place;
            counts[kind] += usize::from(origin != Origin::Probe || trial.state != 0);
        }
        let [vertices, segments, faces, edges] = [0, 1, 2, 3].map(|kind| &places[kind][..counts[kind]]);
        dispatch!(self.level, simd => {
            self.test_kind(simd, ContactKind::VertexVertex, trials, vertices, origin);
            self.test_kind(simd, ContactKind::VertexEdge, trials, segments, origin);
            self.test_kind(simd, ContactKind::VertexFace, trials, faces, origin);
            self.test_kind(simd, ContactKind::EdgeEdge, trials, edges, origin);
        });
    }

    #[inline(always)]
    fn test_kind<V: Simd>(
        &self,
        simd: V,
        kind: ContactKind,
        trials: &mut [Trial],
        places: &[u16],
        origin: Origin,
    ) {
        let (input, margin) = (&self.job.input, f32x16::splat(simd, self.job.margin));
        let mut corners = [[0; 5]; LANES];
        for places in places.chunks(LANES) {
            for (corners, &place) in corners.iter_mut().zip(places) {
                let key = trials[usize::from(place)].key;
                *corners = input.tables.corners(kind, key.a(), key.b());
            }
            let (pair, [a_radius, b_radius]) = gather_with_radii(simd, &input.vertices, kind, &corners);
            let verdict = features::judge(kind, &pair, margin);
            let proxy = Proxy::new(kind, &pair.corners, Vector::new(a_radius, b_radius, margin));
            let Proxy { distance, reach, size, .. } = proxy;
            let (is_near, excess) = (distance.simd_le(reach + (reach >> 2) + (size >> 5)), proxy.excess());
            let mut flags = i32x16::splat(simd, 0);
            for (is_set, flag) in [(is_near, NEAR), (verdict.possible, POSSIBLE), (verdict.certain, CERTAIN)]
            {
                flags = is_set.select(flags | flag as i32, flags);
            }
            for (lane, &place) in places.iter().enumerate() {
                let trial = &mut trials[usize::from(place)];
                let steers = origin != Origin::Probe && self.sampling.parts.descent;
                let steps =
                    if steers { self.steer(kind, trial, origin, &proxy, lane, excess[lane]) } else { 0 };
                let recent = u32::from(origin != Origin::LastFrame || excess[lane] != trial.excess) * RECENT;
                (trial.excess, trial.state) = (excess[lane], steps | recent | flags[lane] as u32);
            }
        }
    }

    /// A trial's steps and corners.
    #[inline(always)]
    fn steer<V: Simd>(
        &self,
        kind: ContactKind,
        trial: &Trial,
        origin: Origin,
        proxy: &Proxy<V>,
        lane: usize,
        excess: f32,
    ) -> u32 {
        let [s, t] = [proxy.closest.along[0][lane], proxy.closest.along[1][lane]];
        let [on_a, on_b] = if kind == ContactKind::EdgeEdge { [[s, 0], [t, 0]] } else { [[0; 2], [s, t]] };
        let a = Part::new(kind.features()[0], trial.key.a(), on_a);
        let b = Part::new(kind.features()[1], trial.key.b(), on_b);

        let steps = if origin == Origin::LastFrame && excess == trial.excess {
            trial.state & ALL_STEPS
        } else if proxy.distance[lane] <= proxy.reach[lane] + proxy.reach[lane] / 16 + proxy.size[lane] / 64 {
            // A near miss counts, since a lone contact may lie beside it.
            self.spread(kind, a) | self.spread(kind, b) << STEPS_EACH
        } else if origin == Origin::LastFrame || excess < trial.excess {
            let of_b = self.descend(b, proxy, lane, -1) << STEPS_EACH;
            if of_b != 0 { of_b } else { self.descend(a, proxy, lane, 1) }
        } else {
            0
        };
        steps | (a.corner | b.corner << 2) << CORNER_SHIFT
    }

    /// The steps from a hit that are likely to be hits too.
    #[inline(always)]
    fn spread(&self, kind: ContactKind, part: Part) -> u32 {
        let to_other_kinds = u32::from(kind >= ContactKind::VertexFace) * (ALL_SPOKES << SPOKES);
        match part.kind {
            FeatureKind::Vertex => to_other_kinds | ALL_SPOKES,
            FeatureKind::Edge => {
                let is_segment = self.job.input.tables.is_segment(part.id);
                to_other_kinds | (u32::from(is_segment) * ALL_SPOKES)
            }
            FeatureKind::Face | FeatureKind::Box => 0b111,
        }
    }

    /// The step, if any, that leads most directly towards the other feature, which lies `sign` times
    /// the proxy's offset away.
    #[inline(always)]
    fn descend<V: Simd>(&self, part: Part, proxy: &Proxy<V>, lane: usize, sign: i32) -> u32 {
        if part.kind == FeatureKind::Face {
            return u32::from(part.weight == 0) << part.corner;
        }
        if part.weight < WHOLE {
            return 0;
        }
        let (vertices, [x, y, z]) = (&self.job.input.vertices, &proxy.closest.offset);
        let vertex = self.job.input.tables.vertices(part.kind, part.id)[part.corner as usize];
        let (toward, mut steps, mut best) = (sign * IVec3::new(x[lane], y[lane], z[lane]), 0, 0);
        for spoke in 0..SPOKES {
            let beside = self.vertex_beside(vertex, spoke);
            if beside != NO_FEATURE {
                let gain =
                    proxy.between(lane, vertices[vertex as usize], vertices[beside as usize]).dot(toward);
                (steps, best) =
                    (std::hint::select_unpredictable(gain > best, 1 << spoke, steps), best.max(gain));
            }
        }
        steps
    }
}
