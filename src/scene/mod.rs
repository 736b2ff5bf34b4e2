//! Bodies, and the checks on them.

mod body;
mod data;
mod numbering;
pub(crate) mod validate;

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use body::Radii;
pub use body::{Body, BodyId, Particles};
pub use data::BodyData;
pub(crate) use numbering::Numbering;

use crate::geometry::sphere::Sphere;
use crate::query::{Elements, Found, Job, Shape};
use crate::runner::Runner;
use crate::{ContactQuery, Contacts, Pending, Result, memory};

/// Bodies that can touch, and the memory that queries on them reuse.
///
/// Make one with [`Engine::scene`](crate::Engine::scene). A call that fails changes nothing.
pub struct Scene {
    runner: Runner,
    /// Shared with queries in flight, and copied if it is changed under one.
    spheres: Arc<Vec<Sphere>>,
    numbering: Numbering,
}

impl Scene {
    pub(crate) fn new(runner: Runner) -> Self {
        Self { runner, spheres: Arc::default(), numbering: Numbering::default() }
    }

    /// Copies a body into the scene.
    ///
    /// # Errors
    /// If a number is not finite or is out of range, a radius is negative, the radii do not match
    /// the centres in number, or the scene would be too large for the device.
    pub fn add<'a>(&mut self, body: impl Into<Body<'a>>) -> Result<BodyId> {
        let Body(Particles { centres, radii }) = body.into();
        let id = self.numbering.next_body();
        self.runner.check_fits(Shape::Spheres, self.spheres.len() + centres.len())?;
        validate::positions(id, centres)?;
        match radii {
            Radii::Shared(radius) => validate::radii(id, &[radius])?,
            Radii::Each(radii) => {
                validate::one_each(id, "radii", centres.len(), radii.len())?;
                validate::radii(id, radii)?;
            }
        }

        let spheres = memory::unshare(&mut self.spheres)?;
        memory::reserve(spheres, centres.len())?;
        let centres = centres.par_iter().with_min_len(COPY_BLOCK).enumerate();
        spheres.par_extend(centres.map(|(index, &[x, y, z])| match radii {
            Radii::Shared(radius) => [x, y, z, radius],
            Radii::Each(radii) => [x, y, z, radii[index]],
        }));
        self.numbering.push_body(spheres.len());
        Ok(id)
    }

    /// Moves a body's vertices.
    ///
    /// # Errors
    /// If the body is unknown, a coordinate is not finite or is out of range, or there is not one
    /// position for each vertex.
    pub fn set_positions(&mut self, body: BodyId, positions: &[[f32; 3]]) -> Result<()> {
        self.update(body, "positions", positions, validate::positions, |sphere, position| {
            sphere[..3].copy_from_slice(position);
        })
    }

    /// Resizes a body's particles.
    ///
    /// # Errors
    /// If the body is unknown, a radius is negative, not finite or out of range, or there is not
    /// one radius for each particle.
    pub fn set_radii(&mut self, body: BodyId, radii: &[f32]) -> Result<()> {
        self.update(body, "radii", radii, validate::radii, |sphere, radius| sphere[3] = *radius)
    }

    /// How many vertices all the bodies have together.
    pub fn vertex_count(&self) -> usize {
        self.spheres.len()
    }

    /// Finds every pair of features whose gap is at most the query's margin.
    ///
    /// # Errors
    /// If the margin is invalid, there are more contacts than the query's limit, or the device fails.
    pub fn contacts(&mut self, query: &ContactQuery) -> Result<Contacts> {
        let job = self.job(query);
        self.runner.run(job).map(self.unpacker(query))
    }

    /// Starts [`contacts`](Self::contacts) without waiting for it. The scene may be changed and
    /// queried again meanwhile.
    pub fn start_contacts(&mut self, query: &ContactQuery) -> Pending<Contacts> {
        let job = self.job(query);
        self.runner.start(job).map(self.unpacker(query))
    }

    /// Hands back a result, so that the next query can reuse its memory.
    pub fn recycle(&mut self, contacts: Contacts) {
        self.runner.recycle(contacts.found);
    }

    fn update<T: Sync>(
        &mut self,
        body: BodyId,
        quantity: &'static str,
        values: &[T],
        check: fn(BodyId, &[T]) -> Result<()>,
        assign: impl Fn(&mut Sphere, &T) + Sync,
    ) -> Result<()> {
        let vertices = self.numbering.vertices(body)?;
        validate::one_each(body, quantity, vertices.len(), values.len())?;
        check(body, values)?;
        memory::unshare(&mut self.spheres)?[vertices]
            .par_iter_mut()
            .zip(values)
            .with_min_len(COPY_BLOCK)
            .for_each(|(sphere, value)| assign(sphere, value));
        Ok(())
    }

    fn job(&self, query: &ContactQuery) -> Result<Job> {
        validate::margin(query.margin)?;
        Ok(Job {
            elements: Elements::Spheres(Arc::clone(&self.spheres)),
            sets: Job::consecutive_sets([self.spheres.len()]),
            margin: query.margin,
            geometry: query.geometry,
            output: query.output,
        })
    }

    fn unpacker(&self, query: &ContactQuery) -> impl FnOnce(Found) -> Contacts + use<> {
        let (numbering, has_geometry) = (self.numbering.clone(), query.geometry);
        move |found| Contacts { found, numbering, has_geometry }
    }
}

/// Fewer elements than this are not worth a second thread.
const COPY_BLOCK: usize = 1 << 15;

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("vertices", &self.vertex_count()).finish_non_exhaustive()
    }
}
