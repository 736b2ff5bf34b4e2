//! Search frames: coordinates in which a scene's AABBs are tighter. They follow bodies that move as a whole, and turn long
//! parallel features onto an axis. Only the BVHs are built in them, so results stay the same.

mod estimate;
mod fit;
mod frame;
mod span;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;

use crate::bodies::{BodyStore, COPY_BLOCK};
use crate::job::{Bounding, Job, Shape, Work};
use crate::types::{Result, Revision, memory};
use estimate::Sample;
use frame::Frame;
use span::Span;

/// A smaller scene is searched quickly however it lies.
const MIN_ELEMENTS: usize = 256;

/// Gives a job search frames, if they promise to save more than they cost.
pub(crate) fn choose(bodies: &BodyStore, job: Job) -> Result<Job> {
    if !can_be_framed(&job) {
        return Ok(job);
    }
    let whole = Span::whole(bodies);
    if whole.elements() < MIN_ELEMENTS {
        return Ok(job);
    }
    let spans = Span::each(bodies);
    if !spans.iter().chain([&whole]).any(|span| fit::may_gain(&job, span)) || !has_room(bodies, &job) {
        return Ok(job);
    }
    match Sample::new(&job, &spans).cheapest(fit::choices(&job, &spans)) {
        Some(frames) => in_frames(job, &spans, &frames),
        None => Ok(job),
    }
}

fn in_frames(mut job: Job, spans: &[Span], frames: &[Frame]) -> Result<Job> {
    // The pair cache would be filled by a search without them.
    job.settings.updates.skips_pair_cache |= frames.iter().any(Frame::is_turned);
    job.input.framed = Arc::new(framed_vertices(&job, spans, frames)?);
    let is_swept = job.sweep().is_some();
    Ok(job.with_bounding(Bounding::Framed { is_swept, chosen: Revision::next() }))
}

/// Only if its results depend on distances alone, and not on AABBs.
fn can_be_framed(job: &Job) -> bool {
    let is_by_distance = match &job.work {
        Work::Discrete(_) => !job.output.bounds_only,
        Work::Swept(_, sweep) => sweep.needs_contact(),
        Work::Sampled(..) | Work::SampledBlocks(..) | Work::Cast(_) | Work::Winding(_) => false,
    };
    is_by_distance && !job.is_empty() && job.input.periodic.is_none() && job.output.region.is_none()
}

fn has_room(bodies: &BodyStore, Job { input, .. }: &Job) -> bool {
    let rows = input.framed_at() as usize + input.vertices.len() + input.ends.len();
    bodies
        .limits
        .check(Shape::Sphere, "vertices", rows)
        .and_then(|()| bodies.check_aabbs_fit("features"))
        .is_ok()
}

fn framed_vertices(job: &Job, spans: &[Span], frames: &[Frame]) -> Result<Vec<[f32; 4]>> {
    let (input, mut framed) = (&job.input, Vec::new());
    memory::resize_for_overwrite(&mut framed, input.vertices.len() + input.ends.len())?;
    let (starts, ends) = framed.split_at_mut(input.vertices.len());
    for (span, frame) in spans.iter().zip(frames) {
        let longest_edge = if ends.is_empty() { 0.0 } else { span.longest_edge(job) };
        let place = |vertex| frame.place(job, vertex, longest_edge);
        let starts =
            starts[span.vertices.clone()].par_iter_mut().zip(span.vertices.clone()).with_min_len(COPY_BLOCK);
        match ends.get_mut(span.vertices.clone()) {
            Some(ends) => starts.zip(ends).for_each(|((start, vertex), end)| [*start, *end] = place(vertex)),
            None => starts.for_each(|(start, vertex)| [*start, _] = place(vertex)),
        }
    }
    Ok(framed)
}
