//! The queries for pairs, and what they keep from frame to frame.

use std::sync::Mutex;

use pyo3::prelude::*;
use tangency::{SamplingMethod, TouchEstimateQuery};

use crate::arrays::copied;
use crate::contacts::Contacts;
use crate::error::Result;
use crate::options::QueryOptions;
use crate::runtime::lock;
use crate::scene::Scene;

#[pyclass(frozen, module = "tangency._core")]
pub struct Sampler(Mutex<tangency::Sampler>);

#[pymethods]
impl Sampler {
    #[new]
    fn new(budget: u64, seed: u64, by_pairs: bool) -> Self {
        let method = if by_pairs { SamplingMethod::Pairs } else { SamplingMethod::Blocks };
        Self(Mutex::new(tangency::Sampler::new(budget).seed(seed).method(method)))
    }
}

/// For each body, its number, its fractions and its positions.
type Limited<'py> = Vec<(usize, Bound<'py, PyAny>, Bound<'py, PyAny>)>;

impl Scene {
    fn find(
        &self,
        py: Python<'_>,
        query: impl FnOnce(&mut tangency::Scene) -> tangency::Result<tangency::Contacts> + Send,
    ) -> Result<Contacts> {
        let spare = lock(&self.spare).take();
        self.scene.work(py, |scene| {
            spare.into_iter().for_each(|spare| scene.recycle(spare));
            let found = query(scene)?;
            Ok(Contacts::recycled(found, &self.spare, scene.bodies().len() == 1))
        })
    }
}

#[pymethods]
impl Scene {
    fn contacts(&self, py: Python<'_>, options: QueryOptions) -> Result<Contacts> {
        self.find(py, |scene| scene.contacts(&options.contacts()))
    }

    fn crossings(&self, py: Python<'_>, options: QueryOptions) -> Result<Contacts> {
        self.find(py, |scene| scene.crossings(&options.crossings()))
    }

    fn sweep(&self, py: Python<'_>, options: QueryOptions) -> Result<Contacts> {
        self.find(py, |scene| scene.sweep(&options.sweep()))
    }

    fn speculative_contacts(&self, py: Python<'_>, options: QueryOptions) -> Result<Contacts> {
        self.find(py, |scene| scene.speculative_contacts(&options.speculative()))
    }

    fn sample(
        &self,
        py: Python<'_>,
        sampler: &Sampler,
        budget: u64,
        options: QueryOptions,
    ) -> Result<Contacts> {
        // Taken out meanwhile: a pool's thread must not wait for a lock.
        let mut own = std::mem::replace(&mut *lock(&sampler.0), tangency::Sampler::new(0));
        own.set_budget(budget);
        let found = self.find(py, |scene| scene.sample(&options.contacts(), &mut own));
        *lock(&sampler.0) = own;
        found
    }

    fn safe_step(&self, py: Python<'_>, options: QueryOptions) -> Result<(f32, Contacts)> {
        let step = self.scene.work(py, |scene| Ok(scene.safe_step(&options.sweep())?))?;
        Ok((step.fraction(), Contacts::new(step.pairs().clone())))
    }

    fn limit_motion<'py>(&self, py: Python<'py>, options: QueryOptions) -> Result<(Limited<'py>, Contacts)> {
        let (limited, bodies) = self.scene.work(py, |scene| {
            Ok((scene.limit_motion(&options.sweep())?, Vec::from_iter(scene.bodies().map(|body| body.id()))))
        })?;
        let of = |body: tangency::BodyId| {
            let fractions = copied(py, limited.fractions(body)?.as_chunks::<1>().0)?;
            Ok((body.index(), fractions, copied(py, limited.positions(body)?)?))
        };
        Ok((
            bodies.into_iter().map(of).collect::<Result<_>>()?,
            Contacts::new(limited.unsaved_pairs().clone()),
        ))
    }

    fn displacement_bounds<'py>(&self, py: Python<'py>, contacts: &Contacts) -> Result<Bound<'py, PyAny>> {
        let bounds = self.scene.work(py, |scene| Ok(scene.displacement_bounds(contacts.found())?))?;
        copied(py, bounds.as_chunks::<1>().0)
    }

    fn any_pair(
        &self,
        py: Python<'_>,
        crosses: bool,
        between: Option<[usize; 2]>,
        options: QueryOptions,
    ) -> Result<bool> {
        let between = between.map(|[a, b]| Result::Ok((self.id(a)?, self.id(b)?))).transpose()?;
        self.scene.work(py, |scene| {
            Ok(match (between, crosses) {
                (None, false) => scene.any_contact(&options.contacts()),
                (None, true) => scene.any_crossing(&options.crossings()),
                (Some((a, b)), false) => scene.any_contact_between(a, b, &options.contacts()),
                (Some((a, b)), true) => scene.any_crossing_between(a, b, &options.crossings()),
            }?)
        })
    }

    fn estimate_touch(
        &self,
        py: Python<'_>,
        between: [usize; 2],
        p_min: f32,
        k_min: u32,
        max_node_pairs: u64,
    ) -> Result<bool> {
        let (a, b) = (self.id(between[0])?, self.id(between[1])?);
        let query = TouchEstimateQuery::new().p_min(p_min).k_min(k_min).max_node_pairs(max_node_pairs);
        self.scene.work(py, |scene| Ok(scene.estimate_touch(a, b, &query)?.is_likely()))
    }
}
