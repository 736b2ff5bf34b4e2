//! Sizes the recordings that go through the pair cache. The host sees no positions, so the device chooses the skin and refills the list.

use crate::gpu::broadphase::Search;
use crate::gpu::broadphase::capacity::Capacity;
use crate::gpu::broadphase::estimator::{BufferSizes, CapacityEstimator};
use crate::gpu::broadphase::pages::Page;
use crate::gpu::broadphase::pair_cache::{Fill, PairCache};
use crate::gpu::bvh::{BvhSet, BvhSpec};
use crate::gpu::layout::{BvhHeader, Status};
use crate::gpu::pipeline::Pipeline;
use crate::gpu::pipeline::cached::{Refill, Reuse};
use crate::gpu::runtime::predicates::IF_LIST_GROWN;
use crate::gpu::runtime::recorder::Recorder;
use crate::job::Job;
use crate::job::pair_cache::{MIN_MOVING, MotionSample};
use crate::types::{Result, Revision, Stats};

/// Every step checks every vertex, which costs more than a search if there are so many for each moving primitive.
const MAX_VERTICES_PER_MOVING: usize = 64;
/// The list holds twice the output's capacity, and this many pairs for each vertex.
const PAIRS_PER_VERTEX: u64 = 2;

pub(super) struct ResidentCache {
    pub cache: PairCache,
    estimator: CapacityEstimator,
    sample: MotionSample,
    /// The tables that it was drawn from.
    tables: Revision,
    /// The last recording's.
    fill: Fill,
}

impl Default for ResidentCache {
    fn default() -> Self {
        let (mut cache, estimator, sample, tables, fill): (PairCache, _, _, _, _) = Default::default();
        cache.bvhs = BvhSet::rebuilt_if(IF_LIST_GROWN);
        Self { cache, estimator, sample, tables, fill }
    }
}

impl ResidentCache {
    /// Whether the job is to go through the cache.
    pub fn takes(&mut self, job: &Job) -> bool {
        if !job.may_reuse_pairs() {
            return false;
        }
        if std::mem::replace(&mut self.tables, job.input.tables.made) != job.input.tables.made {
            self.sample = MotionSample::new(job);
        }
        let moving = self.sample.moving;
        (job.settings.updates.skin > 0.0 || moving >= MIN_MOVING)
            && job.input.vertices.len() <= MAX_VERTICES_PER_MOVING * moving
    }

    /// Those of a search that fills the list with no skin, for an output of `capacity`.
    pub fn fill_sizes(&mut self, job: &Job, capacity: u32, limit: Capacity) -> BufferSizes {
        let part = &job.cached_part(job.margin);
        self.estimator.expect(part, capacity);
        let mut sizes = self.estimator.buffer_sizes(part, &Page::of(part), limit);
        let pairs = 2 * u64::from(capacity) + PAIRS_PER_VERTEX * job.input.vertices.len() as u64;
        sizes.capacity.pairs = pairs.min(limit.pairs.into()) as u32;
        sizes
    }

    /// `search` and `bvhs` are for the job's uncached part. Returns the update that each of those got.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        pipeline: &mut Pipeline,
        job: &Job,
        (search, bvhs): (Search<'_>, &mut BvhSet),
        sizes: &BufferSizes,
    ) -> Result<Vec<BvhSpec>> {
        let part = &job.cached_part(job.margin);
        let (page, wide_sizes) = (Page::of(part), sizes.with_twice_the_scratch());
        self.fill = self.cache.plan_fill(recorder, part, sizes.capacity.pairs)?;
        let refill = Refill {
            job: part,
            is_certain: self.fill != Fill::IfStale,
            wide: Search::new(&page, &wide_sizes, 0),
            narrow: Search::new(&page, sizes, job.output.limit),
        };
        let reuse = Reuse { sample: &self.sample, search, searches_fast: true, refill: Some(refill) };
        pipeline.record_reuse(recorder, job, &mut self.cache, bvhs, &reuse)
    }

    /// A BVH that the device may not have updated gets the same update in every later recording. So does one that has
    /// started to move, or each further move would call for a fill.
    pub fn note_updates(&mut self, job: &Job, stats: &mut Stats) {
        let PairCache { bvhs, specs, .. } = &mut self.cache;
        if self.fill == Fill::First {
            bvhs.assume_sound(job, specs, stats);
        } else {
            bvhs.count_updates(job, specs, stats);
        }
    }

    /// After a recording whose fill may have failed.
    pub fn make_room(&mut self, job: &Job, sizes: &BufferSizes, status: &Status, headers: &[BvhHeader]) {
        let part = &job.cached_part(job.margin);
        self.cache.bvhs.rebuild_overflowed(part, headers);
        self.estimator.review(part, &Page::of(part), sizes, status);
    }
}
