//! Ray casts, shape casts, closest points and overlaps.

pub(super) mod batch;
pub(super) mod far;
mod hits;
mod shapes;

use std::sync::Arc;
use std::time::Instant;

pub use hits::{Hit, HitIter, Hits};
pub use shapes::{Cast, HitQuery, Probe};

use super::context::QueryContext;
use super::lazy::{LazyTrees, QueryShapes};
use super::support::{self, Aspect};
use crate::job::cast::{CastBatch, HitMode, MAX_NEAREST, MIN_SORTED, PackedRay, QueryShape, Rays};
use crate::job::{Job, Work};
use crate::runner::{Launch, no_host_step};
use crate::types::{Error, FeatureKind, Pending, Result, Stage};

const _: () = assert!(MAX_NEAREST == 128, "the message gives it");

/// The CPU copies every triangle for packed rays, which fewer rays would not repay.
const FACES_TO_A_RAY: usize = 12;

/// Keeps the last batch, for its memory.
#[derive(Default)]
pub(crate) struct Caster {
    query_shapes: Arc<Vec<QueryShape>>,
    rays: Arc<Vec<PackedRay>>,
}

impl Caster {
    pub fn cast(
        &mut self,
        context: &mut QueryContext,
        lazy: &mut LazyTrees,
        launch: Launch,
        casts: &[Cast],
        query: &HitQuery,
    ) -> Pending<Hits> {
        far::casts(context, casts, |context, casts| {
            let (count, given) = (casts.len(), &|index: usize| casts[index].query_shape());
            lazy.hits(context, QueryShapes { count, given, is_cast: true }, |context| {
                self.launch(context, launch, |caster, context| caster.job(context, count, given, true, query))
            })
        })
    }

    pub fn closest_points(
        &mut self,
        context: &mut QueryContext,
        lazy: &mut LazyTrees,
        launch: Launch,
        probes: &[Probe],
    ) -> Pending<Hits> {
        far::probes(context, probes, |context, probes| {
            let (count, given) = (probes.len(), &|index: usize| probes[index].query_shape(f32::INFINITY));
            lazy.hits(context, QueryShapes { count, given, is_cast: false }, |context| {
                self.launch(context, launch, |caster, context| {
                    caster.job(context, count, given, false, &HitQuery::first())
                })
            })
        })
    }

    pub fn overlaps(
        &mut self,
        context: &mut QueryContext,
        lazy: &mut LazyTrees,
        launch: Launch,
        probes: &[Probe],
        query: &HitQuery,
    ) -> Pending<Hits> {
        let (count, given) = (probes.len(), &|index: usize| probes[index].query_shape(0.0));
        lazy.hits(context, QueryShapes { count, given, is_cast: false }, |context| {
            self.launch(context, launch, |caster, context| caster.job(context, count, given, false, query))
        })
    }

    pub fn nearest_features(
        &mut self,
        context: &mut QueryContext,
        lazy: &mut LazyTrees,
        launch: Launch,
        probes: &[Probe],
        count: u32,
    ) -> Pending<Hits> {
        far::probes(context, probes, |context, probes| {
            let given = &|index: usize| probes[index].query_shape(f32::INFINITY);
            lazy.hits(context, QueryShapes { count: probes.len(), given, is_cast: false }, |context| {
                self.launch(context, launch, |caster, context| caster.nearest_job(context, probes, count))
            })
        })
    }

    pub fn nearest_job(&mut self, context: &mut QueryContext, probes: &[Probe], count: u32) -> Result<Job> {
        if !(1..=MAX_NEAREST).contains(&count) {
            return Err(Error::InvalidOption {
                option: "number of features",
                value: count as f32,
                range: "from 1 to 128",
            });
        }
        let unlimited = |index: usize| probes[index].query_shape(f32::INFINITY);
        batch::check_points(probes.len(), unlimited)?;
        let query = HitQuery { mode: HitMode::Nearest, wanted: count, ..HitQuery::first() };
        self.job(context, probes.len(), unlimited, false, &query)
    }

    pub fn launch(
        &mut self,
        context: &mut QueryContext,
        launch: Launch,
        job: impl FnOnce(&mut Self, &mut QueryContext) -> Result<Job>,
    ) -> Pending<Hits> {
        let start = Instant::now();
        let job = job(self, context);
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

    pub fn job(
        &mut self,
        context: &mut QueryContext,
        count: usize,
        query_shape: impl Fn(usize) -> QueryShape + Sync,
        is_cast: bool,
        &HitQuery { mode, wanted, output }: &HitQuery,
    ) -> Result<Job> {
        support::check(&[Aspect::Cast], &context.bodies, &output)?;
        context.bodies.lay_out()?;
        let is_large = is_cast && count >= MIN_SORTED;
        let has_gpu = context.runner.device().is_some();
        let meets_thin_faces = (is_large || is_cast && has_gpu) && context.bodies.has_only_thin_faces();
        let faces = context.bodies.numbering().counts()[FeatureKind::Face as usize];
        let packs_rays =
            is_large && wanted == 1 && (has_gpu || meets_thin_faces && faces <= FACES_TO_A_RAY * count);
        let worlds = &context.bodies.lay_out()?.worlds;
        let mut batch =
            CastBatch { wanted, is_cast, ..CastBatch::of_probes(Arc::default(), Vec::new(), mode) };
        // A query in flight keeps the old ones.
        if packs_rays {
            let mut rays = Arc::into_inner(std::mem::take(&mut self.rays)).unwrap_or_default();
            let world = batch::pack_rays(&mut rays, count, &query_shape, worlds)?;
            self.rays = Arc::new(rays);
            batch.rays = world.map(|world| Rays { packed: Arc::clone(&self.rays), world });
        }
        if batch.rays.is_none() {
            let mut loaded = Arc::into_inner(std::mem::take(&mut self.query_shapes)).unwrap_or_default();
            batch::load(&mut loaded, count, query_shape, is_cast, worlds)?;
            self.query_shapes = Arc::new(loaded);
            batch.query_shapes = Arc::clone(&self.query_shapes);
        }
        batch.sets = context.bodies.cast_targets();
        batch.is_thin = meets_thin_faces && batch.query_shapes.iter().all(QueryShape::is_thin);
        context.job(Work::Cast(batch), 0.0, output)
    }
}
