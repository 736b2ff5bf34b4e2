//! Pairs whose vertices move in straight lines: how far they provably get. docs/sweeps.md derives the allowances.
//!
//! Along a fixed direction a pair's separation is the least of a few linear functions of time, so it
//! can be advanced in closed form. The direction comes from the closest points, but any would be sound.

use super::closest::{Closest, TINY, ratio};
use super::features::{self, ALLOWANCE, Frame, Pair, SMALLEST_FRAME};
use super::real::{Real, Vector};
use crate::ContactKind;

/// How far, in a [`Path`]'s units, an `f32` separation can be off at any time that it is used for.
pub(crate) const SWEEP_ALLOWANCE: f32 = 128.0 * f32::EPSILON;
/// A pair that comes this close to its goal has hit it. Above the allowance, which a step stops short by.
pub(crate) const CLOSENESS: f32 = 160.0 * f32::EPSILON;
/// A pair that starts closer to its goal is left to the referee: a hit at once would stall a line search.
pub(crate) const LEAST_ROOM: f32 = 4.0 * CLOSENESS;
/// A resting pair is kept this share of its largest coordinate apart. Taking a step in `f32` moves each
/// coordinate by up to 2.5 × 2^-23 of that, and so two points by 8.7.
pub(crate) const BLUR: f32 = 16.0 * f32::EPSILON;
/// Later than any sweep's end.
pub(crate) const NEVER: f32 = 2.0;

/// A pair's motion as seen from its first vertex, scaled by a power of two to a size near 1.
pub(crate) struct Path<T> {
    start: [Vector<T>; 4],
    end: [Vector<T>; 4],
    unit: T,
    radii: T,
    /// Both radii and the margin, in those units.
    pub reach: T,
    /// [`BLUR`] of its largest coordinate, in those units.
    pub blur: T,
}

/// The distance between cores that a pair is advanced towards.
#[derive(Clone, Copy)]
pub(crate) struct Goal<T: Real> {
    pub distance: T,
    pub allowance: T,
    /// Far below zero if no hit is to be declared.
    pub closeness: T,
    pub is_touching: T::Mask,
    /// Whether it gets only one step.
    pub is_speculative: T::Mask,
    /// Whether it is still to be advanced.
    pub is_open: T::Mask,
}

/// How far to follow a pair.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// It is clear once it is proven so beyond this time.
    pub horizon: f32,
    pub steps: u32,
}

/// A pair is further apart than its goal up to `time`. If it is neither clear nor a hit, it is unresolved.
pub(crate) struct Approach<T: Real> {
    pub time: T,
    pub is_touching: T::Mask,
    pub is_speculative: T::Mask,
    pub is_clear: T::Mask,
    pub is_hit: T::Mask,
}

impl<T: Real> Path<T> {
    /// In place of radii, `to` has its bodies' codes. Below zero, they raise the blur.
    #[inline(always)]
    pub fn new(from: &Pair<T>, to: &Pair<T>, margin: T) -> Self {
        let (mut start, mut end) = (relative(from), relative(to));
        let mut size = (from.radii + margin).most(margin.constant(SMALLEST_FRAME));
        for corner in 0..4 {
            size = size.most(start[corner].extent()).most(end[corner].extent());
        }
        let scale = size.constant(1.0) / size.octave();
        for corner in 0..4 {
            (start[corner], end[corner]) = (start[corner] * scale, end[corner] * scale);
        }
        // The other vertices lie within the size of the first.
        let largest = from.corners[0].extent().most(to.corners[0].extent()) + size;
        let blur = (largest * size.constant(BLUR)).most(-to.radii).least(size * size.constant(4.0)) * scale;
        let reach = (from.radii + margin) * scale;
        Self { start, end, unit: size.octave(), radii: from.radii, reach, blur }
    }

    #[inline(always)]
    fn frame_at(&self, time: T) -> Frame<T> {
        let mut corners = self.start;
        for (corner, &end) in corners.iter_mut().zip(&self.end) {
            *corner = *corner + (end - *corner) * time;
        }
        Frame { a1: corners[0], b: [corners[1], corners[2], corners[3]], unit: self.unit }
    }

    #[inline(always)]
    pub fn closest_at(&self, kind: ContactKind, time: T) -> Closest<T> {
        self.frame_at(time).closest(kind)
    }

    /// In the scene's units, with its first vertex at the origin.
    #[inline(always)]
    pub fn pair_at(&self, time: T) -> Pair<T> {
        let Frame { a1, b: [b0, b1, b2], unit } = self.frame_at(time);
        Pair { corners: [a1.zero(), a1 * unit, b0 * unit, b1 * unit, b2 * unit], radii: self.radii }
    }

