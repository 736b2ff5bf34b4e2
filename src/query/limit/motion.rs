//! Each vertex's fraction of its motion, and where that takes it.

use std::sync::Arc;

use glam::{DVec3, Vec4};

use crate::bodies::BodyStore;
use crate::geometry::ccd::advancement::PairMotion;
use crate::geometry::ccd::exact::time_of_impact;
use crate::geometry::distance::sphere::Sphere;
use crate::job::ccd::IS_FIXED;
use crate::job::limit::SHARE_BITS;
use crate::job::{Job, Placement};
use crate::types::{ContactKey, Result, memory};

pub(super) struct Motion {
    starts: Arc<Vec<Sphere>>,
    /// Those of the whole motion.
    targets: Arc<Vec<Sphere>>,
    pub fractions: Vec<f32>,
    /// Rounded as the caller gets them, so that it is those that are swept.
    pub ends: Arc<Vec<Sphere>>,
}

impl Motion {
    pub fn new(bodies: &mut BodyStore) -> Result<Self> {
        let (ends, mut fractions) = (bodies.swept_ends()?, Vec::new());
        memory::extend(&mut fractions, std::iter::repeat_n(1.0, ends.len()))?;
        Ok(Self { starts: bodies.shared_vertices(), targets: Arc::clone(&ends), fractions, ends })
    }

    /// Those of a pair's vertices that can yet be slowed. Some come twice.
    pub fn moving_vertices(&self, job: &Job, key: ContactKey) -> impl Iterator<Item = usize> {
        let vertices =
            job.input.tables.corners(key.kind(), key.a(), key.b()).into_iter().map(|vertex| vertex as usize);
        vertices.filter(|&vertex| {
            let (start, end) = (self.starts[vertex], self.ends[vertex]);
            end[3] as u32 & IS_FIXED == 0 && start[..3] != end[..3]
        })
    }

    pub fn set_fraction(&mut self, vertex: usize, fraction: f32) -> Result<()> {
        let (start, target) = (Vec4::from(self.starts[vertex]), Vec4::from(self.targets[vertex]));
        memory::unshare(&mut self.ends)?[vertex] =
            (start + (target - start) * fraction).with_w(target.w).into();
        self.fractions[vertex] = fraction;
        Ok(())
    }

    /// Gives every vertex its whole motion back. Those that were frozen get a count of zero.
    pub fn thaw(&mut self) -> Result<Vec<Option<u8>>> {
        let mut counts = Vec::new();
        memory::extend(&mut counts, self.fractions.iter().map(|&fraction| (fraction == 0.0).then_some(0)))?;
        self.fractions.fill(1.0);
        self.ends = Arc::clone(&self.targets);
        Ok(counts)
    }

    pub fn whole_move(&self, vertex: usize) -> DVec3 {
        (Vec4::from(self.targets[vertex]).as_dvec4() - Vec4::from(self.starts[vertex]).as_dvec4()).truncate()
    }

    /// Whether a sweep of its present motion would stop a pair.
    pub fn is_hit(&self, job: &Job, key: ContactKey) -> bool {
        let resting_fraction = job.sweep().expect("the job is a sweep").resting_fraction;
        let impact = time_of_impact(
            key.kind(),
            &self.path(job, key),
            job.exact().is_contact(key),
            resting_fraction,
            1.0,
        );
        impact.is_some_and(|impact| impact.safe_step < 1.0)
    }

    /// The share of its present motion for which a pair's cores keep a `share` of their distance, whatever the radii and the margin.
    pub fn core_step(&self, job: &Job, key: ContactKey, share: f32) -> f32 {
        time_of_impact(key.kind(), &self.path(job, key), true, share, 1.0)
            .map_or(1.0, |impact| impact.safe_step)
    }

    /// Nearly the largest share of their distance that a pair's cores keep through its present motion. `None` if they meet.
    pub fn kept_share(&self, job: &Job, key: ContactKey) -> Option<f32> {
        let keeps = |share| self.core_step(job, key, share) == 1.0;
        let refine =
            |share: f32, bit| Some(share + 0.5f32.powi(bit)).filter(|&more| keeps(more)).unwrap_or(share);
        keeps(0.0).then(|| (1..=SHARE_BITS).fold(0.0, refine))
    }

    fn path(&self, job: &Job, key: ContactKey) -> PairMotion<f64> {
        let [from, to] = [&self.starts, &self.ends]
            .map(|vertices| job.input.pair(vertices, &Placement { key, translation: None }));
        PairMotion::new(&from, &to, job.margin.into())
    }
}
