//! Random pieces and models.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use tangency::BodyKind;

use super::exact::Point;
use super::model::{Model, Piece, Rules};

/// The steps across a coarse cell.
pub const CELL: i64 = 1 << 12;

/// How points are drawn.
#[derive(Clone, Copy, Debug)]
pub enum Grain {
    /// Anywhere, so that nothing is degenerate.
    Fine,
    /// On a few cells' corners, so that features tie, coincide, collapse and lie in one plane.
    Coarse,
    /// A step or two off those corners, so that they nearly do.
    Nudged,
}

pub fn grain() -> impl Strategy<Value = Grain> {
    select(vec![Grain::Fine, Grain::Coarse, Grain::Nudged])
}

fn steps(grain: Grain, cells: std::ops::RangeInclusive<i64>) -> BoxedStrategy<i64> {
    match grain {
        Grain::Fine => (cells.start() * CELL..=cells.end() * CELL).boxed(),
        Grain::Coarse => cells.prop_map(|cell| cell * CELL).boxed(),
        Grain::Nudged => (cells, -2..=2i64).prop_map(|(cell, nudge)| cell * CELL + nudge).boxed(),
    }
}

pub fn length(grain: Grain) -> impl Strategy<Value = i64> {
    prop_oneof![1 => Just(0), 2 => steps(grain, 0..=2).prop_map(|steps| steps.abs() / 2)]
}

pub fn rules() -> impl Strategy<Value = Rules> {
    let bits = || prop_oneof![3 => Just(3), 2 => 0..4u32];
    let rings = prop_oneof![2 => Just(0), 1 => 1..4u32];
    let any = (
        bits(),
        bits(),
        prop::bool::weighted(0.7),
        prop::bool::weighted(0.3),
        rings,
        select(vec![0, 0, 0, 7, u32::MAX]),
    );
    let any = any.prop_map(|(layer, mask, self_collision, fixed, rings, world)| Rules {
        layer,
        mask,
        self_collision,
        fixed,
        rings,
        world,
    });
    prop_oneof![Just(Rules::default()), any]
}

/// A random walk, so that features between vertices of near numbers are small.
fn vertices(grain: Grain) -> impl Strategy<Value = Vec<Point>> {
    vec(prop::array::uniform3(steps(grain, -2..=2)), 1..60).prop_map(|strides| {
        let mut at = [0; 3];
        let step = |stride: Point| {
            at = [0, 1, 2].map(|axis| {
                at[axis]
                    + if (at[axis] + stride[axis]).abs() > 6 * CELL { -stride[axis] } else { stride[axis] }
            });
            at
        };
        strides.into_iter().map(step).collect()
    })
}

pub fn piece(grain: Grain) -> impl Strategy<Value = Piece> {
    let kind = select(vec![BodyKind::Particles, BodyKind::Strands, BodyKind::Mesh, BodyKind::Mesh]);
    let features = |most| vec((0..60u32, 1..4u32, prop_oneof![9 => 0..5u32, 1 => 0..60u32]), 0..most);
    (kind, vertices(grain), vec(length(grain), 60), features(50), features(12), rules()).prop_map(
        |(kind, vertices, mut radii, many, few, rules)| {
            let count = vertices.len() as u32;
            let corners = |&(first, second, third): &(u32, u32, u32)| {
                [first, first + second, first + third].map(|vertex| vertex % count)
            };
            let ends = |features: &[_]| features.iter().map(corners).map(|[a, _, c]| [c, a]).collect();
            let (segments, triangles) = match kind {
                BodyKind::Particles => Default::default(),
                BodyKind::Strands => (ends(&many), Vec::new()),
                _ => (ends(&few), many.iter().map(corners).collect()),
            };
            radii.truncate(vertices.len());
            if kind != BodyKind::Particles {
                radii = vec![radii[0] / 2; radii.len()];
            }
            Piece { kind, vertices, radii, segments, triangles, rules }
        },
    )
}

pub fn model(grain: Grain) -> impl Strategy<Value = Model> {
    let octave = prop_oneof![3 => Just(-12), 1 => -140..35];
    (vec(piece(grain), 1..6), octave, select(vec![0, 0, 3 * CELL, -16_000_000])).prop_map(
        |(pieces, octave, origin)| Model { unit: 2f64.powi(octave) as f32, origin, ..Model::new(pieces) },
    )
}
