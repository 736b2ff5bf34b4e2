//! Every frame that could be chosen, whether or not it would pay, must give the plain search's results bit for bit.

use glam::{DQuat, DVec3};

use super::*;
use crate::bodies::sets::CROSSINGS;
use crate::bodies::{Boxes, Filter, Mesh, OrientedBox, Particles, Strands};
use crate::engine::Engine;
use crate::job::{Output, UpdatePolicy};
use crate::query::ccd::{self, SweepQuery};
use crate::query::contacts::{self, ContactQuery};
use crate::query::context::QueryContext;
use crate::runner::Launch;
use crate::scene::Scene;
use crate::types::Random;

const SIDE: u32 = 9;

/// Returns how many choices there were, and how many pairs.
fn assert_frames_change_nothing(
    scene: &mut Scene,
    job: impl Fn(&mut QueryContext) -> Result<Job>,
) -> [usize; 2] {
    scene.set_update_policy(UpdatePolicy::Refit);
    let context = scene.context.compacted();
    let (plain, spans) = (job(context).unwrap(), Span::each(&context.bodies));
    let choices = fit::choices(&plain, &spans);
    let expected = context.runner.launch(Launch::Blocking, Ok(plain), ccd::fallback::settle).wait().unwrap();
    for frames in &choices {
        let framed = in_frames(job(context).unwrap(), &spans, frames);
        let found = context.runner.launch(Launch::Blocking, framed, ccd::fallback::settle).wait().unwrap();
        assert!(found.keys == expected.keys, "{} pairs for {}", found.keys.len(), expected.keys.len());
        assert!(found.impacts == expected.impacts && found.geometry == expected.geometry);
    }
    [choices.len(), expected.keys.len()]
}

fn sheet(place: impl FnMut(DVec3) -> DVec3) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let at = |number: u32| DVec3::new((number % SIDE).into(), (number / SIDE).into(), 0.0);
    let corners = (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != SIDE - 1);
    let triangles = corners.flat_map(|at| [[at, at + 1, at + SIDE + 1], [at, at + SIDE + 1, at + SIDE]]);
    ((0..SIDE * SIDE).map(at).map(place).collect(), triangles.collect())
}

fn narrow(points: &[DVec3]) -> Vec<[f32; 3]> {
    points.iter().map(|point| point.as_vec3().into()).collect()
}

fn engines() -> [Engine; 2] {
    [Engine::cpu(), Engine::gpu().expect("GPU tests need an adapter; scripts/test installs one")]
}

/// Heaps of crumpled cloth and grains that each move their own way, above a floor and beside driven bodies.
#[test]
fn frames_that_follow_bodies_change_no_sweep() {
    for engine in engines() {
        let mut totals = [0; 2];
        for seed in 0..24 {
            let (random, mut scene) = (&mut Random::new(seed, 0), engine.scene());
            let (origin, radius) =
                (DVec3::splat([0.0, 3e3][seed as usize / 4 % 2]), [0.0, 0.05][seed as usize % 2]);
            let (floor, triangles) = sheet(|at| origin + at * DVec3::new(12.0, 2.0, 0.0) - 4.0 * DVec3::Y);
            scene.add(Mesh::new(&narrow(&floor), &triangles).filter(Filter::new().fixed(true))).unwrap();
            for heap in 0..=seed % 3 {
                let centre = origin + DVec3::new(40.0 * heap as f64, 0.0, 1.0);
                let (turn, shift) = (
                    DQuat::from_scaled_axis(random.gaussian() * 0.15 * (seed % 5) as f64),
                    random.gaussian() * 3.0,
                );
                for body in 0..3 {
                    let (from, _) = sheet(|at| centre + at + random.gaussian() * 0.4);
                    let moved = |at: &DVec3| centre + turn * (at - centre) + shift + random.gaussian() * 0.2;
                    let (to, from) = (narrow(&from.iter().map(moved).collect::<Vec<_>>()), narrow(&from));
                    let id = match body {
                        0 => scene.add(Particles::new(&from).radius(0.1)),
                        _ => scene.add(
                            Mesh::new(&from, &triangles)
                                .radius(radius)
                                .filter(Filter::new().fixed(body == 2)),
                        ),
                    };
                    scene.set_motion(id.unwrap(), &from, &to).unwrap();
                }
            }
            let query = SweepQuery::new().margin([0.0, 0.0, 0.1][seed as usize / 2 % 3]);
            let counts = assert_frames_change_nothing(&mut scene, |context| ccd::job(context, &query));
            totals = [totals[0] + counts[0], totals[1] + counts[1]];
        }
        assert!(totals[0] >= 24 && totals[1] > 10_000, "{totals:?}");
    }
}

