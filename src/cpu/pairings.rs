//! How the elements of two trees are compared. `shaders/pairings/` holds the twins.

use std::marker::PhantomData;

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::shapes::{Boxes, LaneBoxes, Shape, Spheres, overlap};
use crate::geometry::period::Period;
use crate::geometry::real::Verdict;
use crate::geometry::sphere::Separation;
use crate::job::Job;

/// Query elements of `Q` numbers against target elements of `T`.
pub(super) trait Pairing<const Q: usize, const T: usize>: Copy + Sync {
    type Target: Shape<T>;

    /// Whether the boxes meet. The first is already grown by the margin.
    #[inline(always)]
    fn reaches<V: Simd>(&self, query: LaneBoxes<V>, target: LaneBoxes<V>) -> mask32x16<V> {
        overlap(query, target)
    }

    /// Whether each pair's own boxes come within the margin, and what is known of it.
    fn test<V: Simd>(
        &self,
        query: [f32x16<V>; Q],
        target: [f32x16<V>; T],
    ) -> (mask32x16<V>, Verdict<f32x16<V>>);
}

#[derive(Clone, Copy)]
pub(super) struct SpherePairs<const PERIODIC: bool> {
    margin: f32,
    period: Period,
}

impl SpherePairs<false> {
    pub fn open(job: &Job) -> Self {
        Self { margin: job.margin, period: Period::default() }
    }
}

impl SpherePairs<true> {
    pub fn periodic(job: &Job, period: Period) -> Self {
        Self { margin: job.margin, period }
    }
}

impl<const PERIODIC: bool> Pairing<4, 4> for SpherePairs<PERIODIC> {
    type Target = Spheres;

    #[inline(always)]
    fn reaches<V: Simd>(&self, query: LaneBoxes<V>, target: LaneBoxes<V>) -> mask32x16<V> {
        if !PERIODIC {
            return overlap(query, target);
        }
        let mut meet = mask32x16::splat(query[0][0].simd, true);
        for axis in 0..3 {
            let (up, down) = (query[1][axis] - target[0][axis], target[1][axis] - query[0][axis]);
            meet &= up.min(down).simd_ge(0.0) | up.max(down).simd_ge(self.period.span[axis]);
        }
        meet
    }

    #[inline(always)]
    fn test<V: Simd>(&self, a: [f32x16<V>; 4], b: [f32x16<V>; 4]) -> (mask32x16<V>, Verdict<f32x16<V>>) {
        let separation =
            Separation::new(a, b, f32x16::splat(a[0].simd, self.margin), PERIODIC.then_some(&self.period));
        (separation.offset.extent().simd_le(separation.reach), separation.verdict())
    }
}

/// The boxes of elements of shape `S` against boxes.
pub(super) struct Overlaps<S> {
    margin: f32,
    query: PhantomData<fn(S)>,
}

impl<S> Overlaps<S> {
    pub fn new(job: &Job) -> Self {
        Self { margin: job.element_margin(), query: PhantomData }
    }
}

impl<S> Clone for Overlaps<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Overlaps<S> {}

impl<const Q: usize, S: Shape<Q>> Pairing<Q, 6> for Overlaps<S> {
    type Target = Boxes;

    #[inline(always)]
    fn test<V: Simd>(&self, a: [f32x16<V>; Q], b: [f32x16<V>; 6]) -> (mask32x16<V>, Verdict<f32x16<V>>) {
        // Rounding keeps order, so a last step before a comparison needs no padding.
        let m = self.margin;
        let hit = overlap(S::boxes(a), [[b[0] - m, b[1] - m, b[2] - m], [b[3] + m, b[4] + m, b[5] + m]]);
        (hit, Verdict { possible: hit, certain: hit })
    }
}
