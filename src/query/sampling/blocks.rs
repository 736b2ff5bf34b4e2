//! Readies a frame that is sampled by blocks.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Earlier, Sampler};
use crate::bodies::BodyStore;
use crate::job::sampling::blocks::{Anchor, BlockSampling, PairRuns};
use crate::job::{Job, Output, Periodic, Traversal, Work};
use crate::query::context::QueryContext;
use crate::types::{Result, memory};

pub(super) fn job(
    context: &mut QueryContext,
    traversals: Vec<Traversal>,
    (margin, output): (f32, Output),
    sampler: &Sampler,
) -> Result<Job> {
    let mut job = context.job(Work::Discrete(traversals.clone()), margin, output)?;
    let Earlier { anchor, history, .. } = &sampler.earlier;
    let lasts = |anchor: &&Arc<Anchor>| {
        anchor.holds_for(&job) && history.as_ref().is_some_and(|history| !history.is_worn(&job.input))
    };
    let (anchor, budget) = match anchor.as_ref().filter(lasts) {
        Some(anchor) => (Arc::clone(anchor), sampler.budget()),
        None => (Arc::new(Anchor::new(&job)?), sampler.budget_with_build()),
    };
    anchor.bind(&mut job);
    let earlier_pairs = earlier_pairs(&context.bodies, &job, &sampler.earlier)?;
    let (seed, frame, history) = (sampler.frame_seed(), sampler.frame(), history.clone());
    Ok(Job {
        work: Work::SampledBlocks(
            traversals,
            BlockSampling { budget, seed, frame, anchor, history, earlier_pairs },
        ),
        ..job
    })
}

/// Those of the last frame's contacts that the job could find, under their present keys.
fn earlier_pairs(bodies: &BodyStore, job: &Job, earlier: &Earlier) -> Result<Arc<PairRuns>> {
    let cells = [&earlier.periodic, &job.input.periodic].map(Option::as_deref);
    let names_images = cells.iter().flatten().any(|periodic| periodic.packs_images);
    let Some(history) = &earlier.history else { return Ok(Arc::default()) };
    if earlier.has_numbers_of(bodies) && (!names_images || Periodic::number_images_alike(cells)) {
        return Ok(Arc::clone(&history.pairs));
    }
    let mut pairs = Vec::new();
    if !names_images {
        memory::reserve(&mut pairs, history.pairs.count())?;
        pairs.par_extend(
            history.pairs.0.par_iter().flatten_iter().filter_map(|&key| earlier.renumbered(bodies, key)),
        );
        // Edges that are listed anew may change their order.
        pairs.par_sort_unstable();
        pairs.dedup();
    }
    PairRuns::new(&pairs).map(Arc::new)
}
