//! Sampled queries.

use std::sync::Arc;
use std::time::Instant;

use super::Scene;
use super::arrangement::PROXIMITY;
use crate::geometry::lattice::Lattice;
use crate::job::sampling::Trial;
use crate::job::{Found, Job, Output, Shape};
use crate::query::{Active, Detail};
use crate::{ContactKey, ContactQuery, Contacts, Error, Estimate, Pending, Result, Sampler, memory};

impl Scene {
    /// Finds as many contacts as the sampler's budget of pair tests allows, and all of them if the
    /// exact answer fits in it. Each is real, and [`Contacts::estimate`] says how many there are in all.
    /// They are always ordered.
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts), and with a periodic box, solid boxes, merging, bounds or a region. The sampler is
    /// then left as it was.
    pub fn sample(&mut self, query: &ContactQuery, sampler: &mut Sampler) -> Result<Contacts> {
        let start = Instant::now();
        let job = self.sampled_job(query, sampler);
        let finish = self.sample_finisher(query, start);
        Ok(finish(self.runner.run(job)?, sampler))
    }

    /// Starts [`sample`](Self::sample) without waiting for it. The result holds the sampler for the next frame.
    pub fn start_sample(&mut self, query: &ContactQuery, sampler: &Sampler) -> Pending<(Contacts, Sampler)> {
        let start = Instant::now();
        let job = self.sampled_job(query, sampler);
        let (finish, mut sampler) = (self.sample_finisher(query, start), sampler.clone());
        self.runner.start(job).map(move |found| (finish(found, &mut sampler), sampler))
    }

    pub(crate) fn sampled_job(&mut self, query: &ContactQuery, sampler: &Sampler) -> Result<Job> {
        if self.wrapping.is_some() {
            return Err(Error::Unsupported { what: "sampling in a periodic box" });
        }
        if query.output.merged {
            return Err(Error::Unsupported { what: "merging sampled contacts" });
        }
        if query.output.bounds_only || query.output.region.is_some() {
            return Err(Error::Unsupported { what: "sampling bounds or a region" });
        }
        if !self.solids.is_empty() {
            return Err(Error::Unsupported { what: "sampling a scene with solid boxes" });
        }
        self.runner.check_fits(Shape::Boxes, "features to sample", self.numbering.counts().iter().sum())?;
        self.is_arranged &= std::mem::replace(&mut self.is_sampled, true);
        // An exact frame's contacts become the active pairs, whose order steers the next.
        let mut job = self.job(PROXIMITY, query.margin, Output { ordered: true, ..query.output })?;
        if job.walks.is_empty() {
            return Ok(job);
        }
        job.use_lattice(Lattice::fit(&job.input.vertices, job.margin));
        let mut sampling = sampler.sampling();
        sampling.follow(&self.renumbered(&sampler.active)?, &job.input.tables)?;
        Ok(Job { sampling: Some(sampling), ..job })
    }

    /// The active pairs that this scene still has and lets meet, under their present numbers.
    fn renumbered(&self, active: &Active) -> Result<Arc<Vec<Trial>>> {
        let tables = &self.arrangement.tables;
        if active.tables == tables.made {
            return Ok(Arc::clone(&active.trials));
        }
        let renumber = |trial: &Trial| {
            let ([a_kind, b_kind], key) = (trial.key.kind().features(), trial.key);
            let (a_body, a) = self.numbering.find(&active.numbering, a_kind, key.a())?;
            let (b_body, b) = self.numbering.find(&active.numbering, b_kind, key.b())?;
            let key = ContactKey::new(key.kind(), a, b);
            let are_fixed = self.states[a_body].filter.fixed && self.states[b_body].filter.fixed;
            (!are_fixed && tables.allows(key)).then_some(Trial { key, ..*trial })
        };
        let mut trials = Vec::new();
        memory::reserve(&mut trials, active.trials.len())?;
        trials.extend(active.trials.iter().filter_map(renumber));
        Ok(Arc::new(trials))
    }

    fn sample_finisher(
        &self,
        query: &ContactQuery,
        start: Instant,
    ) -> impl FnOnce(Found, &mut Sampler) -> Contacts + use<> {
        let unpack = self.unpacker(query.output, Detail::Geometry);
        let (numbering, tables) = (self.numbering.clone(), self.arrangement.tables.made);
        move |mut found, sampler| {
            let trials = Arc::new(found.sampled.take().unwrap_or_default().trials);
            sampler.finish_frame(Active { trials, numbering, tables }, &found, start.elapsed());
            found.estimate.get_or_insert(Estimate::exact(found.keys.len()));
            unpack(found)
        }
    }
}
