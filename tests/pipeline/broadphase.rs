//! The caller's own boxes.

use proptest::prelude::*;
use tangency::generate::Preset;
use tangency::{Engine, PairQuery};

use crate::oracle::{self, Aabb};
use crate::support::*;

fn check_boxes(engine: &Engine, first: &[Aabb], second: &[Aabb]) {
    let mut broadphase = engine.broadphase();
    let within = broadphase.pairs(first, &PairQuery::new()).unwrap();
    assert_pairs(engine, &within, &oracle::boxes_within(first));
    broadphase.recycle(within);
    for (first, second) in [(first, second), (second, first)] {
        let between = broadphase.pairs_between(first, second, &PairQuery::new()).unwrap();
        assert_pairs(engine, &between, &oracle::boxes_between(first, second));
        assert_eq!(between.stats().pair_tests(), between.len() as u64);
    }
}

fn aabb() -> impl Strategy<Value = Aabb> {
    // Shared ends make boxes touch, at zeros and subnormals too.
    let end = || prop::sample::select(vec![-1e18, -0.5, -1e-44, -0.0, 0.0, 1e-45, 1e-40, 0.5, 1e18]);
    let span = prop_oneof![
        8 => (-1.0f32..1.0, 0.0f32..0.3).prop_map(|(lo, size)| [lo, lo + size]),
        1 => (end(), end()).prop_map(|(a, b)| if a <= b { [a, b] } else { [b, a] }),
    ];
    prop::array::uniform3(span).prop_map(|spans| [0, 1].map(|corner| spans.map(|span| span[corner])))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn pairs_within_and_between_sets_equal_brute_force(
        first in prop::collection::vec(aabb(), 0..900),
        second in prop_oneof![prop::collection::vec(aabb(), 0..3), prop::collection::vec(aabb(), 0..900)],
    ) {
        for engine in broadphases() {
            check_boxes(&engine, &first, &second);
        }
    }
}

#[test]
fn boxes_one_subnormal_apart_do_not_touch_and_both_zeros_do() {
    let spans = [[-1.0, -0.0], [0.0, 1e-45], [3e-45, 1.0]];
    let boxes = spans.map(|[lo, hi]| [[lo, 0.0, 0.0], [hi, 1.0, 1.0]]);
    for engine in broadphases() {
        assert_eq!(*engine.broadphase().pairs(&boxes, &PairQuery::new()).unwrap(), [[0, 1]]);
    }
}

#[test]
fn a_scene_sized_box_meets_every_other() {
    let small = boxes_around(&generated(Preset::Uniform, 150_000));
    let floor = [[[-1.0; 3], [2.0; 3]]];
    for engine in broadphases() {
        let pairs = engine.broadphase().pairs_between(&floor, &small, &PairQuery::new()).unwrap();
        assert_pairs(&engine, &pairs, &(0..150_000).map(|b| [0, b]).collect::<Vec<_>>());
    }
}

#[test]
fn pairs_between_sets_are_paged() {
    let many = boxes_around(&generated(Preset::Mixed, 9000));
    check_boxes(&cramped_gpu(), &many, &[[[-1.0; 3], [2.0; 3]]; 8]);
}

#[test]
fn unordered_pairs_are_the_same_pairs() {
    let boxes = boxes_around(&generated(Preset::Uniform, 3000));
    for engine in broadphases() {
        let mut pairs = engine.broadphase().pairs(&boxes, &PairQuery::new().ordered(false)).unwrap().to_vec();
        pairs.sort_unstable();
        assert_pairs(&engine, &pairs, &oracle::boxes_within(&boxes));
    }
}
