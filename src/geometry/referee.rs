//! The routines that decide, for both backends, the pairs that `f32` cannot.

use robust::{Coord, Coord3D};

use super::features::{Frame, Pair};
use super::period::Period;
use super::real::{Vector, rounded_down};
use super::sphere::{Separation, Sphere};
use super::sweep::{Bounds, Goal, Path};
use crate::query::sweep::{CUT_SHORT, STUCK};
use crate::{ContactKind, Impact, ImpactStatus};

/// Exceeds the rounding in a distance, in a frame's units. Without it a vertex that lies exactly on a
/// face would miss it by that rounding.
const TIE: f64 = 64.0 * f64::EPSILON;

/// Exceeds the rounding in a separation, in a path's units: twice `f32`'s allowance, in `f64`'s ULP.
const SWEEP_TIE: f64 = 256.0 * f64::EPSILON;
const SWEEP_STEPS: u32 = 4096;

/// Whether two spheres are within `margin`. The order of the two makes no difference.
pub(crate) fn spheres_touch(a: Sphere, b: Sphere, margin: f32, period: Option<&Period>) -> bool {
    Separation::new(a.map(f64::from), b.map(f64::from), f64::from(margin), period).excess <= 0.0
}

pub(crate) fn widened(corners: [Sphere; 5]) -> Pair<f64> {
    let radii = f64::from(corners[0][3]) + f64::from(corners[2][3]);
    Pair { corners: corners.map(|[x, y, z, _]| Vector::new(x.into(), y.into(), z.into())), radii }
}

/// A pair's impact, unless it stays clear. `is_touching` says whether it is a contact at the start.
pub(crate) fn sweep(
    kind: ContactKind,
    path: &Path<f64>,
    is_touching: bool,
    resting_fraction: f32,
) -> Option<Impact> {
    const NO_ROOM: f64 = 4.0 * SWEEP_TIE;
    let apart = path.closest_at(kind, 0.0).distance();
    let at_start = if is_touching { ImpactStatus::Touching } else { ImpactStatus::Hit };
    if apart <= NO_ROOM {
        return Some(Impact::new(at_start, 0.0, 1.0, STUCK));
    }
    let is_resting = is_touching || apart - path.reach <= NO_ROOM;
    // Within its blur a pair may slide or leave, and close by too little to move a rounded vertex.
    let resting =
        (apart * f64::from(resting_fraction)).max(path.blur).min(apart - NO_ROOM.max(apart / 1024.0));
    let distance = if is_resting { resting } else { path.reach };
    let room = apart - distance;
    // No finer than it must be, since a slow approach takes steps for every halving of its gap.
    let closeness = (room / 64.0).clamp(2.0 * SWEEP_TIE, f32::EPSILON.into());
    let (goal, bounds) = (
        Goal {
            distance,
            allowance: closeness / 2.0,
            closeness,
            is_touching,
            is_speculative: false,
            is_open: true,
        },
        Bounds { horizon: 1.0, steps: SWEEP_STEPS },
    );
    let approach = path.approach(kind, bounds, |_| goal);
    let time = rounded_down(approach.time);
    if is_resting {
        let flags = if approach.is_clear || approach.is_hit { 0 } else { CUT_SHORT };
        return Some(Impact::new(at_start, 0.0, if approach.is_clear { 1.0 } else { time }, flags));
    }
    let status = if approach.is_hit { ImpactStatus::Hit } else { ImpactStatus::Unresolved };
    (!approach.is_clear).then(|| Impact::new(status, time, time, 0))
}

pub(crate) fn features_touch(kind: ContactKind, corners: [Sphere; 5], margin: f32) -> bool {
    let reach = f64::from(corners[0][3]) + f64::from(corners[2][3]) + f64::from(margin);
    // A tie must not reach beyond the pair's boxes, or the trees would have a say in it.
    let boxes_part = |axis: usize| {
        let [a0, a1, b0, b1, b2] = corners.map(|corner| f64::from(corner[axis]));
        b0.min(b1).min(b2) - a0.max(a1) > reach || a0.min(a1) - b0.max(b1).max(b2) > reach
    };
    let frame = Frame::new(&widened(corners), 0.0);
    !(0..3).any(boxes_part) && frame.closest(kind).distance() <= reach / frame.unit + TIE
}

type Point = [f64; 3];

/// Whether an edge and a triangle have a point in common, exactly. Either may be degenerate.
pub(crate) fn edge_meets_face(corners: [Sphere; 5]) -> bool {
    let [p, q, a, b, c] = corners.map(|[x, y, z, _]| [x, y, z].map(f64::from));
    let sides = [[a, b], [b, c], [c, a]];
    let ends = [p, q].map(|end| volume([a, b, c, end]));
    if ends != [0.0; 2] {
        return !one_side(ends) && !disagree(sides.map(|[from, to]| volume([p, q, from, to])));
    }
    // The edge lies in the face's plane, or the face has no area.
    let holds_start = |axis| !disagree(sides.map(|[from, to]| area(axis, [from, to, p])));
    let plane = (0..3).find(|&axis| area(axis, [a, b, c]) != 0.0);
    plane.is_some_and(holds_start) || sides.into_iter().any(|side| edges_meet([p, q], side))
}

/// Edges in one plane meet if their shadows do along every axis, since one shadow is faithful.
fn edges_meet([p, q]: [Point; 2], [a, b]: [Point; 2]) -> bool {
    let meet_along = |axis: usize| {
        p[axis].min(q[axis]) <= a[axis].max(b[axis])
            && a[axis].min(b[axis]) <= p[axis].max(q[axis])
            && !one_side([a, b].map(|end| area(axis, [p, q, end])))
            && !one_side([p, q].map(|end| area(axis, [a, b, end])))
    };
    (0..3).all(meet_along) && volume([p, q, a, b]) == 0.0
}

fn one_side([first, second]: [f64; 2]) -> bool {
    first.min(second) > 0.0 || first.max(second) < 0.0
}

fn disagree(signs: [f64; 3]) -> bool {
    signs.iter().any(|&sign| sign > 0.0) && signs.iter().any(|&sign| sign < 0.0)
}

/// Its sign is exact.
fn volume(points: [Point; 4]) -> f64 {
    let [a, b, c, d] = points.map(|[x, y, z]| Coord3D { x, y, z });
    robust::orient3d(a, b, c, d)
}

/// Of the shadow along `axis`. Its sign is exact.
fn area(axis: usize, points: [Point; 3]) -> f64 {
    let [a, b, c] = points.map(|point| Coord { x: point[(axis + 1) % 3], y: point[(axis + 2) % 3] });
    robust::orient2d(a, b, c)
}
