//! Contacts and crossings at the present positions.

mod by_vertex;
mod contact;
mod exclude;
mod history;
mod merge;
mod options;
mod result;
pub(crate) mod sliding;

use std::time::Instant;

pub use by_vertex::VertexContacts;
pub use contact::{Contact, ContactId};
pub(crate) use exclude::exclude;
pub use options::{ContactQuery, CrossingQuery, PairQuery};
pub(crate) use result::Detail;
pub use result::{ContactIter, Contacts};

use super::context::QueryContext;
use super::search_frames;
use super::solids::{self, Solids};
use super::support::{self, Aspect};
use crate::bodies::sets::{CROSSINGS, PROXIMITY};
use crate::bodies::validate;
use crate::job::{Bounding, Found, Job, Output};
use crate::runner::Launch;
use crate::types::{Pending, Result, Stage};

pub(crate) fn contacts(
    context: &mut QueryContext,
    launch: Launch,
    query: &ContactQuery,
) -> Pending<Contacts> {
    let job = job(context, query).and_then(|job| search_frames::choose(&context.bodies, job));
    let (&ContactQuery { margin, output }, solids) = (query, solids_for(context, launch, &job));
    let unpack = Contacts::unpacker(&context.bodies, output, Detail::Geometry);
    let is_complete = output.surface.is_none() && output.region.is_none() && !output.merged;
    let complete_at = is_complete.then(|| (margin, context.bodies.altered()));
    let found = context.runner.launch(launch, job, merge_if_asked);
    match solids.transpose() {
        None => found,
        Some(solids) => {
            Pending::start(async move { solids::contacts::add(solids?, found.await?, margin, output).await })
        }
    }
    .map(move |found| Contacts { complete_at, ..unpack(found) })
}

pub(crate) fn crossings(
    context: &mut QueryContext,
    launch: Launch,
    query: &CrossingQuery,
) -> Pending<Contacts> {
    let output = query.output;
    let job = support::check(&[Aspect::Crossings, Aspect::Solid], &context.bodies, &output)
        .and_then(|()| context.discrete_job(CROSSINGS, 0.0, output))
        .and_then(|job| search_frames::choose(&context.bodies, job));
    let solids = solids_for(context, launch, &job);
    let unpack = Contacts::unpacker(&context.bodies, output, Detail::Crossing);
    let found = context.runner.launch(launch, job, merge_if_asked);
    match solids.transpose().map(|solids| (solids, context.bodies.components())) {
        None => found,
        Some((solids, components)) => {
            Pending::start(
                async move { solids::crossings::add(solids?, found.await?, components?, output).await },
            )
        }
    }
    .map(unpack)
}

/// A fault in the job is left for that to report.
fn solids_for(context: &mut QueryContext, launch: Launch, job: &Result<Job>) -> Result<Option<Solids>> {
    if job.is_ok() { Solids::new(context, launch) } else { Ok(None) }
}

pub(crate) fn job(
    context: &mut QueryContext,
    &ContactQuery { margin, output }: &ContactQuery,
) -> Result<Job> {
    output.region.map_or(Ok(()), validate::region)?;
    support::check(&[Aspect::Contacts, Aspect::BoundsOnly, Aspect::Solid], &context.bodies, &output)?;
    if let Some(angle) = output.surface {
        validate::crease_angle(angle)?;
        context.bodies.list_incidence();
    }
    if !output.bounds_only {
        return context.discrete_job(PROXIMITY, margin, output);
    }
    context.bodies.check_aabbs_fit("features to bound")?;
    let job = context.discrete_job(PROXIMITY, margin, Output { geometry: false, ..output })?;
    Ok(job.with_bounding(Bounding::Boxed))
}

pub(super) fn merge_if_asked(job: &Job, found: &mut Found) -> Result<()> {
    if job.output.merged {
        job.cancellation.check()?;
        let start = Instant::now();
        merge::merge(&job.input, found)?;
        found.stats.add_time(Stage::Merge, start.elapsed());
    }
    Ok(())
}
