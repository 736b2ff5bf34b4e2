//! What every stage after the BVH build reads.

use super::bvh::{BvhSet, BvhSpec};
use super::layout::{SPLIT_ROUNDS, SearchParams};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::upload::Uploaded;
use crate::job::Job;
use crate::job::ccd::Purpose;

#[derive(Clone, Copy)]
pub(crate) struct StageInput<'a> {
    pub job: &'a Job,
    pub uploaded: &'a Uploaded,
    pub bvhs: &'a BvhSet,
    /// For each of the job's sets.
    pub specs: &'a [BvhSpec],
    /// The recording's [`Status`](super::layout::Status), which every stage adds to.
    pub status: &'a GrowableBuffer,
}

impl StageInput<'_> {
    /// The parameters that are the same for all of a job's traversals and pairs.
    pub fn search_params(&self) -> SearchParams {
        let job = self.job;
        SearchParams {
            at: job.input.tables.at,

            first_rows: job.first_rows(),
            region: job.output.finite_region().map(|[x, y, z]| [x, y, z, 0.0]),
            max_targets: job.max_targets(),
            margin: job.margin,
            aabb_margin: job.aabb_margin(),
            primitive_margin: job.primitive_margin(),
            round: SPLIT_ROUNDS as u32,
            gap_limit: job.gap_limit(None),
            crease_slope: job.output.crease_slope().unwrap_or_default(),
            ends: job.input.ends_at(),
            obbs: job.input.obbs_at(),
            sweep_steps: job.sweep().map_or(0, |sweep| sweep.steps),
            resting_fraction: job.sweep().map_or(0.0, |sweep| sweep.resting_fraction),
            prunes: job.sweep().is_some_and(|sweep| sweep.purpose == Purpose::SafeStep).into(),
            is_framed: job.bounding().is_framed().into(),
            ..SearchParams::default()
        }
    }
}
