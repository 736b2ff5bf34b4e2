//! Whether two backends' rays agree, but for grazes.
//!
//! A hit that only one has is a graze if, on that backend, a ray beside it by the tolerance misses the feature.

use tangency::glam::Vec3;
use tangency::{Cast, Hit, HitQuery, Hits, Scene};

use super::FEATURE_TOLERANCE;
use crate::failure::Failure;
use crate::input::Input;

const SHIFTS: usize = 8;

pub fn compare(
    inputs: &[Input],
    rays: &[Cast],
    is_all: bool,
    sides: [(&mut Scene, &Hits); 2],
) -> Result<(), Failure> {
    let results = [sides[0].1, sides[1].1];
    for ((scene, ours), theirs) in sides.into_iter().zip(results.into_iter().rev()) {
        let is_matched = |hit: &Hit| {
            let slant = Vec3::from(hit.normal()).dot(direction(&rays[hit.query()])).abs();
            let later = |other: &Hit| (other.distance() - hit.distance()) * slant;
            let slack = 2.0 * tolerance(inputs, hit);
            // An earlier first hit is for the other side to answer for.
            let is_before = |other: &Hit| {
                other.query() < hit.query() || is_all && other.query() == hit.query() && later(other) < -slack
            };
            first_after(theirs, is_before)
                .is_some_and(|other| other.query() == hit.query() && later(&other) <= slack)
        };
        let doubts: Vec<_> = ours.iter().filter(|hit| !is_matched(hit)).collect();
        let beside = doubts.iter().flat_map(|hit| shifted(inputs, &rays[hit.query()], hit));
        let again = scene.cast(&beside.collect::<Vec<_>>(), &HitQuery::all())?;
        let is_squarely_hit = |&(doubt, hit): &(usize, &Hit)| {
            (SHIFTS * doubt..SHIFTS * (doubt + 1))
                .all(|ray| again.of(ray).any(|other| other.feature() == hit.feature()))
        };
        if let Some((_, hit)) = doubts.iter().enumerate().find(is_squarely_hit) {
            let (ray, feature) = (hit.query(), hit.feature());
            return Err(Failure::check(format!(
                "the backends differ by more than a graze: only one has ray {ray} hit element {} of {} at {:?}",
                feature.index(),
                feature.body(),
                hit.distance()
            )));
        }
    }
    Ok(())
}

fn direction(ray: &Cast) -> Vec3 {
    Vec3::from(ray.direction()).as_dvec3().normalize().as_vec3()
}

/// The first hit that is not `is_before`, by bisection: hits are sorted by ray and then by distance.
fn first_after(hits: &Hits, is_before: impl Fn(&Hit) -> bool) -> Option<Hit> {
    let (mut low, mut high) = (0, hits.len());
    while low < high {
        let middle = low.midpoint(high);
        if is_before(&hits.get(middle)?) { low = middle + 1 } else { high = middle }
    }
    hits.get(low)
}

/// How far the feature reaches from the point that was hit.
fn extent(inputs: &[Input], hit: &Hit) -> f32 {
    let feature = hit.feature();
    let size = |&vertex: &u32| {
        let ([position, _], radius) = inputs[feature.body().index()].vertex(vertex);
        Vec3::from(position).distance(hit.point().into()) + radius
    };
    feature.vertices().iter().map(size).fold(0.0, f32::max)
}

fn tolerance(inputs: &[Input], hit: &Hit) -> f32 {
    FEATURE_TOLERANCE as f32 * (hit.distance() + extent(inputs, hit))
}

/// They cover only the stretch around the feature, or each would hit all that the ray does.
fn shifted(inputs: &[Input], ray: &Cast, hit: &Hit) -> [Cast; SHIFTS] {
    let (direction, tolerance) = (direction(ray), tolerance(inputs, hit));
    let lead = hit.distance().min(2.0 * (extent(inputs, hit) + tolerance));
    let start = Vec3::from(ray.origin()).as_dvec3() + direction.as_dvec3() * f64::from(hit.distance() - lead);
    let (origin, (across, other)) = (start.as_vec3(), direction.any_orthonormal_pair());
    // A smaller shift would be rounded away.
    let shift = 2.0 * tolerance.max(origin.abs().max_element() * f32::EPSILON);
    std::array::from_fn(|turn| {
        let (sine, cosine) = (turn as f32 * std::f32::consts::TAU / SHIFTS as f32).sin_cos();
        Cast::ray((origin + (across * cosine + other * sine) * shift).into(), ray.direction())
            .reach(2.0 * lead)
    })
}

#[cfg(test)]
mod tests {
    use tangency::{BodyData, Engine, Filter, Particles};

    use super::*;

    #[test]
    fn a_lost_hit_is_a_difference_unless_it_grazes() {
        let path = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample.csv"));
        let inputs = [Input::new(path, tangency::io::read_body(path).unwrap(), 0.0, Filter::new())];
        let [mut ours, mut theirs] = [(); 2].map(|()| Engine::cpu().scene());
        inputs[0].add_to(&mut ours).unwrap();
        let top = |vertex| {
            Some(inputs[0].vertex(vertex)).map(|([at, _], radius)| Vec3::from(at) + Vec3::Y * radius)
        };
        let top = (0..8).filter_map(top).max_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
        let mut agrees = |depth: f32| {
            let rays = [Cast::ray((top - Vec3::new(50.0, depth, 0.0)).into(), [1.0, 0.0, 0.0])];
            let [some, none] =
                [&mut ours, &mut theirs].map(|scene| scene.cast(&rays, &HitQuery::first()).unwrap());
            assert_eq!([some.len(), none.len()], [1, 0]);
            compare(&inputs, &rays, false, [(&mut ours, &some), (&mut theirs, &none)]).is_ok()
        };
        assert_eq!([agrees(1e-5), agrees(0.1)], [true, false]);
    }

    /// Holding each hit against every other, or casting along the whole ray for each doubt, would take hours.
    #[test]
    fn a_ray_of_very_many_hits_is_compared_in_near_linear_time() {
        let row = |count: u32| {
            let centres: Vec<_> = (1..=count).map(|x| [x as f32, 0.0, 0.0]).collect();
            let data = BodyData::new(Particles::new(&centres).radius(0.25)).unwrap();
            [Input::new("row".as_ref(), data, 0.0, Filter::new())]
        };
        let rays = [Cast::ray([0.0; 3], [1.0, 0.0, 0.0])];
        let agrees = |ours: u32, theirs: u32| {
            let [(mut our_scene, our_hits), (mut their_scene, their_hits)] = [ours, theirs].map(|count| {
                let mut scene = Engine::cpu().scene();
                row(count)[0].add_to(&mut scene).unwrap();
                let hits = scene.cast(&rays, &HitQuery::all()).unwrap();
                assert_eq!(hits.len(), count as usize);
                (scene, hits)
            });
            compare(&row(ours), &rays, true, [(&mut our_scene, &our_hits), (&mut their_scene, &their_hits)])
                .is_ok()
        };
        assert_eq!([agrees(300_000, 300_000), agrees(10_000, 1)], [true, false]);
    }
}
