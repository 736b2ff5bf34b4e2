//! The host's side of a frame that is sampled pair by pair.

mod active;
pub(super) mod estimate;

use std::sync::Arc;

use super::{Earlier, Sampler};
use crate::geometry::lattice::Lattice;
use crate::job::sampling::pairs::{PairSample, Parts, Sampling};
use crate::job::{Bounding, Job, Output, Traversal, UpdatePolicy, UpdateSettings, Work};
use crate::query::context::QueryContext;
use crate::types::{Result, memory};

pub(super) fn job(
    context: &mut QueryContext,
    traversals: Vec<Traversal>,
    (margin, output): (f32, Output),
    (sampler, parts): (&Sampler, Parts),
) -> Result<Job> {
    let (bodies, mut sampling) =
        (&context.bodies, Sampling::new(sampler.budget(), sampler.frame_seed(), parts));
    sampling.follow(&renumbered(context, &sampler.earlier)?, &bodies.layout().tables)?;
    let lattice = Lattice::fit(bodies.vertices(), margin);
    let mut job = context.job(Work::Sampled(traversals, sampling), margin, output)?;
    // The same samples on every device need the same BVHs, whatever their history.
    job.settings.updates =
        UpdateSettings { policy: UpdatePolicy::Rebuild, skin: 0.0, ..UpdateSettings::default() };
    Ok(job.with_bounding(Bounding::Lattice(lattice)))
}

/// The active pairs that the bodies still have and let meet, under their present numbers.
fn renumbered(QueryContext { bodies, .. }: &QueryContext, earlier: &Earlier) -> Result<Arc<Vec<PairSample>>> {
    if earlier.has_numbers_of(bodies) {
        return Ok(Arc::clone(&earlier.active));
    }
    let renumber =
        |sample: &PairSample| Some(PairSample { key: earlier.renumbered(bodies, sample.key)?, ..*sample });
    let mut pair_samples = Vec::new();
    memory::reserve(&mut pair_samples, earlier.active.len())?;
    pair_samples.extend(earlier.active.iter().filter_map(renumber));
    Ok(Arc::new(pair_samples))
}
