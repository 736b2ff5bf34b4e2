//! The BVHs of all a scene's sets.

use fearless_simd::Level;

use super::primitives::Primitives;
use super::shapes::{Aabbs, Spheres};
use super::wrap::Wrapped;
use super::{BuildScratch, Bvh};
use crate::job::sampling::blocks::BuiltBvh;
use crate::job::{BVH_SETS, Job, MAX_SETS, Shape};
use crate::types::{Result, Stage, Stats};

#[derive(Default)]
pub(crate) struct SceneBvhs {
    /// Each set has a BVH in one of the two.
    pub spheres: [Bvh<4>; MAX_SETS],
    pub aabbs: [[Bvh<6>; MAX_SETS]; BVH_SETS],
    scratch: BuildScratch,
    wrapped: Wrapped,
}

impl SceneBvhs {
    /// Brings up to date those that are needed.
    pub fn update(
        &mut self,
        level: Level,
        job: &Job,
        is_needed: impl Fn(usize) -> bool,
        stats: &mut Stats,
    ) -> Result<()> {
        let mut wrapped = std::mem::take(&mut self.wrapped);
        if job.input.periodic.is_some() {
            stats.timed(Stage::Keys, || wrapped.update(&job.input))?;
        } else {
            wrapped = Wrapped::default();
        }
        for (number, set) in job.sets.iter().enumerate() {
            if set.count == 0 {
                (self.spheres[number], self.aabbs[job.bounding().bvh_set()][number]) = Default::default();
            } else if is_needed(number) {
                self.prepare(level, job, number, Primitives::new(&job.input, set).wrapped(&wrapped), stats)?;
            }
        }
        self.wrapped = wrapped;
        Ok(())
    }

    pub fn built(&self, job: &Job, set: usize) -> BuiltBvh<'_> {
        let (spheres, aabbs) = (&self.spheres[set], &self.aabbs[job.bounding().bvh_set()][set]);
        match job.sets[set].shape() {
            Shape::Sphere => BuiltBvh { ids: &spheres.ids, nodes: &spheres.nodes },
            Shape::Aabb => BuiltBvh { ids: &aabbs.ids, nodes: &aabbs.nodes },
        }
    }

    /// Whether an update for the job would change none of those that it needs.
    pub fn are_current(&self, job: &Job) -> bool {
        let mut needed = job.sets.iter().enumerate().filter(|&(number, _)| job.needs_bvh(number));
        needed.all(|(number, set)| match set.shape() {
            Shape::Sphere => self.spheres[number].is_current(set, job.settings.updates),
            Shape::Aabb => self.aabbs[job.bounding().bvh_set()][number].is_current(set, job.settings.updates),
        })
    }

    /// Builds a BVH over the primitives that `ids` lists for each set. `whole` has been updated for the job.
    pub fn build_subsets(
        &mut self,
        level: Level,
        job: &Job,
        whole: &Self,
        ids: &[Vec<u32>; MAX_SETS],
        stats: &mut Stats,
    ) -> Result<()> {
        // The count is of the scene's own BVHs.
        let features_rebuilt = stats.features_rebuilt;
        for (number, ids) in ids.iter().enumerate().filter(|(_, ids)| !ids.is_empty()) {
            let primitives =
                Primitives::new(&job.input, &job.sets[number]).wrapped(&whole.wrapped).subset(ids);
            self.prepare(level, job, number, primitives, stats)?;
        }
        stats.features_rebuilt = features_rebuilt;
        Ok(())
    }

    fn prepare(
        &mut self,
        level: Level,
        job: &Job,
        number: usize,
        primitives: Primitives<'_>,
        stats: &mut Stats,
    ) -> Result<()> {
        job.cancellation.check()?;
        let (aabbs, scratch) = (&mut self.aabbs[job.bounding().bvh_set()], &mut self.scratch);
        match primitives.set.shape() {
            Shape::Sphere => self.spheres[number].prepare::<Spheres>(level, job, primitives, scratch, stats),
            Shape::Aabb => aabbs[number].prepare::<Aabbs>(level, job, primitives, scratch, stats),
        }
    }
}
