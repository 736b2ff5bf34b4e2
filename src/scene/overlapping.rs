//! What starts a sweep within a solid box. The box's triangles would miss it, or have it on the wrong side.

use std::collections::HashSet;

use super::arrangement::SOLIDS;
use super::boxes::FEATURES;
use super::{Numbering, Scene};
use crate::job::sweep::Purpose;
use crate::job::{Found, Input, Job, Output, check_limit};
use crate::query::sweep::STUCK;
use crate::runner::Launch;
use crate::{
    BodyKind, ContactKey, ContactKind, FeatureKind, Impact, ImpactStatus, Pending, Result, SweepQuery, memory,
};

pub(super) struct Overlapping {
    contacts: Pending<Found>,
    /// For the referee.
    job: Job,
    numbering: Numbering,
    has_impacts: bool,
}

impl Scene {
    /// `None` if no box can meet anything as a solid. A fault is left for the sweep itself to report.
    pub(super) fn overlapping(&mut self, query: &SweepQuery, launch: Launch) -> Option<Overlapping> {
        if self.solids.is_empty() {
            return None;
        }
        let output = query.contacts.output;
        let job =
            self.job(SOLIDS, 0.0, Output { ordered: false, ..output }).ok().filter(|job| !job.is_empty())?;
        let Input { vertices, solids, tables, .. } = &job.input;
        let input = Input {
            vertices: vertices.clone(),
            solids: solids.clone(),
            tables: tables.clone(),
            ..Input::default()
        };
        Some(Overlapping {
            contacts: launch(&mut self.runner, Ok(job)),
            job: Job { input, output, ..Job::default() },
            numbering: self.numbering.clone(),
            has_impacts: query.sweep.purpose != Purpose::Speculation { ghosts: true },
        })
    }
}

impl Overlapping {
    /// Puts each solid contact whose cores meet in the place of its two features' other pairs.
    pub async fn take_in(self, mut found: Found) -> Result<Found> {
        let Self { contacts, job, numbering, has_impacts } = self;
        let mut solid = contacts.await?;
        found.stats.add(&solid.stats);
        solid.retain_from(0, |_, key| job.cores_meet(key).then_some(key));
        if solid.keys.is_empty() {
            return Ok(found);
        }
        let overlaps: HashSet<_> = solid.keys.iter().copied().collect();
        found.retain_from(0, |_, key| {
            as_solid(&numbering, key).is_none_or(|key| !overlaps.contains(&key)).then_some(key)
        });
        let stuck = Impact::new(ImpactStatus::Touching, 0.0, 1.0, STUCK);
        memory::extend(
            &mut found.impacts,
            std::iter::repeat_n(stuck, solid.keys.len() * usize::from(has_impacts)),
        )?;
        memory::extend(&mut found.keys, solid.keys.into_iter())?;
        memory::extend(&mut found.geometry, solid.geometry.into_iter())?;
        check_limit(found.keys.len() as u64, job.output.limit)?;
        if job.output.ordered {
            found.sort()?;
        }
        Ok(found)
    }
}

/// The contact with a solid that a pair with one of its triangles' features stands for.
fn as_solid(numbering: &Numbering, key: ContactKey) -> Option<ContactKey> {
    let solid = |kind: FeatureKind, number: u32| {
        let body = &numbering.bodies()[numbering.owner(kind, number)];
        let own = (number as usize - body.numbers(kind).start) / FEATURES[kind as usize];
        (body.topology.kind == BodyKind::Boxes).then(|| (body.numbers(FeatureKind::Box).start + own) as u32)
    };
    let [a_kind, b_kind] = key.kind().features();
    match (solid(a_kind, key.a()), solid(b_kind, key.b())?) {
        (Some(a), b) => Some(ContactKey::of(ContactKind::BoxBox, a, b)),
        (None, b) => {
            (a_kind == FeatureKind::Vertex).then(|| ContactKey::new(ContactKind::VertexBox, key.a(), b))
        }
    }
}