/// The layers come to within a few ULP of the margin, where CCD may take a miss for a hit.
#[test]
fn frames_keep_the_same_grazes() {
    for engine in engines() {
        let mut totals = [0; 2];
        for excess in [0.0, 1e-7, 1e-6, 1e-5, 2e-5, 1e-4] {
            for shift in [DVec3::new(3.0, 2.0, 0.0), DVec3::new(3.0, 2.0, 1.0)] {
                let mut scene = engine.scene();
                for [start, end] in [[0.0, 0.0], [0.3, 0.125 + excess]] {
                    let ((from, triangles), (to, _)) =
                        (sheet(|at| at + start), sheet(|at| at + shift + DVec3::new(0.4, 0.1, end)));
                    let body = scene.add(Mesh::new(&narrow(&from), &triangles)).unwrap();
                    scene.set_motion(body, &narrow(&from), &narrow(&to)).unwrap();
                }
                let counts = assert_frames_change_nothing(&mut scene, |context| {
                    ccd::job(context, &SweepQuery::new().margin(0.125))
                });
                totals = [totals[0] + counts[0], totals[1] + counts[1]];
            }
        }
        assert!(totals[0] >= 12 && totals[1] > 100, "{totals:?}");
    }
}

/// Bundles of long ribbons and hair, each in its own direction, with grains among them and a box beside one.
#[test]
fn frames_that_turn_bodies_change_no_contact_crossing_or_sweep() {
    for engine in engines() {
        let mut totals = [[0; 2]; 3];
        for seed in 0..12 {
            let (random, mut scene) = (&mut Random::new(seed, 1), engine.scene());
            for bundle in 0..=seed % 3 {
                let (turn, shift) = (DQuat::from_scaled_axis(random.gaussian()), random.gaussian() * 5.0);
                let centre = DVec3::splat([0.0, 1e4][seed as usize % 2] + 2e3 * bundle as f64);
                let mut long = || {
                    sheet(|at| centre + turn * (at * DVec3::new(0.5, 30.0, 0.0) + random.gaussian() * 0.5))
                };
                let [(ribbons, triangles), (hair, _), (grains, _)] = [long(), long(), long()];
                let segments: Vec<_> = (0..SIDE * (SIDE - 1)).map(|at| [at, at + SIDE]).collect();
                let filter = Filter::new().fixed(seed % 4 == 3);
                scene.add(Mesh::new(&narrow(&ribbons), &triangles).filter(filter)).unwrap();
                scene.add(Particles::new(&narrow(&grains)).radius(0.3)).unwrap();
                let body = scene.add(Strands::new(&narrow(&hair), &segments).radius(0.05)).unwrap();
                let ends: Vec<_> = hair.iter().map(|at| at + shift).collect();
                scene.set_motion(body, &narrow(&hair), &narrow(&ends)).unwrap();
                if bundle == 2 {
                    scene.add(Boxes::new(&[OrientedBox::new(narrow(&hair)[40], [2.0; 3])])).unwrap();
                }
            }
            let counts = [
                assert_frames_change_nothing(&mut scene, |context| {
                    contacts::job(context, &ContactQuery::new().margin(0.1))
                }),
                assert_frames_change_nothing(&mut scene, |context| {
                    context.discrete_job(CROSSINGS, 0.0, Output::default())
                }),
                assert_frames_change_nothing(&mut scene, |context| ccd::job(context, &SweepQuery::new())),
            ];
            totals = std::array::from_fn(|query| [0, 1].map(|at| totals[query][at] + counts[query][at]));
        }
        assert!(totals.iter().all(|&[choices, pairs]| choices >= 12 && pairs > 1000), "{totals:?}");
    }
}
