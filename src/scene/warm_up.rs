//! Compiles a query's GPU kernels ahead of time, by running it on a miniature of the scene.

use std::collections::HashMap;

use super::Scene;
use crate::bodies::{Body, Boxes, Mesh, OrientedBox, Particles, PeriodicBox, Pose, Strands};
use crate::query::contacts::ContactQuery;
use crate::query::sampling::{Sampler, SamplingMethod};
use crate::types::{BodyKind, MAX_COORDINATE, Result};

/// All in one place, so that every stage has pairs to work on, and enough for a BVH of several leaves.
const VERTICES: [[f32; 3]; 60] = [[0.0; 3]; 60];
/// The first is too small for a miniature, and the second holds all its pairs. Each takes its own kernels.
const BUDGETS: [u64; 2] = [10, 1 << 20];

impl Scene {
    /// Compiles the GPU kernels that `query` needs for this scene, so that its first frame is not slowed by that.
    /// On the CPU it does nothing.
    ///
    /// `query` is called on a small scene with the same settings and kinds of body, and its result is dropped, errors too.
    /// It should only run the query: this scene's ids and positions do not fit there. This scene is not changed.
    ///
    /// # Errors
    /// If the small scene cannot be made.
    #[doc(alias("precompile", "prewarm"))]
    pub fn warm_up<T>(&self, mut query: impl FnMut(&mut Scene) -> T) -> Result<()> {
        if self.context.runner.device().is_none() {
            return Ok(());
        }
        let mut miniature = self.miniature()?;
        query(&mut miniature);
        // A second frame updates the BVHs that the first has built.
        let moved = miniature.bodies().next().map(|body| body.id());
        moved.map_or(Ok(()), |body| miniature.set_pose(body, Pose::default()))?;
        query(&mut miniature);
        if miniature.context.settings.updates.caches_pairs() {
            // One frame fills the pair cache, and in the next a vertex is fast.
            miniature.set_skin(1.0)?;
            query(&mut miniature);
            let body = miniature.bodies().find(|body| body.kind() != BodyKind::Boxes).map(|body| body.id());
            let mut vertices = VERTICES;
            vertices[0][0] = 1.0;
            body.map_or(Ok(()), |body| miniature.set_positions(body, &vertices))?;
            query(&mut miniature);
        }
        Ok(())
    }

    /// As [`warm_up`](Self::warm_up), for [`sample`](Self::sample) with any budget and either method.
    ///
    /// # Errors
    /// As there.
    pub fn warm_up_sampling(&self, query: &ContactQuery) -> Result<()> {
        self.warm_up(|scene| {
            for method in [SamplingMethod::Blocks, SamplingMethod::Pairs] {
                for budget in BUDGETS {
                    drop(scene.sample(query, &mut Sampler::new(budget).method(method)));
                }
            }
        })
    }

    /// Has at most two bodies of each kind and filter, which gives the pairs within a body and between bodies.
    fn miniature(&self) -> Result<Self> {
        let mut miniature = Self::new(self.context.runner.sibling());
        miniature.context.settings.updates = self.context.settings.updates;
        // Every cell takes the same kernels. This one is too large for the miniature to meet its images.
        let cell = PeriodicBox::new([-MAX_COORDINATE; 3], [MAX_COORDINATE; 3]);
        miniature.set_periodic_box(self.context.bodies.is_periodic().then_some(cell))?;
        let indices: Vec<_> = (0..VERTICES.len() as u32).collect();
        let boxes = [OrientedBox::new([0.0; 3], [1.0; 3]); 4];
        let (mut counts, mut first_world) = (HashMap::new(), None);
        for body in self.bodies() {
            // Two worlds take the same kernels as a thousand.
            let world = body.filter().world;
            let filter = body.filter().world(u32::from(*first_world.get_or_insert(world) != world));
            let count = counts.entry((body.kind(), filter)).or_insert(0);
            *count += 1;
            if *count <= 2 {
                let stand_in: Body<'_> = match body.kind() {
                    BodyKind::Particles => Particles::new(&VERTICES).into(),
                    BodyKind::Strands => Strands::new(&VERTICES, indices.as_chunks().0).into(),
                    BodyKind::Mesh => Mesh::new(&VERTICES, indices.as_chunks().0).into(),
                    BodyKind::Boxes => Boxes::new(&boxes).into(),
                };
                miniature.add(stand_in.filter(filter))?;
            }
        }
        Ok(miniature)
    }
}
