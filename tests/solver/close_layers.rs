//! Layers that bend together, far closer than their triangles are wide.

use fastrand::Rng;
use tangency::glam::{DVec3, Vec3};
use tangency::{Contact, SweepQuery};

use crate::oracle::{on_segment, on_triangle, wide};
use crate::shapes::Shape;
use crate::support::engines;

/// The start and the end of two sheets whose vertices rise and fall alike, and of which the upper one also slides.
fn layers(gap: f32, shift: f32, slide: Vec3) -> [Shape; 2] {
    let (sheet, mut random) = (Shape::sheet(10).map(|at| at * 3.0 + shift), Rng::with_seed(1));
    let bent = sheet.map(|at| at + Vec3::Z * (random.f32() * 0.2 - 0.1));
    [(sheet, Vec3::ZERO), (bent, slide)]
        .map(|(lower, slide)| lower.clone().and(&lower.map(|at| at + Vec3::Z * gap + slide)))
}

fn distance_at(frames: &[Shape; 2], pair: &Contact, time: f64) -> f64 {
    let at = |vertex: u32| {
        wide(frames[0].vertices[vertex as usize]).lerp(wide(frames[1].vertices[vertex as usize]), time)
    };
    match (pair.a().vertices(), pair.b().vertices()) {
        (&[vertex], &[a, b, c]) => on_triangle(at(vertex), [a, b, c].map(at)).distance(at(vertex)),
        (a, b) => {
            // The distance to a segment is convex along another.
            let from = |along: f64| -> DVec3 { at(a[0]).lerp(at(a[1]), along) };
            let distance = |along: f64| on_segment(from(along), [at(b[0]), at(b[1])]).distance(from(along));
            let narrow = |[low, high]: [f64; 2], _| {
                let [left, right] = [(2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0];
                if distance(left) < distance(right) { [low, right] } else { [left, high] }
            };
            distance((0..70).fold([0.0, 1.0], narrow)[0])
        }
    }
}

#[test]
fn they_are_followed_to_the_end_and_no_time_is_late() {
    let query = SweepQuery::new().margin(0.001).geometry(false);
    for (gap, shift, slide) in [
        (1e-4, 0.0, Vec3::ZERO),
        (1e-5, 0.0, Vec3::ZERO),
        (1e-4, 100.0, Vec3::ZERO),
        (1e-4, 0.0, Vec3::new(4e-4, 1e-4, 0.0)),
    ] {
        let frames = layers(gap, shift, slide);
        for engine in engines() {
            let mut scene = engine.scene();
            let body = scene.add(frames[0].mesh()).unwrap();
            scene.set_motion(body, &frames[0].vertices, &frames[1].vertices).unwrap();
            let (pairs, step) = (scene.sweep(&query).unwrap(), scene.safe_step(&query).unwrap().fraction());
            assert!(
                pairs.impacts().unwrap().iter().all(|impact| !impact.is_cut_short()),
                "{engine:?}: {gap} at {shift}"
            );
            assert_eq!(step == 1.0, shift == 0.0 && slide == Vec3::ZERO);
            assert!((step - pairs.safe_step().unwrap().fraction()).abs() <= 1e-6);
            // Far from the origin a pair is kept apart by more than its gap, and so may close only a little.
            let share = if shift > 0.0 { 1.0 - 1.0 / 1024.0 } else { 0.1 };
            for pair in pairs.iter().step_by(5) {
                let (safe, start) =
                    (f64::from(pair.impact().unwrap().safe_step()), distance_at(&frames, &pair, 0.0));
                let mut distances =
                    (0..=16).map(|at| distance_at(&frames, &pair, safe * f64::from(at) / 16.0));
                assert!(
                    distances.clone().all(|distance| distance >= share * start * (1.0 - 1e-6)),
                    "{pair:?}"
                );
                assert!(safe == 1.0 || distances.next_back().unwrap() < 1.2 * share * start, "{pair:?}");
            }
        }
    }
}
