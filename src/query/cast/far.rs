//! Brings casts and probes that are far from the scene near to it. From afar `f32` cannot tell its features apart, and a
//! traversal would visit them all.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::batch::is_plain;
use super::{Cast, Hits, Probe};
use crate::bodies::{BodyStore, COPY_BLOCK};
use crate::geometry::real::widen;
use crate::job::cast::{PackedHit, QueryShape};
use crate::job::hash::mix;
use crate::query::context::QueryContext;
use crate::types::{FeatureKind, Pending, Result, Revision, memory};

/// In diagonals of the scene: from where a cast is moved, and a probe.
const FAR_CAST: f64 = 256.0;
const FAR_PROBE: f64 = 1024.0;
/// Where a probe is moved to. What is nearest from there is nearest from a distance `D` too, but for
/// `(1 / NEAR_PROBE - 1 / D) / 8`. That is at most two ULP of `D`.
const NEAR_PROBE: f64 = 512.0;
/// A smaller scene is searched quickly from anywhere.
const MIN_VERTICES: usize = 64;
/// Vertices that give a lower bound on the diagonal.
const SAMPLES: usize = 8;

/// `query` is run on the casts, or on ones that start later.
pub(super) fn casts(
    context: &mut QueryContext,
    casts: &[Cast],
    query: impl FnOnce(&mut QueryContext, &[Cast]) -> Pending<Hits>,
) -> Pending<Hits> {
    let Some(scene) = Ball::of_far_scene(context, casts, Cast::origin, FAR_CAST) else {
        return query(context, casts);
    };
    let advanced = memory::collect(casts.par_iter().map(|cast| scene.advance(cast.query_shape())));
    run(context, advanced, Cast::from_query_shape, query, |&(advance, reach), hit| {
        hit.distance = ((advance + f64::from(hit.distance)) as f32).min(reach);
    })
}

/// The same for probes that want their nearest features.
pub(crate) fn probes(
    context: &mut QueryContext,
    probes: &[Probe],
    query: impl FnOnce(&mut QueryContext, &[Probe]) -> Pending<Hits>,
) -> Pending<Hits> {
    let given = |probe: &Probe| probe.query_shape(f32::INFINITY);
    let Some(scene) = Ball::of_far_scene(context, probes, |probe| given(probe).origin, FAR_PROBE) else {
        return query(context, probes);
    };
    let drawn_in = memory::collect(probes.par_iter().map(|probe| scene.draw_in(given(probe))));
    run(context, drawn_in, Probe::from_query_shape, query, |&(centre, radius), hit| {
        let offset = widen(centre) - widen(hit.point);
        (hit.distance, hit.normal) =
            ((offset.length() - f64::from(radius)) as f32, offset.normalize().as_vec3().into());
    })
}

/// Each query shape comes with what `restore` needs for its hits, if it has been moved.
fn run<Q: Send, M: Send + Sync + 'static>(
    context: &mut QueryContext,
    moved: Result<Vec<(QueryShape, Option<M>)>>,
    wrap: fn(QueryShape) -> Q,
    query: impl FnOnce(&mut QueryContext, &[Q]) -> Pending<Hits>,
    restore: fn(&M, &mut PackedHit),
) -> Pending<Hits> {
    let near =
        moved.and_then(|moved| Ok((memory::collect(moved.par_iter().map(|&(near, _)| wrap(near)))?, moved)));
    match near {
        Err(error) => Pending::ready(Err(error)),
        Ok((near, moved)) => query(context, &near).map(move |hits| {
            hits.amended(|hit| moved[hit.query as usize].1.iter().for_each(|moved| restore(moved, hit)))
        }),
    }
}

/// The centre and the diagonal of an AABB.
#[derive(Clone, Copy)]
pub(crate) struct Ball {
    centre: DVec3,
    diameter: f64,
}

