//! Initial overlap: features that start a sweep inside an OBB. The box's triangles would miss them, or have
//! them on the wrong side.

use std::collections::HashSet;

use super::options::SweepQuery;
use crate::bodies::Numbering;
use crate::bodies::boxes::FEATURES;
use crate::bodies::sets::OBBS;
use crate::job::{Found, Job, Output, check_limit};
use crate::query::context::QueryContext;
use crate::runner::Launch;
use crate::types::{
    BodyKind, ContactKey, ContactKind, FeatureKind, Impact, ImpactStatus, Pending, Result, STUCK, memory,
};

pub(super) struct InitialOverlap {
    contacts: Pending<Found>,
    output: Output,
    numbering: Numbering,
    has_impacts: bool,
}

impl InitialOverlap {
    /// `None` if no OBB can meet anything. A fault is left for the sweep itself to report.
    pub fn start(context: &mut QueryContext, launch: Launch, query: &SweepQuery) -> Option<Self> {
        if context.bodies.obbs().is_empty() {
            return None;
        }
        let output = query.contacts.output;
        let job = context
            .discrete_job(OBBS, 0.0, Output { ordered: false, ..output })
            .ok()
            .filter(|job| !job.is_empty())?;
        Some(Self {
            contacts: context.runner.launch(launch, Ok(job), keep_overlaps),
            output,
            numbering: context.bodies.numbering().clone(),
            has_impacts: query.sweep.has_impacts(),
        })
    }

    /// Puts each contact with an OBB whose cores meet in the place of its two features' other pairs.
    pub async fn add_to(self, mut found: Found) -> Result<Found> {
        let Self { contacts, output, numbering, has_impacts } = self;
        let inside = contacts.await?;
        found.stats.add(&inside.stats);

        if inside.keys.is_empty() {
            return Ok(found);
        }
        let overlaps: HashSet<_> = (0..inside.keys.len()).map(|place| inside.name(place)).collect();
        let is_replaced =
            |(key, shift)| as_obb(&numbering, key).is_some_and(|key| overlaps.contains(&(key, shift)));
        let mut replaced = Vec::new();
        memory::extend(&mut replaced, (0..found.keys.len()).map(|place| is_replaced(found.name(place))))?;
        found.retain(|place, _| !replaced[place]);
        let stuck = Impact::new(ImpactStatus::Touching, 0.0, 1.0, STUCK);
        memory::extend(
            &mut found.impacts,
            std::iter::repeat_n(stuck, inside.keys.len() * usize::from(has_impacts)),
        )?;
        memory::extend(&mut found.keys, inside.keys.into_iter())?;
        memory::extend(&mut found.geometry, inside.geometry.into_iter())?;
        if let Some(shifts) = inside.shifts {
            memory::extend(found.shifts.get_or_insert_default(), shifts.into_iter())?;
        }
        check_limit(found.keys.len() as u64, output.limit)?;
        if output.ordered {
            found.sort()?;
        }
        Ok(found)
    }
}

fn keep_overlaps(job: &Job, found: &mut Found) -> Result<()> {
    found.retain(|_, key| job.exact().cores_meet(key));
    Ok(())
}

/// The contact with an OBB that a pair with one of its triangles' features stands for.
fn as_obb(numbering: &Numbering, key: ContactKey) -> Option<ContactKey> {
    let obb = |kind: FeatureKind, number: u32| {
        let body = &numbering.bodies()[numbering.owner(kind, number)];
        let own = (number as usize - body.numbers(kind).start) / FEATURES[kind as usize];
        (body.topology.kind == BodyKind::Boxes).then(|| (body.numbers(FeatureKind::Box).start + own) as u32)
    };
    let [a_kind, b_kind] = key.kind().features();
    match (obb(a_kind, key.a()), obb(b_kind, key.b())?) {
        (Some(a), b) => Some(ContactKey::of(ContactKind::BoxBox, a, b)),
        (None, b) => {
            (a_kind == FeatureKind::Vertex).then(|| ContactKey::new(ContactKind::VertexBox, key.a(), b))
        }
    }
}
