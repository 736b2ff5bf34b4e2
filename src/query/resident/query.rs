//! The queries of pairs that can stay on the GPU, and the job of each.

use crate::bodies::BodyStore;
use crate::bodies::sets::CROSSINGS;
use crate::geometry::lattice::Lattice;
use crate::gpu::resident::Results;
use crate::gpu::resident::sampling::ResidentSampler;
use crate::job::ccd::{Purpose, Sweep};
use crate::job::{Bounding, Found, Job, Output, UpdatePolicy, UpdateSettings};
use crate::query::ccd::{self, SweepQuery, fallback};
use crate::query::contacts::{self, ContactQuery, CrossingQuery, Detail};
use crate::query::context::QueryContext;
use crate::query::support::{self, Aspect};
use crate::runner::{HostStep, no_host_step};
use crate::types::{Result, Revision};

pub(crate) enum PairQuery {
    Contacts(ContactQuery),
    Crossings(CrossingQuery),
    /// Also speculative contacts and limits, by its purpose.
    Sweep(SweepQuery),
    Sample {
        query: ContactQuery,
        budget: u64,
        seed: [u32; 2],
    },
}

impl PairQuery {
    pub fn contacts(query: &ContactQuery) -> Self {
        let output = Output { geometry: query.output.geometry && !query.output.bounds_only, ..query.output };
        Self::Contacts(ContactQuery { output, ..query.clone() })
    }

    pub fn sweep(query: &SweepQuery) -> Self {
        Self::Sweep(SweepQuery { sweep: Sweep { has_fallback: false, ..query.sweep }, ..query.clone() })
    }

    pub fn limit(query: &SweepQuery) -> Self {
        Self::sweep(&query.for_purpose(Purpose::Limit).geometry(false).ordered(false).shifts(false))
    }

    pub(super) fn output(&self) -> Output {
        match self {
            Self::Contacts(query)
            | Self::Sample { query, .. }
            | Self::Sweep(SweepQuery { contacts: query, .. }) => query.output,
            Self::Crossings(query) => query.output,
        }
    }

    pub(super) fn keep_in_order(&mut self) {
        match self {
            Self::Contacts(query)
            | Self::Sample { query, .. }
            | Self::Sweep(SweepQuery { contacts: query, .. }) => query.output.ordered = true,
            Self::Crossings(query) => query.output.ordered = true,
        }
    }

    pub(super) fn sweep_settings(&self) -> Option<Sweep> {
        if let Self::Sweep(query) = self { Some(query.sweep) } else { None }
    }

    pub(super) fn results(&self) -> Results {
        match *self {
            Self::Sweep(ref query) if query.sweep.purpose == Purpose::Limit => {
                Results::Limit(Default::default())
            }
            Self::Sweep(ref query) if query.sweep.has_impacts() => Results::Impacts,
            Self::Sample { budget, seed, .. } => Results::Sample(ResidentSampler::new(budget, seed)),
            _ => Results::Pairs,
        }
    }

    pub(super) fn detail(&self) -> Detail {
        match self {
            _ if !self.output().geometry => Detail::Nothing,
            Self::Crossings(_) => Detail::Crossing,
            _ => Detail::Geometry,
        }
    }

    /// For its pairs when they are read back.
    pub(super) fn host_step(&self) -> HostStep {
        match self.sweep_settings() {
            Some(Sweep { purpose: Purpose::Limit, .. }) => |_, found: &mut Found| found.sort(),
            Some(_) => fallback::settle,
            None => no_host_step,
        }
    }

    pub(super) fn check(&self, bodies: &BodyStore) -> Result<()> {
        let aspects: &[_] = match self {
            Self::Contacts(_) => &[Aspect::Resident, Aspect::Contacts],
            Self::Crossings(_) => &[Aspect::Resident, Aspect::Crossings, Aspect::ResidentCrossings],
            Self::Sweep(query) if query.sweep.purpose == Purpose::Limit => {
                &[Aspect::Resident, Aspect::Limit, Aspect::ResidentSweep, Aspect::ResidentLimit]
            }
            Self::Sweep(_) => &[Aspect::Resident, Aspect::Sweep, Aspect::ResidentSweep],
            Self::Sample { .. } => &[Aspect::Resident, Aspect::Sampling, Aspect::ResidentSampling],
        };
        support::check(aspects, bodies, &self.output())
    }

    pub(super) fn job(&self, context: &mut QueryContext) -> Result<Job> {
        self.check(&context.bodies)?;
        let mut job = match self {
            Self::Contacts(query) => return contacts::job(context, query),
            Self::Crossings(query) => context.discrete_job(CROSSINGS, 0.0, query.output)?,
            Self::Sweep(query) => ccd::job(context, query)?,
            Self::Sample { query, .. } => {
                context.bodies.check_aabbs_fit("features to sample")?;
                let mut job = contacts::job(context, query)?;
                // The device fits the lattice anew, which changes every AABB.
                job.sets.iter_mut().for_each(|set| set.moved = Revision::next());
                // The same samples on every device need the same BVHs, whatever their history.
                job.settings.updates =
                    UpdateSettings { policy: UpdatePolicy::Rebuild, ..UpdateSettings::default() };
                job.with_bounding(Bounding::Lattice(Lattice::default()))
            }
        };
        // Their lists need a skin that the host has chosen.
        job.settings.updates.skips_pair_cache = true;
        Ok(job)
    }
}
