//! Conservative advancement on candidate pairs, sixteen at a time, which drops those that stay clear.

mod aabbs;
pub(crate) mod impacts;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::{Level, f32x16, mask32x16, prelude::*, u32x16};

use super::broadphase::queue::QUEUE;
use super::counts::Counts;
use super::narrowphase::{admit, gather_path};
use super::simd::{LANES, dispatch, set_bits};
use crate::geometry::ccd::advancement::{AdvanceLimits, PairMotion};
use crate::geometry::real::Vector;
use crate::geometry::static_kind::{Kind, with_static_kind};
use crate::job::Job;
use crate::job::ccd::{AS_DISCRETE, AS_SPECULATIVE, AS_SWEPT, Purpose, Sweep};
use crate::types::{ContactKey, ContactKind};

/// Most pairs are clear after one step. Those that need more start again among their like, so that few lanes idle.
const PASS_STEPS: [u32; 3] = [1, 4, u32::MAX];

/// The earliest hit so far, if pairs are pruned by it, and otherwise the end of the motion.
pub(crate) struct EarliestImpact(AtomicU32);

impl EarliestImpact {
    pub fn new() -> Self {
        Self(AtomicU32::new(1f32.to_bits()))
    }

    pub fn time(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }
}

/// What `f32` shows of sixteen pairs: a time for each, and a bit in each mask.
pub(crate) struct Outcomes {
    pub times: [f32; LANES],
    pub touching: u32,
    pub speculative: u32,
    pub clear: u32,
    pub hit: u32,
}

/// As [the narrowphase's](super::narrowphase::filter_candidates), for pairs that may meet on the way.
pub(crate) fn filter_candidates(
    level: Level,
    job: &Job,
    sweep: Sweep,
    t_max: &EarliestImpact,
    kind: ContactKind,
    keys: &mut [ContactKey],
) -> (usize, Counts) {
    let filter = if job.bounding().is_framed() { filter_superset } else { filter_overlapping };
    filter(level, job, sweep, t_max, kind, keys)
}

/// The same for pairs from a search frame or a pair cache, some of whose own AABBs may not overlap.
pub(crate) fn filter_superset(
    level: Level,
    job: &Job,
    sweep: Sweep,
    t_max: &EarliestImpact,
    kind: ContactKind,
    keys: &mut [ContactKey],
) -> (usize, Counts) {
    let count = aabbs::keep_candidates(level, job, kind, keys);
    filter_overlapping(level, job, sweep, t_max, kind, &mut keys[..count])
}

fn filter_overlapping(
    level: Level,
    job: &Job,
    sweep: Sweep,
    t_max: &EarliestImpact,
    kind: ContactKind,
    keys: &mut [ContactKey],
) -> (usize, Counts) {
    let mut corners = [[0; 5]; QUEUE + LANES];
    let admitted = with_static_kind!(kind => admit(&job.input, kind.get(), keys, &mut corners);
        VertexVertex as VertexVertex, VertexEdge as VertexEdge, VertexFace as VertexFace, EdgeEdge as EdgeEdge;
        never VertexBox | BoxBox | EdgeFace
    );
    let (prunes, mut kept) = (sweep.purpose == Purpose::SafeStep, admitted);
    if sweep.needs_contact() && job.input.periodic.is_none() {
        kept = with_static_kind!(kind => dispatch!(level, _ => aabbs::keep_near(job, kind.get(), &mut keys[..admitted], &mut corners));
            VertexVertex | VertexEdge as VertexEdge, VertexFace as VertexFace, EdgeEdge as EdgeEdge;
            never VertexBox | BoxBox | EdgeFace
        );
    }
    for steps in PASS_STEPS {
        let open = std::mem::take(&mut kept);
        for first in (0..open).step_by(LANES) {
            let lanes = LANES.min(open - first);
            // Spare lanes repeat a real pair, so that they neither take longer nor lower `t_max`.
            let last = corners[first + lanes - 1];
            corners[first + lanes..first + LANES].fill(last);
            let bounds = AdvanceLimits { t_max: t_max.time(), steps: steps.min(sweep.steps) };
            let rows = corners[first..].first_chunk().expect("spare rows");
            let Outcomes { times, clear, hit, .. } = classify(
                level,
                job,
                &keys[first..first + lanes],
                rows,
                prunes.then_some(sweep.resting_fraction),
                bounds,
            );
            if prunes {
                set_bits(hit).for_each(|lane| _ = t_max.0.fetch_min(times[lane].to_bits(), Relaxed));
            }
            for lane in set_bits(!clear & ((1 << lanes) - 1)) {
                (keys[kept], corners[kept]) = (keys[first + lane], corners[first + lane]);
                kept += 1;
            }
        }
        if steps >= sweep.steps {
            break;
        }
    }
    (kept, Counts { pair_tests: admitted as u64, ..Counts::default() })
}

/// `keys` are of one kind, and `corners` are theirs.
pub(crate) fn classify(
    level: Level,
    job: &Job,
    keys: &[ContactKey],
    corners: &[[u32; 5]; LANES],
    resting_fraction: Option<f32>,
    bounds: AdvanceLimits,
) -> Outcomes {
    let (sweep, kind) = (job.sweep().expect("a job that sweeps"), keys[0].kind());
    let modes =
        if sweep.has_modes { corners.map(|corners| job.input.pair_mode(corners)) } else { [AS_SWEPT; LANES] };
    // Two vertices are a vertex and an edge of no length.
    with_static_kind!(kind => dispatch!(level, simd => {
        let modes = u32x16::load_array_ref(simd, &modes);
        let path = gather_motion(simd, job, kind.get(), keys, corners, modes.simd_eq(AS_DISCRETE));
        let advancement = path.classify(kind, resting_fraction, modes.simd_eq(AS_SPECULATIVE), bounds);
        Outcomes {
            times: advancement.time.into(),
            touching: advancement.is_touching.to_bitmask() as u32,
            speculative: advancement.is_speculative.to_bitmask() as u32,
            clear: advancement.is_clear.to_bitmask() as u32,
            hit: advancement.is_hit.to_bitmask() as u32,
        }
    });
        VertexVertex | VertexEdge as VertexEdge, VertexFace as VertexFace, EdgeEdge as EdgeEdge;
        never VertexBox | BoxBox | EdgeFace
    )
}

#[cfg_attr(optimized, inline(always))]
fn gather_motion<V: Simd>(
    simd: V,
    job: &Job,
    kind: ContactKind,
    keys: &[ContactKey],
    corners: &[[u32; 5]; LANES],
    is_discrete: mask32x16<V>,
) -> PairMotion<f32x16<V>> {
    let [from, mut to] = gather_path(simd, &job.input, kind, keys, corners);
    for (end, &start) in to.corners.iter_mut().zip(&from.corners) {
        *end = Vector::select(is_discrete, start, *end);
    }
    PairMotion::new(&from, &to, f32x16::splat(simd, job.margin))
}
