//! Features that start in a solid mesh, wholly or in part. Its surface must not hold them back on their way out.

use std::collections::{HashMap, HashSet};

use glam::DVec3;

use super::Hit;
use super::motion::Motion;
use crate::bodies::sets::CROSSINGS;
use crate::geometry::distance::barycentric::corner_weights;
use crate::job::{Job, Output};
use crate::query::context::QueryContext;
use crate::query::solids::Solids;
use crate::runner::Launch;
use crate::types::{ContactKey, FeatureKind, Result, Stats};

/// A vertex that leaves at an edge crosses several triangles. Their times differ by less than this.
const SAME_CROSSING: f32 = 1e-3;

/// A feature, and a solid mesh by its number.
type Tangle = (FeatureKind, u32, u32);

pub(super) struct Tangles {
    solids: Solids,
    /// Taken once a solid mesh is hit. Until then nothing is searched.
    crossings: Option<Job>,
    /// The edges and faces that cross.
    crossing: HashSet<Tangle>,
    /// The vertices inside, and whether each moves towards its way out.
    inside: HashMap<Tangle, bool>,
}

impl Tangles {
    /// `None` if the scene has no solid mesh.
    pub fn new(context: &mut QueryContext, launch: Launch) -> Result<Option<Self>> {
        let Some(solids) = Solids::new(context, launch)? else {
            return Ok(None);
        };
        let output = Output { geometry: false, ordered: false, ..Output::default() };
        let crossings = Some(context.discrete_job(CROSSINGS, 0.0, output)?);
        Ok(Some(Self { solids, crossings, crossing: HashSet::new(), inside: HashMap::new() }))
    }

    /// Drops the hits between a solid mesh and a feature that is tangled with it. A vertex may cross the mesh only once, on its way out.
    pub async fn release(&mut self, hits: &mut Vec<Hit>, job: &Job, motion: &Motion) -> Result<()> {
        let is_needed =
            self.crossings.is_some() && hits.iter().any(|hit| self.sides(hit.key).next().is_some());
        if let Some(crossings) = self.crossings.take_if(|_| is_needed) {
            self.search(crossings, motion).await?;
        }
        let vertex_inside = |key| self.sides(key).find(|side| self.inside.contains_key(side));
        let crossed_at = |hit: &Hit| if hit.is_stuck { 0.0 } else { hit.step };
        let mut first_crossings = HashMap::new();
        for hit in hits.iter_mut() {
            if let Some(vertex) = vertex_inside(hit.key) {
                hit.step = motion.core_step(job, hit.key, 0.0);
                let first = first_crossings.entry(vertex).or_insert(1.0);
                *first = crossed_at(hit).min(*first);
            }
        }
        let is_tangled = |tangle @ (kind, id, solid): Tangle| {
            let mut vertices = self.solids.numbering().vertices(kind, id);
            self.crossing.contains(&tangle)
                || vertices
                    .any(|vertex| self.inside.contains_key(&(FeatureKind::Vertex, vertex as u32, solid)))
        };
        hits.retain(|hit| match vertex_inside(hit.key) {
            Some(vertex) => {
                hit.step < 1.0
                    && !(self.inside[&vertex] && hit.step <= first_crossings[&vertex] + SAME_CROSSING)
            }
            None => !self.sides(hit.key).any(is_tangled),
        });
        Ok(())
    }

    async fn search(&mut self, crossings: Job, motion: &Motion) -> Result<()> {
        let crossings = self.solids.run_on_scene(crossings).await?;
        self.crossing = crossings.keys.iter().flat_map(|&key| self.sides(key)).collect();
        let inside = self.solids.vertices_inside().await?;
        for (inclusion, exit) in inside.iter().zip(self.solids.exits(&inside).await?) {
            let corners = self
                .solids
                .numbering()
                .vertices(FeatureKind::Face, exit.face)
                .zip(corner_weights(exit.barycentric));
            let of_mesh: DVec3 =
                corners.map(|(corner, weight)| motion.whole_move(corner) * f64::from(weight)).sum();
            let is_leaving = exit.outwards.dot(motion.whole_move(inclusion.point as usize) - of_mesh) > 0.0;
            self.inside.insert((FeatureKind::Vertex, inclusion.point, inclusion.solid), is_leaving);
        }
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
