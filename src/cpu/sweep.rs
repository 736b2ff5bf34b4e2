//! Sweeps candidate pairs, sixteen at a time, and drops those that stay clear.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::{Level, f32x16, mask32x16, prelude::*, u32x16};

use super::features::{admit, gather, with_constant_kind};
use super::narrowphase::{Counts, LANES};
use super::queue::QUEUE;
use super::simd::{dispatch, set_bits};
use crate::geometry::real::Vector;
use crate::geometry::sweep::{Bounds, Path};
use crate::job::Job;
use crate::job::sweep::{AS_DISCRETE, AS_SPECULATIVE, AS_SWEPT, Purpose, Sweep};
use crate::{ContactKey, ContactKind};

/// Most pairs are clear after one step. Those that need more start again among their like, so that few lanes idle.
const PASS_STEPS: [u32; 3] = [1, 4, u32::MAX];

/// The earliest hit so far, if pairs are pruned by it, and otherwise the end of the motion.
pub(super) struct Horizon(AtomicU32);

impl Horizon {
    pub fn new() -> Self {
        Self(AtomicU32::new(1f32.to_bits()))
    }

    pub fn time(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }
}

/// What `f32` shows of sixteen pairs: a time for each, and a bit in each mask.
pub(super) struct Outcomes {
    pub times: [f32; LANES],
    pub touching: u32,
    pub speculative: u32,
    pub clear: u32,
    pub hit: u32,
}

/// As [`features::sift`](super::features::sift), for pairs that may meet on the way.
pub(super) fn sift(
    level: Level,
    job: &Job,
    sweep: Sweep,
    horizon: &Horizon,
    kind: ContactKind,
    keys: &mut [ContactKey],
) -> (usize, Counts) {
    let mut corners = [[0; 5]; QUEUE + LANES];
    let admitted = with_constant_kind!(kind => admit(&job.input.tables, kind, keys, &mut corners); VertexEdge, VertexFace, EdgeEdge; VertexVertex);
    let (prunes, mut kept) = (sweep.purpose == Purpose::SafeStep, admitted);
    for steps in PASS_STEPS {
        let open = std::mem::take(&mut kept);
        for first in (0..open).step_by(LANES) {
            let lanes = LANES.min(open - first);
            // Spare lanes repeat a real pair, so that they neither take longer nor set the horizon.
            let last = corners[first + lanes - 1];
            corners[first + lanes..first + LANES].fill(last);
            let bounds = Bounds { horizon: horizon.time(), steps: steps.min(sweep.steps) };
            let rows = corners[first..].first_chunk().expect("spare rows");
            let Outcomes { times, clear, hit, .. } =
                judge(level, job, kind, rows, prunes.then_some(sweep.resting_fraction), bounds);
            if prunes {
                set_bits(hit).for_each(|lane| _ = horizon.0.fetch_min(times[lane].to_bits(), Relaxed));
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

pub(super) fn judge(
    level: Level,
    job: &Job,
    kind: ContactKind,
    corners: &[[u32; 5]; LANES],
    resting_fraction: Option<f32>,
    bounds: Bounds,
) -> Outcomes {
    let sweep = job.sweep.expect("a job that sweeps");
    let modes = if sweep.has_modes { corners.map(|corners| job.mode(corners)) } else { [AS_SWEPT; LANES] };
    // Two vertices are a vertex and an edge of no length.
    dispatch!(level, simd => with_constant_kind!(kind => {
        let modes = u32x16::load_array_ref(simd, &modes);
        let path = gather_path(simd, job, kind, corners, modes.simd_eq(AS_DISCRETE));
        let approach = path.judge(kind, resting_fraction, modes.simd_eq(AS_SPECULATIVE), bounds);
        Outcomes {
            times: approach.time.into(),
            touching: approach.is_touching.to_bitmask() as u32,
            speculative: approach.is_speculative.to_bitmask() as u32,
            clear: approach.is_clear.to_bitmask() as u32,
            hit: approach.is_hit.to_bitmask() as u32,
        }
    }; VertexFace, EdgeEdge; VertexEdge))
}

#[inline(always)]
fn gather_path<V: Simd>(
    simd: V,
    job: &Job,
    kind: ContactKind,
    corners: &[[u32; 5]; LANES],
    is_discrete: mask32x16<V>,
) -> Path<f32x16<V>> {
    let (from, mut to) =
        (gather(simd, &job.input.vertices, kind, corners), gather(simd, &job.input.ends, kind, corners));
    for (end, &start) in to.corners.iter_mut().zip(&from.corners) {
        *end = Vector::choose(is_discrete, start, *end);
    }
    Path::new(&from, &to, f32x16::splat(simd, job.margin))
}
