//! Sampled contacts: as many as a budget of pair tests finds.

mod blocks;
mod earlier;
mod pairs;
mod sampler;
mod time_budget;

use std::sync::Arc;
use std::time::Instant;

pub use sampler::{Sampler, SamplingMethod};

use super::contacts::{ContactQuery, Contacts, Detail};
use super::context::QueryContext;
use super::support::{self, Aspect};
use crate::bodies::sets::PROXIMITY;
use crate::job::{Job, Output, Work};
use crate::runner::Launch;
use crate::types::{Estimate, Pending, Result};
use earlier::Earlier;

/// The result holds the sampler for the next frame.
pub(crate) fn sample(
    context: &mut QueryContext,
    launch: Launch,
    query: &ContactQuery,
    sampler: &Sampler,
) -> Pending<(Contacts, Sampler)> {
    let start = Instant::now();
    let job = job(context, query, sampler);
    let (bodies, mut sampler) = (&context.bodies, sampler.clone());
    let unpack = Contacts::unpacker(bodies, query.output, Detail::Geometry);
    let mut earlier = Earlier {
        numbering: bodies.numbering().clone(),
        tables: bodies.layout().tables.made,
        ..Earlier::default()
    };
    if let Ok(Job { work: Work::SampledBlocks(_, frame), input, .. }) = &job {
        (earlier.anchor, earlier.periodic) = (Some(Arc::clone(&frame.anchor)), input.periodic.clone());
    }
    context.runner.launch(launch, job, pairs::estimate::review).map(move |mut found| {
        earlier.active = Arc::new(found.sampled.take().unwrap_or_default().pair_samples);
        earlier.history = found.history.take();
        let estimate = *found.estimate.get_or_insert(Estimate::exact(found.keys.len()));
        if sampler.pair_parts().is_none() {
            found.weights.get_or_insert_default();
        }
        sampler.finish_frame(earlier, estimate, &found.stats, start);
        (unpack(found), sampler)
    })
}

pub(crate) fn job(
    context: &mut QueryContext,
    &ContactQuery { margin, output }: &ContactQuery,
    sampler: &Sampler,
) -> Result<Job> {
    support::check(&[Aspect::Sampling], &context.bodies, &output)?;
    if sampler.pair_parts().is_some() {
        support::check(&[Aspect::PairSampling], &context.bodies, &output)?;
        context.bodies.check_aabbs_fit("features to sample")?;
        context.bodies.list_neighbours();
    }
    let traversals = context.traversals(PROXIMITY, margin)?;
    // A frame's contacts steer the next, in their order.
    let query = (margin, Output { ordered: true, ..output });
    match sampler.pair_parts() {
        _ if traversals.is_empty() => Ok(Job::empty()),
        Some(parts) => pairs::job(context, traversals, query, (sampler, parts)),
        None => blocks::job(context, traversals, query, sampler),
    }
}
