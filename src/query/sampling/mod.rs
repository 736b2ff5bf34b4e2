//! Sampled contacts: as many as a budget of pair tests finds.

mod active;
mod estimate;
mod sampler;

use std::sync::Arc;
use std::time::Instant;

pub use sampler::Sampler;

use super::contacts::{ContactQuery, Contacts, Detail};
use super::context::QueryContext;
use super::support::{self, Aspect};
use crate::bodies::BodyStore;
use crate::bodies::sets::PROXIMITY;
use crate::geometry::lattice::Lattice;
use crate::job::sampling::PairSample;
use crate::job::{Bounding, Job, Output, UpdatePolicy, UpdateSettings, Work};
use crate::runner::Launch;
use crate::types::{ContactKey, Estimate, Pending, Result, memory};
use active::Active;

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
    let (numbering, tables) = (bodies.numbering().clone(), bodies.layout().tables.made);
    context.runner.launch(launch, job, estimate::review).map(move |mut found| {
        let pair_samples = Arc::new(found.sampled.take().unwrap_or_default().pair_samples);
        sampler.finish_frame(Active { pair_samples, numbering, tables }, &found, start.elapsed());
        found.estimate.get_or_insert(Estimate::exact(found.keys.len()));
        (unpack(found), sampler)
    })
}

pub(crate) fn job(
    context: &mut QueryContext,
    &ContactQuery { margin, output }: &ContactQuery,
    sampler: &Sampler,
) -> Result<Job> {
    support::check(&[Aspect::Sampling], &context.bodies, &output)?;
    context.bodies.check_aabbs_fit("features to sample")?;
    context.bodies.list_neighbours();
    let traversals = context.traversals(PROXIMITY, margin)?;
    if traversals.is_empty() {
        return Ok(Job::empty());
    }
    let (bodies, mut sampling) = (&context.bodies, sampler.sampling());
    sampling.follow(&renumbered(bodies, &sampler.active)?, &bodies.layout().tables)?;
    let lattice = Lattice::fit(bodies.vertices(), margin);
    // An exact frame's contacts become the active pairs, whose order steers the next.
    let mut job =
        context.job(Work::Sampled(traversals, sampling), margin, Output { ordered: true, ..output })?;
    // The same samples on every device need the same BVHs, whatever their history.
    job.settings.updates = UpdateSettings { policy: UpdatePolicy::Rebuild, skin: 0.0 };
    Ok(job.with_bounding(Bounding::Lattice(lattice)))
}

/// The active pairs that the bodies still have and let meet, under their present numbers.
fn renumbered(bodies: &BodyStore, active: &Active) -> Result<Arc<Vec<PairSample>>> {
    let tables = &bodies.layout().tables;
    if active.tables == tables.made {
        return Ok(Arc::clone(&active.pair_samples));
    }
    let renumber = |pair_sample: &PairSample| {
        let ([a_kind, b_kind], key) = (pair_sample.key.kind().features(), pair_sample.key);
        let (a_body, a) = bodies.numbering().find(&active.numbering, a_kind, key.a())?;
        let (b_body, b) = bodies.numbering().find(&active.numbering, b_kind, key.b())?;
        let key = ContactKey::of(key.kind(), a, b);
        let are_fixed = bodies.states()[a_body].filter.fixed && bodies.states()[b_body].filter.fixed;
        (!are_fixed && tables.are_enabled(key) && tables.allows(key))
            .then_some(PairSample { key, ..*pair_sample })
    };
    let mut pair_samples = Vec::new();
    memory::reserve(&mut pair_samples, active.pair_samples.len())?;
    pair_samples.extend(active.pair_samples.iter().filter_map(renumber));
    Ok(Arc::new(pair_samples))
}
