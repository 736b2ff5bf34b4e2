//! The gaps of the cached pairs when they were found. A pair needs no test while no gap can have changed by enough.

use fearless_simd::{Level, f32x16, prelude::*};
use rayon::prelude::*;

use super::spheres;
use crate::cpu::broadphase::queue::QUEUE;
use crate::cpu::narrowphase::{corners_of, gather_start, keep_lanes};
use crate::cpu::simd::{LANES, dispatch, row};
use crate::geometry::distance::features;
use crate::geometry::static_kind::{Kind, with_static_kind};
use crate::job::Job;
use crate::types::{ContactKey, ContactKind, Result, memory};

/// Gives particles their gap, and other features a lower bound on it. NaN says nothing of a pair.
/// The keys are what the job found, in order.
pub(super) fn measure(level: Level, job: &Job, keys: &[ContactKey], gaps: &mut Vec<f32>) -> Result<()> {
    memory::resize_for_overwrite(gaps, keys.len())?;
    gaps.par_chunks_mut(4 * QUEUE).zip(keys.par_chunks(4 * QUEUE)).for_each(|(mut gaps, keys)| {
        for keys in keys.chunk_by(|first, second| first.kind() == second.kind()) {
            let (kind, gaps) = (keys[0].kind(), gaps.split_off_mut(..keys.len()).expect("each key has one"));
            if kind == ContactKind::VertexVertex {
                dispatch!(level, simd => spheres::measure_gaps(simd, &job.input, keys, gaps));
            } else if kind == ContactKind::EdgeFace {
                gaps.fill(f32::NAN);
            } else {
                with_static_kind!(kind => dispatch!(level, simd => bound(simd, job, kind, keys, gaps));
                    VertexEdge as VertexEdge, VertexFace as VertexFace, EdgeEdge as EdgeEdge;
                    never VertexVertex | VertexBox | BoxBox | EdgeFace
                );
            }
        }
    });
    Ok(())
}

#[cfg_attr(optimized, inline(always))]
fn bound<V: Simd>(simd: V, job: &Job, kind: impl Kind, keys: &[ContactKey], gaps: &mut [f32]) {
    for (keys, gaps) in keys.chunks(LANES).zip(gaps.chunks_mut(LANES)) {
        let pair =
            gather_start(simd, &job.input, kind.get(), keys, &corners_of(&job.input, kind.get(), keys));
        let lanes = features::gap_bound(kind, &pair, f32x16::splat(simd, job.margin));
        gaps.copy_from_slice(&lanes.as_slice()[..gaps.len()]);
    }
}

/// Moves the keys whose gap is not above `limit` to the front, and returns how many they are.
#[cfg_attr(optimized, inline(always))]
pub(super) fn keep_near<V: Simd>(simd: V, keys: &mut [ContactKey], gaps: &[f32], limit: f32) -> usize {
    let mut kept = 0;
    for first in (0..keys.len()).step_by(LANES) {
        let far = f32x16::load_array_ref(simd, &row(gaps, first)).simd_gt(limit).to_bitmask() as u32;
        kept = keep_lanes(keys, kept, first..keys.len().min(first + LANES), !far);
    }
    kept
}