    /// The direction to separate the pair along at `time`.
    #[inline(always)]
    fn direction(&self, closest: &Closest<T>, time: T) -> Vector<T> {
        let mut direction = features::direction(closest);
        // Near a corner, rounding can tilt a tiny offset so far that another vertex seems to lie behind it.
        for _ in 0..if T::IS_WIDE { 4 } else { 0 } {
            let Frame { a1, b: [b0, b1, b2], .. } = self.frame_at(time);
            for between in [b0, b1, b2, b0 - a1, b1 - a1] {
                let aside = between - closest.offset;
                let is_long = direction.squared().below(aside.squared());
                let tilt = ratio(direction, aside).least(time.constant(0.0));
                direction = Vector::choose(is_long, direction - aside * tilt, direction);
            }
        }
        direction
    }

    /// Up to when the pair stays more than `distance` apart along `direction`: `time` itself if it is not so then.
    #[inline(always)]
    fn apart_until(&self, kind: ContactKind, direction: Vector<T>, distance: T, time: T) -> T {
        let (zero, tiny) = (time.constant(0.0), time.constant(TINY));
        let least = distance * direction.squared().most(tiny).root();
        let (starts, ends) =
            (separations(kind, &self.start, direction), separations(kind, &self.end, direction));
        let mut until = time.constant(NEVER);
        for line in 0..kind.features()[0].vertex_count() * kind.features()[1].vertex_count() {
            let (start, end) = (starts[line] - least, ends[line] - least);
            let root = T::choose(zero.below(end), until, start / (start - end).most(tiny));
            until = until.least(T::choose(zero.below(start + (end - start) * time), root, time));
        }
        until.most(time)
    }

    /// Advances towards the goal that `aim` gives for the distance at the start.
    #[inline(always)]
    pub fn approach(
        &self,
        kind: ContactKind,
        Bounds { horizon, steps }: Bounds,
        aim: impl Fn(T) -> Goal<T>,
    ) -> Approach<T> {
        let (mut time, one) = (self.unit.constant(0.0), self.unit.constant(1.0));
        let (mut is_clear, mut is_hit, mut goal) = (one.below(one), one.below(one), aim(time));
        for step in 0..steps {
            let closest = self.closest_at(kind, time);
            if step == 0 {
                goal = aim(closest.distance());
            }
            let until =
                self.apart_until(kind, self.direction(&closest, time), goal.distance + goal.allowance, time);
            // A hit comes before the horizon, so that the order in which pairs lower that changes no result.
            let is_close = closest.distance().at_most(goal.distance + goal.closeness) & until.at_most(one);
            is_hit = is_hit | goal.is_open & is_close;
            is_clear = is_clear | goal.is_open & !is_close & time.constant(horizon).below(until);
            goal.is_open = goal.is_open & !is_clear & !is_hit & time.below(until);
            time = T::choose(goal.is_open, until, time);
            goal.is_open = goal.is_open & !goal.is_speculative;
            if !T::any(goal.is_open) {
                break;
            }
        }
        Approach {
            time,
            is_touching: goal.is_touching,
            is_speculative: goal.is_speculative,
            is_clear,
            is_hit,
        }
    }

    /// What `f32` shows. A pair that is proven to start within its reach is advanced to `resting_fraction`
    /// of its distance or to its blur, and without one not at all.
    #[inline(always)]
    pub fn judge(
        &self,
        kind: ContactKind,
        resting_fraction: Option<f32>,
        is_speculative: T::Mask,
        bounds: Bounds,
    ) -> Approach<T> {
        let reach = self.reach;
        self.approach(
            kind,
            bounds,
            #[inline(always)]
            |at_start| {
                let at_most = at_start + reach.constant(ALLOWANCE);
                let is_touching = at_most.below(reach);
                let resting = (at_most * reach.constant(resting_fraction.unwrap_or(0.0))).most(self.blur);
                let distance = T::choose(is_touching, resting, reach);
                let has_room = reach.constant(LEAST_ROOM).below(at_most - distance);
                Goal {
                    distance,
                    allowance: reach.constant(SWEEP_ALLOWANCE),
                    closeness: T::choose(has_room, reach.constant(CLOSENESS), reach.constant(f32::MIN)),
                    is_touching,
                    is_speculative: is_speculative & has_room & !is_touching,
                    is_open: if resting_fraction.is_some() {
                        is_touching | !is_touching
                    } else {
                        !is_touching
                    },
                }
            },
        )
    }
}

#[inline(always)]
fn relative<T: Real>(&Pair { corners: [a0, a1, b0, b1, b2], .. }: &Pair<T>) -> [Vector<T>; 4] {
    [a1 - a0, b0 - a0, b1 - a0, b2 - a0]
}

/// How far each vertex of the second feature lies beyond each of the first. Spare ones come last.
#[inline(always)]
fn separations<T: Real>(
    kind: ContactKind,
    &[a1, b0, b1, b2]: &[Vector<T>; 4],
    direction: Vector<T>,
) -> [T; 4] {
    let [a1, b0, b1, b2] = [direction.dot(a1), direction.dot(b0), direction.dot(b1), direction.dot(b2)];
    if kind == ContactKind::EdgeEdge { [b0, b1, b0 - a1, b1 - a1] } else { [b0, b1, b2, b2] }
}
