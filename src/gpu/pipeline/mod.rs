//! The one recording that serves both drivers: load positions, update the BVHs, run the query.

pub(crate) mod cached;

use super::broadphase::estimator::OptionalSteps;
use super::broadphase::{Search, TraversalBuffers};
use super::bvh::build::{Builder, Scratch};
use super::bvh::{BvhSet, BvhSpec};
use super::cast::{CastBuffers, CastDispatch};
use super::kernels::constants::LEAF_SIZE;
use super::layout::Status;
use super::narrowphase::PairBuffers;
use super::narrowphase::order::Order;
use super::runtime::buffer::GrowableBuffer;
use super::runtime::recorder::Recorder;
use super::runtime::upload::Uploaded;
use super::sampling::blocks::BlockBuffers;
use super::sampling::pairs::SampleBuffers;
use super::stage::StageInput;
use super::winding::{WindingBuffers, WindingDispatch};
use crate::job::Job;
use crate::job::sampling::pairs::Sampling;
use crate::types::{ContactKey, Result};

/// What a recording does once the BVHs are up to date.
pub(crate) enum Query<'a> {
    BvhsOnly,
    Search(Search<'a>),
    Sample(&'a Sampling),
    Cast(CastDispatch<'a>),
    Winding(WindingDispatch<'a>),
}

/// Every stage's buffers. The BVHs are apart, since a driver may keep several sets of them.
#[derive(Default)]
pub(crate) struct Pipeline {
    pub uploaded: Uploaded,
    /// The last recording's [`Status`].
    pub status: GrowableBuffer,
    pub scratch: Scratch,
    traversal: TraversalBuffers,
    pub order: Order,
    pub pairs: PairBuffers,
    pub blocks: BlockBuffers,
    pub samples: SampleBuffers,
    pub casts: CastBuffers,
    pub winding: WindingBuffers,
}

impl Pipeline {
    /// Starts a recording. The job's input must have been uploaded.
    pub fn record_input(&mut self, recorder: &mut Recorder<'_>, job: &Job) {
        self.clear_status(recorder);
        if !job.is_empty() {
            self.uploaded.record_cells(recorder, &job.input);
        }
    }

    /// The input must have been recorded. Returns the update that each BVH got.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        bvhs: &mut BvhSet,
        query: &Query<'_>,
    ) -> Result<Vec<BvhSpec>> {
        let specs = bvhs.plan(recorder, job)?;
        if !job.is_empty() {
            self.builder(job, bvhs, LEAF_SIZE).record(recorder, &specs);
            self.record_query(recorder, job, bvhs, &specs, query);
        }
        Ok(specs)
    }

    /// Tests candidates that the host gives, in order, as if traversals had found them. The input must have been recorded.
    pub fn record_listed(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        bvhs: &BvhSet,
        candidates: &[ContactKey],
    ) {
        let Self { uploaded, status, traversal, order, pairs, .. } = self;
        let (stage, count) =
            (StageInput { job, uploaded, bvhs, specs: &[], status }, candidates.len() as u32);
        pairs.fit(recorder, count);
        traversal.queue.record_listed(recorder, stage, candidates, pairs);
        pairs.record_output(recorder, stage, order, count, OptionalSteps::ALL);
    }

    pub fn clear_status(&mut self, recorder: &mut Recorder<'_>) {
        recorder.fit::<Status>(&mut self.status, 1);
        recorder.clear([&self.status]);
    }

    pub fn builder<'a>(&'a mut self, job: &'a Job, bvhs: &'a BvhSet, leaf_size: usize) -> Builder<'a> {
        let Self { uploaded, status, scratch, .. } = self;
        Builder { job, uploaded, bvhs, status, scratch, leaf_size }
    }

    pub fn record_query(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        bvhs: &BvhSet,
        specs: &[BvhSpec],
        query: &Query<'_>,
    ) {
        let Self { uploaded, status, traversal, order, pairs, samples, casts, winding, .. } = self;
        let stage = StageInput { job, uploaded, bvhs, specs, status };
        match query {
            Query::BvhsOnly => {}
            Query::Search(search) => {
                pairs.fit(recorder, search.capacity.pairs);
                traversal.record(recorder, stage, search, pairs);
                if !search.counts_only {
                    pairs.record_output(recorder, stage, order, search.capacity.pairs, search.steps);
                }
                if search.unpacks_images {
                    pairs.record_shifts(recorder, stage, search.capacity.pairs);
                }
            }
            Query::Sample(sampling) => {
                pairs.fit(recorder, sampling.search_budget);
                samples.record(recorder, stage, sampling, &pairs.keys);
                pairs.record_output(recorder, stage, order, sampling.search_budget, OptionalSteps::ALL);
            }
            Query::Cast(dispatch) => casts.record(recorder, stage, dispatch),
            Query::Winding(dispatch) => winding.record(recorder, stage, dispatch),
        }
    }
}
