//! Features that start in a solid mesh, wholly or in part. Its surface must not hold them back on their way out.

use std::collections::HashSet;

use super::Hit;
use crate::bodies::sets::CROSSINGS;
use crate::job::{Job, Output};
use crate::query::context::QueryContext;
use crate::query::solids::Solids;
use crate::runner::Launch;
use crate::types::{ContactKey, FeatureKind, Result, Stats};

/// A feature, and a solid mesh by its number.
type Tangle = (FeatureKind, u32, u32);

pub(super) struct Tangles {
    solids: Solids,
    /// Taken once a solid mesh is hit. Until then nothing is searched.
    crossings: Option<Job>,
    /// The vertices inside, and the edges and faces that cross.
    tangled: HashSet<Tangle>,
}

impl Tangles {
    /// `None` if the scene has no solid mesh.
    pub fn new(context: &mut QueryContext, launch: Launch) -> Result<Option<Self>> {
        let Some(solids) = Solids::new(context, launch)? else {
            return Ok(None);
        };
        let crossings = context.discrete_job(
            CROSSINGS,
            0.0,
            Output { geometry: false, ordered: false, ..Output::default() },
        )?;
        Ok(Some(Self { solids, crossings: Some(crossings), tangled: HashSet::new() }))
    }

    /// Drops the hits between a solid mesh and a feature that is tangled with it.
    pub async fn release(&mut self, hits: &mut Vec<Hit>) -> Result<()> {
        let is_needed =
            self.crossings.is_some() && hits.iter().any(|&(key, _)| self.sides(key).next().is_some());
        if let Some(job) = self.crossings.take_if(|_| is_needed) {
            let crossings = self.solids.run_on_scene(job).await?;
            self.tangled = crossings.keys.iter().flat_map(|&key| self.sides(key)).collect();
            let inside = self.solids.vertices_inside().await?;
            self.tangled.extend(
                inside.iter().map(|inclusion| (FeatureKind::Vertex, inclusion.point, inclusion.solid)),
            );
        }
        let is_tangled = |(kind, id, solid): Tangle| {
            let mut vertices = self
                .solids
                .numbering()
                .vertices(kind, id)
                .map(|vertex| (FeatureKind::Vertex, vertex as u32, solid));
            self.tangled.contains(&(kind, id, solid)) || vertices.any(|vertex| self.tangled.contains(&vertex))
        };
        hits.retain(|&(key, _)| self.tangled.is_empty() || !self.sides(key).any(is_tangled));
        Ok(())
    }

    /// Each feature of a pair, with the other's body if that is another one and is solid.
    fn sides(&self, key: ContactKey) -> impl Iterator<Item = Tangle> + use<> {
        let ([a_kind, b_kind], (a, b)) = (key.kind().features(), (key.a(), key.b()));
        let [of_a, of_b] = [self.solids.solid_of(a_kind, a), self.solids.solid_of(b_kind, b)];
        let sides = [of_b.map(|solid| (a_kind, a, solid)), of_a.map(|solid| (b_kind, b, solid))];
        sides.into_iter().flatten().filter(move |_| of_a != of_b)
    }

    pub fn finish(self, stats: &mut Stats) {
        self.solids.finish(stats);
    }
}
