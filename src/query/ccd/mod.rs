//! Continuous collision detection (CCD): sweeps, safe steps and speculative contacts.

pub(super) mod fallback;
mod initial_overlap;
mod options;
mod rotational_ccd;
mod safe_step;
mod substep_groups;
mod swept_body;

pub use options::{SpeculativeQuery, SweepQuery};
pub(crate) use rotational_ccd::SubstepCache;
pub use safe_step::SafeStep;
pub(super) use swept_body::max_stray;

use super::contacts::{Contacts, Detail};
use super::context::QueryContext;
use super::search_frames;
use super::support::{self, Aspect};
use crate::bodies::sets::SWEEPS;
use crate::bodies::{BodyStore, Detection, Share, validate};
use crate::job::ccd::{Purpose, Sweep};
use crate::job::{Bounding, Job, Work};
use crate::runner::Launch;
use crate::types::{Pending, Result};
use initial_overlap::InitialOverlap;
use rotational_ccd::RotationalSweep;

/// If the context is a part of a scene with all its bodies, `whole` has that scene and the shares.
pub(crate) fn sweep(
    context: &mut QueryContext,
    whole: Option<(&BodyStore, &[Share])>,
    cache: &SubstepCache,
    launch: Launch,
    query: &SweepQuery,
) -> Pending<Contacts> {
    let overlap = InitialOverlap::start(context, launch, query);
    // A pair that is dropped afterwards must not have pruned the others.
    let is_whole = overlap.is_some() && query.sweep.purpose == Purpose::SafeStep;
    let query = &if is_whole { query.for_purpose(Purpose::Impacts) } else { query.clone() };
    let job = job(context, query).and_then(|job| search_frames::choose(&context.bodies, job));
    let rotational =
        job.as_ref().ok().and_then(|job| RotationalSweep::new(context, whole, cache, query, job));
    let mut found = context.runner.launch(launch, job, fallback::settle);
    if let Some(rotational) = rotational {
        found = Pending::start(async move { rotational.add_to(found.await?, launch).await });
    }
    if let Some(overlap) = overlap {
        found = Pending::start(async move { overlap.add_to(found.await?).await });
    }
    let unpack = Contacts::unpacker(&context.bodies, query.contacts.output, Detail::Geometry);
    let is_swept = query.sweep.describes_impacts();
    found.map(move |found| Contacts { is_swept, ..unpack(found) })
}

/// The linear sweep. It sees the pairs of rotating bodies only at the start.
pub(crate) fn job(
    context: &mut QueryContext,
    SweepQuery { contacts, sweep, max_turn }: &SweepQuery,
) -> Result<Job> {
    support::check(&[Aspect::Sweep, Aspect::RotatingSweep], &context.bodies, &contacts.output)?;
    validate::resting_fraction(sweep.resting_fraction)?;
    validate::max_turn(*max_turn)?;
    let ends = context.bodies.swept_ends()?;
    let has_modes = context.bodies.states().iter().any(|state| {
        state.rigid_motion.is_some() || !state.filter.fixed && state.filter.detection != Detection::Swept
    });
    let work = Work::Swept(context.traversals(SWEEPS, contacts.margin)?, Sweep { has_modes, ..*sweep });
    let mut job = context.job(work, contacts.margin, contacts.output)?.with_bounding(Bounding::Swept);
    job.input.ends = ends;
    Ok(job)
}
