//! Seeded property tests that build a collision at a known time, in whole numbers and so exactly.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use tangency::glam::I64Vec3;
use tangency::{ImpactStatus, SweepQuery};

use super::cases::{Case, sweep_each};
use crate::support::{engines, seeded};

/// A sweep lasts this many ticks.
const TICKS: i64 = 16;

/// Three whole vectors at right angles, each of length 3, so that planes and lines need not follow the axes.
const FRAMES: [[[i64; 3]; 3]; 2] = [[[3, 0, 0], [0, 3, 0], [0, 0, 3]], [[1, 2, 2], [2, 1, -2], [2, -2, 1]]];

#[derive(Clone, Copy, Debug)]
enum Layout {
    Anywhere,
    /// Shapes and motions lie in one plane, or on one line.
    Coplanar,
    Collinear,
    /// Each feature keeps its direction, and edges share theirs.
    Parallel,
    /// The features lie in one plane, and barely move out of it.
    Grazing,
}

fn vector(most: i64) -> impl Strategy<Value = I64Vec3> {
    prop::array::uniform3(-most..=most).prop_map(I64Vec3::from)
}

/// The vertices' starts and ends in steps, the radius, and the tick at which the gap is at most zero.
type Built = ([Vec<[I64Vec3; 2]>; 2], i64, i64);

fn collision() -> impl Strategy<Value = Built> {
    let sizes = select(vec![[1, 1], [1, 2], [1, 3], [1, 3], [2, 2], [2, 2]]);
    let layout = select(vec![
        Layout::Anywhere,
        Layout::Coplanar,
        Layout::Collinear,
        Layout::Parallel,
        Layout::Grazing,
    ]);
    let vectors = || select(vec![1, 30, 2000]).prop_flat_map(|most| vec(vector(most), 5));
    let radius = prop_oneof![Just(0), 0..400i64];
    (
        sizes,
        layout,
        select(FRAMES.to_vec()),
        vectors(),
        vectors(),
        [0..=8i64, 0..=8, 0..=8],
        radius,
        0..=TICKS,
    )
        .prop_map(|([on_a, on_b], layout, frame, mut spans, mut speeds, [s, t, u], radius, tick)| {
            let flatten = |vectors: &mut [I64Vec3], mask: [i64; 3]| {
                vectors.iter_mut().for_each(|v| *v *= I64Vec3::from(mask))
            };
            match layout {
                Layout::Anywhere => {}
                Layout::Coplanar => {
                    [&mut spans, &mut speeds].into_iter().for_each(|all| flatten(all, [1, 1, 0]))
                }
                Layout::Collinear => {
                    [&mut spans, &mut speeds].into_iter().for_each(|all| flatten(all, [1, 0, 0]))
                }
                Layout::Parallel => {
                    (spans[1], speeds[1], speeds[3], speeds[4]) = (spans[0], speeds[0], speeds[2], speeds[2])
                }
                Layout::Grazing => {
                    flatten(&mut spans, [1, 1, 0]);
                    speeds.iter_mut().for_each(|speed| speed.z = speed.z.signum());
                }
            }
            // Each feature holds the origin, at so many eighths along its sides.
            let around = |count: usize, sides: [I64Vec3; 2], [s, t]: [i64; 2]| {
                let first =
                    -(sides[0] * s * i64::from(count > 1) + sides[1] * t.min(8 - s) * i64::from(count > 2));
                [first, first + 8 * sides[0], first + 8 * sides[1]][..count].to_vec()
            };
            let mut a = around(on_a, [spans[0]; 2], [u, 0]);
            a.iter_mut().for_each(|corner| corner.z += radius);
            let b = around(on_b, [spans[1], spans[2]], [s, t]);
            let turn = |v: I64Vec3| (0..3).map(|axis| I64Vec3::from(frame[axis]) * v[axis]).sum::<I64Vec3>();
            let moving = |corners: Vec<I64Vec3>, speeds: &[I64Vec3]| -> Vec<_> {
                corners
                    .iter()
                    .zip(speeds)
                    .map(|(at, speed)| [-tick, TICKS - tick].map(|ticks| turn(at + speed * ticks)))
                    .collect()
            };
            ([moving(a, &speeds), moving(b, &speeds[2..])], 3 * radius, tick)
        })
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_collision_is_missed_or_late(
        built in vec(collision(), 500).no_shrink(),
        octave in prop_oneof![-24..8, -140..34],
        origin in select(vec![0, 0, 100_003, -16_000_000]),
    ) {
        let length = |steps: i64| (steps as f64 * 2f64.powi(octave)) as f32;
        let place = |corner: &[I64Vec3; 2]| corner.map(|at| at.to_array().map(|steps| length(origin + steps)));
        let case = |(features, radius, _): &Built| Case {
            features: features.each_ref().map(|feature| feature.iter().map(place).collect()),
            radius: length(*radius),
        };
        let cases: Vec<_> = built.iter().map(case).collect();
        for engine in engines() {
            let mut unresolved = 0;
            for (place, contact) in sweep_each(&engine, &cases, &SweepQuery::new()).into_iter().enumerate() {
                let (impact, time) = (contact.and_then(|contact| contact.impact()), built[place].2 as f32 / TICKS as f32);
                assert!(impact.is_some_and(|impact| impact.time() <= time), "{engine:?}: {impact:?} for {time}: {:?}", cases[place]);
                unresolved += usize::from(impact.unwrap().status() == ImpactStatus::Unresolved);
            }
            assert!(unresolved <= cases.len() / 20, "{unresolved}");
        }
    }
}
