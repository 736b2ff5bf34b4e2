//! Conservative advancement: a lower bound on the time of impact of a pair whose vertices move in straight
//! lines. docs/sweeps.md derives the error bounds.
//!
//! Along a fixed direction a pair's separation is the least of a few linear functions of time, so it
//! can be advanced in closed form. The direction comes from the closest points, but any would be sound.

use crate::geometry::distance::closest::{Closest, TINY, ratio};
use crate::geometry::distance::features::{self, DISTANCE_ERROR_BOUND, LocalFrame, Pair, SMALLEST_FRAME};
use crate::geometry::real::{Real, Vector};
use crate::geometry::static_kind::Kind;
use crate::types::ContactKind;

/// How far, in a [`PairMotion`]'s units, an `f32` separation can be off at any time that it is used for.
pub(crate) const SWEEP_ERROR_BOUND: f32 = 128.0 * f32::EPSILON;
/// A pair that comes this close to its goal is a hit. It exceeds the error bound, by which a step stops short.
pub(crate) const HIT_TOLERANCE: f32 = 160.0 * f32::EPSILON;
/// A pair that starts closer to its goal is left to the `f64` fallback: a hit at once would stall a line search.
pub(crate) const MIN_CLEARANCE: f32 = 4.0 * HIT_TOLERANCE;
/// A resting pair is kept this share of its largest coordinate apart. Taking a step in `f32` moves each
/// coordinate by up to 2.5 × 2^-23 of that, and so two points by 8.7.
pub(crate) const RESTING_SEPARATION: f32 = 16.0 * f32::EPSILON;
/// With no `f64` fallback, a resting pair is kept this far apart. Much nearer, `f32` could never prove that it leaves again.
pub(crate) const MIN_RESIDENT_DISTANCE: f32 = 32.0 * SWEEP_ERROR_BOUND;
/// After every so many steps, a resting pair that would not reach the end at its present pace is left to the `f64` fallback.
/// That costs the CPU less than the remaining steps. A kernel takes them all, since the host is further away.
const PATIENCE: u32 = 16;
/// It must still have this share of its distance. One that is closing in will soon be a hit.
const LEVEL: f32 = 0.9;
/// Later than any sweep's end.
pub(crate) const NEVER: f32 = 2.0;

/// A pair's motion as seen from its first vertex, scaled by a power of two to a size near 1.
pub(crate) struct PairMotion<T> {
    start: [Vector<T>; 4],
    end: [Vector<T>; 4],
    unit: T,
    radii: T,
    /// The contact distance, in those units: both radii and the margin.
    pub reach: T,
    /// [`RESTING_SEPARATION`] of its largest coordinate, in those units.
    pub min_separation: T,
}

/// The distance between cores that a pair is advanced towards.
#[derive(Clone, Copy)]
pub(crate) struct Goal<T: Real> {
    pub distance: T,
    pub error_bound: T,
    /// Far below zero if no hit is to be declared.
    pub tolerance: T,
    pub is_touching: T::Mask,
    /// Whether it gets only one step.
    pub is_speculative: T::Mask,
    /// Whether it is still to be advanced.
    pub is_open: T::Mask,
}

/// How far to follow a pair.
#[derive(Clone, Copy)]
pub(crate) struct AdvanceLimits {
    /// It is clear once it is proven so beyond this time.
    pub t_max: f32,
    pub steps: u32,
}

/// A pair is further apart than its goal up to `time`. If it is neither clear nor a hit, it is unresolved.
pub(crate) struct Advancement<T: Real> {
    pub time: T,
    pub is_touching: T::Mask,
    pub is_speculative: T::Mask,
    pub is_clear: T::Mask,
    pub is_hit: T::Mask,
}

