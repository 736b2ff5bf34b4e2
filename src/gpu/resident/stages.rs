//! The order of a resident recording: load, search, publish the status, and then whatever is made from complete results.

use super::outputs::{Outputs, Results};
use super::{Recording, Sizes, Stages, limit, sampling, solids, traversed};
use crate::gpu::broadphase::Search;
use crate::gpu::broadphase::estimator::OptionalSteps;
use crate::gpu::broadphase::pages::Page;
use crate::gpu::bvh::BvhSpec;
use crate::gpu::kernels::Kernel;
use crate::gpu::layout::PublishParams;
use crate::gpu::pipeline::{Pipeline, Query};
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::gpu::stage::StageInput;
use crate::job::{Job, Output};
use crate::types::{Result, Stage};

impl Stages {
    /// The input must have been uploaded. Returns the update that each BVH got, and each of the solid meshes'.
    pub(super) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        Recording { job, sources, renumbering, solids, queries }: &Recording<'_>,
        sizes: &Sizes,
    ) -> Result<[Vec<BvhSpec>; 2]> {
        let (rest, capacity) = (&traversed(job, sizes.fill.is_some()), self.outputs.capacity);
        if self.outputs.output.shifts && !sizes.unpacks_images {
            recorder.clear([&self.pipeline.pairs.shifts]);
        }
        self.pipeline.record_input(recorder, job);
        self.loader.record(recorder, &self.pipeline, &job.input, sources)?;

        let page = Page::of(rest);
        let search = Search {
            unpacks_images: sizes.unpacks_images,
            ..Search::new(&page, &sizes.search, job.output.limit)
        };
        // Solid meshes change which pairs there are, so their order and geometry must wait.
        let output = Output { ordered: false, geometry: false, ..job.output };
        let bare = solids.as_ref().map(|_| Job { output, ..job.with_work(job.work.clone()) });
        let specs = self.record_search(recorder, bare.as_ref().unwrap_or(job), search, sizes)?;

        let Self { outputs, pipeline, bvhs, .. } = self;
        let mut solid_specs = Vec::new();
        if let Some(own) = solids {
            solid_specs = self.solids.record(recorder, pipeline, (job, own), capacity)?;
        }
        let Pipeline { uploaded, status, pairs, order, casts, .. } = pipeline;
        let stage = StageInput { job, uploaded, bvhs, specs: &specs, status };
        if solids.is_some() {
            pairs.record_output(recorder, stage, order, capacity, OptionalSteps::ALL);
            solids::record_reversal(recorder, stage, pairs);
        }
        if let (Some(queries), Results::Hits(rounds)) = (queries, &mut outputs.results) {
            queries.record(recorder, stage, (casts, rounds), capacity)?;
        }

        let params = recorder.params(PublishParams {
            capacity,
            traversed: (0..job.sets.len()).map(|set| u32::from(rest.needs_bvh(set)) << set).sum(),
            has_safe_step: matches!(outputs.results, Results::Impacts).into(),
            queries: queries.as_ref().map_or(u32::MAX, |queries| queries.count),
        });
        bvhs.fit_headers(recorder);
        recorder.stage(Stage::Order).dispatch(
            Kernel::Publish,
            Size::Row(1),
            &[&params, &bvhs.headers, &pipeline.status, &outputs.published],
        );

        let Outputs { results, published, history, by_vertex, bounds, .. } = outputs;
        match results {
            Results::Limit(limiter) => limiter.record(recorder, pipeline, job, (published, capacity)),
            Results::Sample(sampler) if !job.is_empty() => {
                sampler.record_weights(recorder, &pipeline.pairs, published)
            }
            _ => {}
        }
        if let Some(history) = history {
            let pairs = (&pipeline.pairs, capacity, job.has_shifts());
            history.record(
                recorder,
                (job, &pipeline.uploaded.tables),
                published,
                pairs,
                renumbering.as_ref(),
            );
        }
        if let Some(by_vertex) = by_vertex {
            by_vertex.record(recorder, pipeline, job, (published, capacity));
        }
        if let Some(bounds) = bounds {
            limit::record_bounds(recorder, pipeline, job, published, bounds);
        }
        Ok([specs, solid_specs])
    }

    /// Updates the BVHs, and finds any pairs.
    fn record_search(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        search: Search<'_>,
        sizes: &Sizes,
    ) -> Result<Vec<BvhSpec>> {
        let Self { outputs, pipeline, bvhs, pair_cache, .. } = self;
        match (&mut outputs.results, &sizes.fill) {
            (Results::Hits(_), _) => pipeline.record(recorder, job, bvhs, &Query::BvhsOnly),
            (Results::Sample(sampler), _) if !job.is_empty() => {
                sampling::record_lattice(recorder, job, &pipeline.uploaded, &mut bvhs.lattice);
                let specs = pipeline.record(recorder, job, bvhs, &Query::BvhsOnly)?;
                let Pipeline { uploaded, status, pairs, order, .. } = pipeline;
                let stage = StageInput { job, uploaded, bvhs, specs: &specs, status };
                pairs.fit(recorder, search.capacity.pairs);
                sampler.record_search(recorder, stage, &search, pairs);
                pairs.record_output(recorder, stage, order, search.capacity.pairs, OptionalSteps::ALL);
                Ok(specs)
            }
            (_, Some(sizes)) => pair_cache.record(recorder, pipeline, job, (search, bvhs), sizes),
            (_, None) => pipeline.record(recorder, job, bvhs, &Query::Search(search)),
        }
    }
}
