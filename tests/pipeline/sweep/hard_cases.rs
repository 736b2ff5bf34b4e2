//! Small motions with known answers.

use tangency::glam::{Quat, Vec3};
use tangency::{ContactKind, Impact, ImpactStatus, SweepQuery};

use super::cases::{Case, Motion, scene_with, sweep_each};
use crate::support::engines;

pub const TRIANGLE: [Motion; 3] = [[[0.0; 3]; 2], [[1.0, 0.0, 0.0]; 2], [[0.0, 1.0, 0.0]; 2]];

/// A vertex over the triangle's inside, which moves between two heights.
pub fn dropping(from: f32, to: f32, radius: f32) -> Case {
    Case::new(&[[[0.25, 0.25, from], [0.25, 0.25, to]]], &TRIANGLE, radius)
}

/// On each backend, and again with all but one step left to the referee.
#[track_caller]
pub fn impacts(case: &Case) -> Vec<Option<Impact>> {
    let runs = engines().into_iter().flat_map(|engine| [128, 1].map(|steps| (engine.clone(), steps)));
    let impact = |(engine, steps)| {
        sweep_each(&engine, std::slice::from_ref(case), &SweepQuery::new().max_steps(steps))[0]
    };
    runs.map(impact).map(|contact| contact?.impact()).collect()
}

#[track_caller]
fn assert_hit(case: &Case, time: f64) {
    for impact in impacts(case) {
        let impact = impact.expect("a hit");
        assert!(impact.status() == ImpactStatus::Hit && impact.safe_step() == impact.time(), "{impact:?}");
        assert!((time - 5e-5..=time).contains(&impact.time().into()), "{impact:?} for {time}");
    }
}

#[test]
fn a_bullet_does_not_tunnel_through_a_triangle() {
    assert_hit(&dropping(100.0, -100.0, 0.01), 0.49995);
    for engine in engines() {
        let hit = sweep_each(&engine, &[dropping(100.0, -100.0, 0.01)], &SweepQuery::new())[0].unwrap();
        assert_eq!((hit.kind(), hit.normal()), (ContactKind::VertexFace, Some([0.0, 0.0, -1.0])));
    }
}

#[test]
fn a_vertex_slides_over_a_triangle_in_at_most_eight_steps() {
    let sliding = Case::new(&[[[-0.5, 0.25, 1e-4], [1.5, 0.25, 1e-4]]], &TRIANGLE, 0.0);
    for engine in engines() {
        // Off the axes the boxes meet, so the narrowphase has to decide.
        for (angle, tests) in [(0.0, 0), (0.5, 1)] {
            let turned =
                |motion: &Motion| motion.map(|at| (Quat::from_rotation_x(angle) * Vec3::from(at)).into());
            let case = Case {
                features: sliding.features.each_ref().map(|feature| feature.iter().map(turned).collect()),
                radius: 0.0,
            };
            let found = scene_with(&engine, &[case]).sweep(&SweepQuery::new().max_steps(8)).unwrap();
            assert_eq!(
                (found.len(), found.stats().pair_tests(), found.stats().borderline_pairs()),
                (0, tests, 0)
            );
        }
    }
}

#[test]
fn spheres_and_capsules_meet_when_their_surfaces_do() {
    let rod = [[[-1.0, 0.0, 0.0]; 2], [[1.0, 0.0, 0.0]; 2]];
    let falling = |x: f32, y: f32| [[x, y, 1.0], [x, y, -1.0]];
    assert_hit(&Case::new(&[falling(0.0, 0.375)], &[[[0.0; 3]; 2]], 0.625), 0.25);
    assert_hit(&Case::new(&[falling(0.5, 0.375)], &rod, 0.625), 0.25);
    assert_hit(&Case::new(&[falling(0.0, -1.0), falling(0.0, 1.0)], &rod, 0.5), 0.25);
    assert_hit(&Case::new(&[falling(0.5, 0.0), falling(3.0, 0.0)], &rod, 0.5), 0.25);
    assert_hit(&Case::new(&[falling(1.375, 0.0), falling(3.0, 0.0)], &rod, 0.625), 0.25);
    assert_eq!(impacts(&Case::new(&[falling(0.3, 0.4)], &[[[0.0; 3]; 2]], 0.4999)), [None; 4]);
}

#[test]
fn motion_within_a_plane_or_a_line_and_collapsed_features_collide() {
    assert_hit(&Case::new(&[[[-1.0, 0.25, 0.0], [3.0, 0.25, 0.0]]], &TRIANGLE, 0.0), 0.25);
    let rod = [[[0.0; 3]; 2], [[1.0, 0.0, 0.0]; 2]];
    let along = |x: f32| [[x, 0.0, 0.0], [x - 4.0, 0.0, 0.0]];
    assert_hit(&Case::new(&[along(2.0), along(3.0)], &rod, 0.0), 0.25);
    assert_hit(&Case::new(&[along(1.0)], &[[[0.0; 3]; 2]; 3], 0.0), 0.25);
    assert_hit(&Case::new(&[along(1.0); 2], &[[[0.0; 3]; 2]; 2], 0.0), 0.25);
}

#[test]
fn a_touch_at_the_very_end_counts_and_a_stop_just_short_does_not() {
    assert_hit(&dropping(1.0, 0.0, 0.0), 1.0);
    assert_hit(&dropping(1.0, 0.25, 0.25), 1.0);
    assert_eq!(impacts(&dropping(1.0, 0.2501, 0.25)), [None; 4]);
}

#[test]
fn a_shared_motion_costs_no_accuracy() {
    let carried = |mut case: Case| {
        case.features.iter_mut().flatten().for_each(|motion| motion[1][0] += 65_536.0);
        case
    };
    assert_hit(&carried(dropping(1.0, -1.0, 0.0)), 0.5);
    assert_eq!(impacts(&carried(dropping(1.0, 1e-4, 0.0))), [None; 4]);
}

/// Along a fixed direction, each step would gain only the gap over the turn.
#[test]
fn a_skim_over_a_turning_face_is_proven_clear() {
    let turned = |[at, _]: Motion| [at, [at[2], at[1], -at[0]]];
    let skimming = |height| Case::new(&[turned([[0.25, 0.25, height]; 2])], &TRIANGLE.map(turned), 0.0);
    assert_eq!(impacts(&skimming(1e-3)), [None; 4]);
    assert_eq!(impacts(&skimming(1e-6)), [None; 4]);
}
