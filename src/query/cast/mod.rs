//! Ray casts, shape casts, closest points and overlaps.

mod batch;
mod hits;
mod shapes;

use std::sync::Arc;
use std::time::Instant;

pub use hits::{Hit, HitIter, Hits};
pub use shapes::{Cast, HitQuery, Probe};

use super::context::QueryContext;
use super::support::{self, Aspect};
use crate::job::cast::{CastBatch, QueryShape};
use crate::job::{Job, Work};
use crate::runner::{Launch, no_host_step};
use crate::types::{Pending, Result, Stage};

/// Keeps the last batch's query shapes, for their memory.
#[derive(Default)]
pub(crate) struct Caster(Arc<Vec<QueryShape>>);

impl Caster {
    pub fn cast(
        &mut self,
        context: &mut QueryContext,
        launch: Launch,
        casts: &[Cast],
        query: &HitQuery,
    ) -> Pending<Hits> {
        self.launch(context, launch, casts.len(), |index| casts[index].query_shape(), true, query)
    }

    pub fn closest_points(
        &mut self,
        context: &mut QueryContext,
        launch: Launch,
        probes: &[Probe],
    ) -> Pending<Hits> {
        let unlimited = |index: usize| probes[index].query_shape(f32::INFINITY);
        self.launch(context, launch, probes.len(), unlimited, false, &HitQuery::first())
    }

    pub fn overlaps(
        &mut self,
        context: &mut QueryContext,
        launch: Launch,
        probes: &[Probe],
        query: &HitQuery,
    ) -> Pending<Hits> {
        self.launch(context, launch, probes.len(), |index| probes[index].query_shape(0.0), false, query)
    }

    fn launch(
        &mut self,
        context: &mut QueryContext,
        launch: Launch,
        count: usize,
        query_shape: impl Fn(usize) -> QueryShape + Sync,
        is_cast: bool,
        query: &HitQuery,
    ) -> Pending<Hits> {
        let start = Instant::now();
        let job = self.job(context, count, query_shape, is_cast, query);
        let source = match &job {
            Ok(Job { input, work: Work::Cast(batch), .. }) => Some((input.clone(), batch.clone())),
            _ => None,
        };
        let (numbering, loading) = (context.bodies.numbering().clone(), start.elapsed());
        context.runner.launch(launch, job, no_host_step).map(move |mut found| {
            found.stats.add_time(Stage::Upload, loading);
            Hits::new(found, numbering, source)
        })
    }

    fn job(
        &mut self,
        context: &mut QueryContext,
        count: usize,
        query_shape: impl Fn(usize) -> QueryShape + Sync,
        is_cast: bool,
        &HitQuery { mode, output }: &HitQuery,
    ) -> Result<Job> {
        support::check(&[Aspect::Cast], &context.bodies, &output)?;
        let worlds = &context.bodies.lay_out()?.worlds;
        // A query in flight keeps the old ones.
        let mut loaded = Arc::into_inner(std::mem::take(&mut self.0)).unwrap_or_default();
        batch::load(&mut loaded, count, query_shape, is_cast, worlds)?;
        self.0 = Arc::new(loaded);
        let batch = CastBatch {
            query_shapes: Arc::clone(&self.0),
            sets: context.bodies.cast_targets(),
            mode,
            is_cast,
        };
        context.job(Work::Cast(batch), 0.0, output)
    }
}