impl Ball {
    fn around(spheres: impl ParallelIterator<Item = (Vec3, f32)>) -> Self {
        let aabbs =
            spheres.map(|(centre, radius)| [-radius, radius].map(|side| centre.as_dvec3() + f64::from(side)));
        let [lo, hi] = aabbs.reduce(|| [DVec3::MAX, DVec3::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        Self { centre: lo.midpoint(hi), diameter: lo.distance(hi) }
    }

    /// The scene's, unless no origin is so many diameters away. A few of its vertices mostly show that.
    fn of_far_scene<Q: Sync>(
        context: &mut QueryContext,
        queries: &[Q],
        origin: impl Fn(&Q) -> [f32; 3] + Sync,
        far: f64,
    ) -> Option<Self> {
        context.bodies.compact();
        if context.bodies.vertices().len() < MIN_VERTICES {
            return None;
        }
        let are_within = |centre: DVec3, distance: f64| {
            let is_within = |query: &Q| widen(origin(query)).distance_squared(centre) <= distance * distance;
            queries.par_chunks(COPY_BLOCK).all(|queries| queries.iter().all(is_within))
        };
        let [first, rest @ ..] = sample(&context.bodies);
        let least_diameter = rest.into_iter().map(|other| first.distance(other)).fold(0.0, f64::max);
        if are_within(first, (far - 1.0) * least_diameter) {
            return None;
        }
        let changed = context.bodies.moved().max(context.bodies.edited());
        let scene = match context.ball {
            Some((ball, made)) if made > changed => ball,
            _ => {
                let vertices = context.compacted().bodies.vertices().par_iter().with_min_len(COPY_BLOCK);
                let ball = Self::around(vertices.map(|&[x, y, z, radius]| (Vec3::new(x, y, z), radius)));
                context.ball.insert((ball, Revision::next())).0
            }
        };
        (scene.diameter > 0.0 && !are_within(scene.centre, far * scene.diameter)).then_some(scene)
    }

    /// Beyond the scene's coordinates, rounding a new start moves a line no further aside than rounding its direction does.
    fn is_far(&self, distance: f64, size: f64, far: f64) -> bool {
        distance > (far * size).max(self.centre.abs().max_element())
    }

    /// Starts a cast just short of the scene, or switches it off if it cannot get there. Gives how far it was moved, and its reach before.
    fn advance(&self, cast: QueryShape) -> (QueryShape, Option<(f64, f32)>) {
        let ([origin, other], direction) =
            ([cast.origin, cast.other].map(widen), widen(cast.direction()).normalize());
        let size = self.diameter + origin.distance(other) + f64::from(cast.radius);
        let advance = (self.centre - origin).dot(direction) - size;
        if !(is_plain(&cast, true) && self.is_far(advance, size, FAR_CAST)) {
            return (cast, None);
        }
        let left = f64::from(cast.reach) - advance;
        if left < 0.0 || (origin + direction * (advance + size)).distance(self.centre) > size {
            return (QueryShape { mask: 0, ..cast }, None);
        }
        let [origin, other] = [origin, other].map(|end| (end + direction * advance).as_vec3().into());
        (QueryShape { origin, other, reach: left as f32, ..cast }, Some((advance, cast.reach)))
    }

    /// Moves a point or a sphere that reaches all of the scene towards it. Gives its centre and radius before.
    fn draw_in(&self, probe: QueryShape) -> (QueryShape, Option<([f32; 3], f32)>) {
        let offset = widen(probe.origin) - self.centre;
        let reaches_all = f64::from(probe.reach) + f64::from(probe.radius) >= offset.length() + self.diameter;
        let is_ball = probe.kind == FeatureKind::Vertex as u32 && is_plain(&probe, false);
        if !(is_ball && reaches_all && self.is_far(offset.length(), self.diameter, FAR_PROBE)) {
            return (probe, None);
        }
        let origin = (self.centre + offset.normalize() * NEAR_PROBE * self.diameter).as_vec3().into();
        (
            QueryShape { origin, other: origin, radius: 0.0, reach: f32::INFINITY, ..probe },
            Some((probe.origin, probe.radius)),
        )
    }
}

/// Half are drawn by body, so that a fine mesh does not hide a coarse floor.
fn sample(bodies: &BodyStore) -> [DVec3; SAMPLES] {
    let (numbered, count) = (bodies.numbering().bodies(), bodies.vertices().len());
    std::array::from_fn(|draw| {
        let own = numbered[draw / 2 * numbered.len() / (SAMPLES / 2)].numbers(FeatureKind::Vertex);
        let among = if draw % 2 == 0 || own.is_empty() { 0..count } else { own };
        position(bodies, among.start + mix(draw as u32 + 1) as usize % among.len())
    })
}

/// Of a vertex whose body may not have been placed yet.
fn position(bodies: &BodyStore, vertex: usize) -> DVec3 {
    let place = bodies.numbering().owner(FeatureKind::Vertex, vertex as u32);
    let index = vertex - bodies.numbering().bodies()[place].numbers(FeatureKind::Vertex).start;
    let [placed @ .., _] = bodies.vertices()[vertex];
    let deferred = bodies.states()[place].posed.as_ref().filter(|posed| posed.is_deferred);
    widen(deferred.map_or(placed, |posed| posed.position(index, &posed.from)))
}