impl<T: Real> PairMotion<T> {
    /// In place of radii, `to` has its bodies' codes. Below zero, they raise `min_separation`.
    #[cfg_attr(optimized, inline(always))]
    pub fn new(from: &Pair<T>, to: &Pair<T>, margin: T) -> Self {
        let (mut start, mut end) = (relative(from), relative(to));
        let mut size = (from.radii + margin).max(margin.constant(SMALLEST_FRAME));
        for corner in 0..4 {
            size = size.max(start[corner].extent()).max(end[corner].extent());
        }
        let scale = size.constant(1.0) / size.octave();
        for corner in 0..4 {
            (start[corner], end[corner]) = (start[corner] * scale, end[corner] * scale);
        }
        // The other vertices lie within the size of the first.
        let largest = from.corners[0].extent().max(to.corners[0].extent()) + size;
        let min_separation =
            (largest * size.constant(RESTING_SEPARATION)).max(-to.radii).min(size * size.constant(4.0))
                * scale;
        let reach = (from.radii + margin) * scale;
        Self { start, end, unit: size.octave(), radii: from.radii, reach, min_separation }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn frame_at(&self, time: T) -> LocalFrame<T> {
        let mut corners = self.start;
        for (corner, &end) in corners.iter_mut().zip(&self.end) {
            *corner = *corner + (end - *corner) * time;
        }
        LocalFrame { a1: corners[0], b: [corners[1], corners[2], corners[3]], unit: self.unit }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn closest_at(&self, kind: impl Kind, time: T) -> Closest<T> {
        self.frame_at(time).closest(kind)
    }

    /// In the scene's units, with its first vertex at the origin.
    #[cfg_attr(optimized, inline(always))]
    pub fn pair_at(&self, time: T) -> Pair<T> {
        let LocalFrame { a1, b: [b0, b1, b2], unit } = self.frame_at(time);
        Pair { corners: [a1.zero(), a1 * unit, b0 * unit, b1 * unit, b2 * unit], radii: self.radii }
    }

    /// The direction to separate the pair along at `time`.
    #[cfg_attr(optimized, inline(always))]
    fn direction(&self, closest: &Closest<T>, time: T) -> Vector<T> {
        let mut direction = features::direction(closest);
        // Near a corner, rounding can tilt a tiny offset so far that another vertex seems to lie behind it.
        for _ in 0..if T::IS_F64 { 4 } else { 0 } {
            let LocalFrame { a1, b: [b0, b1, b2], .. } = self.frame_at(time);
            for between in [b0, b1, b2, b0 - a1, b1 - a1] {
                let aside = between - closest.offset;
                let is_long = direction.squared().lt(aside.squared());
                let tilt = ratio(direction, aside).min(time.constant(0.0));
                direction = Vector::select(is_long, direction - aside * tilt, direction);
            }
        }
        direction
    }

    /// Up to when the pair stays more than `distance` apart along `direction`: `time` itself if it is not so then.
    #[cfg_attr(optimized, inline(always))]
    fn apart_until(&self, kind: ContactKind, direction: Vector<T>, distance: T, time: T) -> T {
        let (zero, tiny) = (time.constant(0.0), time.constant(TINY));
        let threshold = distance * direction.squared().max(tiny).sqrt();
        let (starts, ends) =
            (separations(kind, &self.start, direction), separations(kind, &self.end, direction));
        let mut until = time.constant(NEVER);
        for line in 0..kind.features()[0].vertex_count() * kind.features()[1].vertex_count() {
            let (start, end) = (starts[line] - threshold, ends[line] - threshold);
            let root = T::select(zero.lt(end), until, start / (start - end).max(tiny));
            until = until.min(T::select(zero.lt(start + (end - start) * time), root, time));
        }
        until.max(time)
    }

    /// Advances towards the goal that `aim` gives for the distance at the start. `lengthen` may take a step further: it is
    /// given the step's direction and distance, and the times between which those prove the pair apart.
    #[cfg_attr(optimized, inline(always))]
    pub fn advance(
        &self,
        kind: impl Kind,
        AdvanceLimits { t_max, steps }: AdvanceLimits,
        aim: impl Fn(T) -> Goal<T>,
        lengthen: impl Fn(Vector<T>, T, [T; 2]) -> T,
    ) -> Advancement<T> {
        let (mut time, one) = (self.unit.constant(0.0), self.unit.constant(1.0));
        let (mut is_clear, mut is_hit, mut goal) = (one.lt(one), one.lt(one), aim(time));
        let mut at_start = time;
        for step in 0..steps {
            let closest = self.closest_at(kind, time);
            if step == 0 {
                at_start = closest.distance();
                goal = aim(at_start);
            }
            let (direction, distance) = (self.direction(&closest, time), goal.distance + goal.error_bound);
            let until = lengthen(
                direction,
                distance,
                [time, self.apart_until(kind.get(), direction, distance, time)],
            );
            // A hit takes precedence over `t_max`, so that the order in which pairs lower that changes no result.
            let is_close = closest.distance().le(goal.distance + goal.tolerance) & until.le(one);
            is_hit = is_hit | goal.is_open & is_close;
            is_clear = is_clear | goal.is_open & !is_close & time.constant(t_max).lt(until);
            goal.is_open = goal.is_open & !is_clear & !is_hit & time.lt(until);
            let stride = until - time;
            time = T::select(goal.is_open, until, time);
            if !T::IS_F64 && step % PATIENCE == PATIENCE - 1 {
                let is_slow = (stride * one.constant((steps - step) as f32)).lt(one - time);
                let is_level = (at_start * one.constant(LEVEL)).lt(closest.distance());
                goal.is_open = goal.is_open & !(goal.is_touching & is_slow & is_level);
            }
            goal.is_open = goal.is_open & !goal.is_speculative;
            if !T::any(goal.is_open) {
                break;
            }
        }
        Advancement {
            time,
            is_touching: goal.is_touching,
            is_speculative: goal.is_speculative,
            is_clear,
            is_hit,
        }
    }

    /// Conservative advancement in `f32`. A pair that is proven to start within its contact distance is
    /// advanced to `resting_fraction` of its distance or to `min_separation`, and without a fraction not at all.
    #[cfg_attr(optimized, inline(always))]
    pub fn classify(
        &self,
        kind: impl Kind,
        resting_fraction: Option<f32>,
        is_speculative: T::Mask,
        bounds: AdvanceLimits,
    ) -> Advancement<T> {
        let reach = self.reach;
        self.advance(
            kind,
            bounds,
            #[cfg_attr(optimized, inline(always))]
            |at_start| {
                let upper_bound = at_start + reach.constant(DISTANCE_ERROR_BOUND);
                let is_touching = upper_bound.lt(reach);
                let resting =
                    (upper_bound * reach.constant(resting_fraction.unwrap_or(0.0))).max(self.min_separation);
                let distance = T::select(is_touching, resting, reach);
                let has_clearance = reach.constant(MIN_CLEARANCE).lt(upper_bound - distance);
                Goal {
                    distance,
                    error_bound: reach.constant(SWEEP_ERROR_BOUND),
                    tolerance: T::select(
                        has_clearance,
                        reach.constant(HIT_TOLERANCE),
                        reach.constant(f32::MIN),
                    ),
                    is_touching,
                    is_speculative: is_speculative & has_clearance & !is_touching,
                    is_open: if resting_fraction.is_some() {
                        is_touching | !is_touching
                    } else {
                        !is_touching
                    },
                }
            },
            #[cfg_attr(optimized, inline(always))]
            |_, _, [_, until]| until,
        )
    }
}

#[cfg_attr(optimized, inline(always))]
fn relative<T: Real>(&Pair { corners: [a0, a1, b0, b1, b2], .. }: &Pair<T>) -> [Vector<T>; 4] {
    [a1 - a0, b0 - a0, b1 - a0, b2 - a0]
}

/// How far each vertex of the second feature lies beyond each of the first. Spare ones come last.
#[cfg_attr(optimized, inline(always))]
fn separations<T: Real>(
    kind: ContactKind,
    &[a1, b0, b1, b2]: &[Vector<T>; 4],
    direction: Vector<T>,
) -> [T; 4] {
    let [a1, b0, b1, b2] = [direction.dot(a1), direction.dot(b0), direction.dot(b1), direction.dot(b2)];
    if kind == ContactKind::EdgeEdge { [b0, b1, b0 - a1, b1 - a1] } else { [b0, b1, b2, b2] }
}
