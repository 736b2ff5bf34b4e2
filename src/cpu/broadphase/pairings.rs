//! How the primitives of two BVHs are compared. `shaders/broadphase/pairings/` holds the twins.

use std::marker::PhantomData;

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::packet::Image;
use crate::cpu::bvh::shapes::{Aabbs, BoundingVolume, Spheres, overlap};
use crate::geometry::aabb::FLUSH_ERROR_BOUND;
use crate::geometry::distance::sphere::{RELATIVE_ERROR_BOUND, Separation};
use crate::geometry::real::Verdict;
use crate::job::Job;

/// Query primitives of `Q` numbers against target primitives of `T`.
pub(crate) trait Pairing<const Q: usize, const T: usize>: Copy + Sync {
    type Target: BoundingVolume<T>;

    /// If not, the code for periodic images drops out.
    const MAY_BE_PERIODIC: bool;
    /// If so, [`test`](Self::test) compares only AABBs.
    const FINDS_CANDIDATES: bool;

    /// Whether each pair's own AABBs come within the margin, and what is known of it. `image` is the target's, with the
    /// query leaf's place in its packet.
    fn test<V: Simd>(
        &self,
        query: [f32x16<V>; Q],
        target: [f32x16<V>; T],
        image: Option<(&Image, usize)>,
    ) -> (mask32x16<V>, Verdict<f32x16<V>>);

    /// What `f32` proves of whether the pairs are [pair tests](crate::job::ExactTests::is_pair_test). `size` is the query
    /// leaf's [`rounding_size`](crate::geometry::aabb::rounding_size).
    fn nearness<V: Simd>(
        &self,
        query: [f32x16<V>; Q],
        target: [f32x16<V>; T],
        image: Option<(&Image, usize)>,
        size: f32,
    ) -> Verdict<f32x16<V>>;
}

#[derive(Clone, Copy)]
pub(crate) struct SpherePairs<const PERIODIC: bool> {
    margin: f32,
}

impl<const PERIODIC: bool> SpherePairs<PERIODIC> {
    pub fn new(job: &Job) -> Self {
        Self { margin: job.margin }
    }
}

impl<const PERIODIC: bool> Pairing<4, 4> for SpherePairs<PERIODIC> {
    type Target = Spheres;
    const MAY_BE_PERIODIC: bool = PERIODIC;
    const FINDS_CANDIDATES: bool = false;

    #[cfg_attr(optimized, inline(always))]
    fn test<V: Simd>(
        &self,
        a: [f32x16<V>; 4],
        b: [f32x16<V>; 4],
        image: Option<(&Image, usize)>,
    ) -> (mask32x16<V>, Verdict<f32x16<V>>) {
        let margin = f32x16::splat(a[0].simd, self.margin);
        let Some((&Image { translation: [x, y, z], ref errors, .. }, leaf)) = image else {
            let separation = Separation::new(a, b, margin);
            return (separation.offset.extent().simd_le(separation.reach), separation.verdict());
        };
        let separation = Separation::new(a, [b[0] + x, b[1] + y, b[2] + z, b[3]], margin);
        let error = f32x16::splat(a[0].simd, errors[0][leaf] + errors[1][leaf] + errors[2][leaf]);
        (separation.offset.extent().simd_le(separation.reach), separation.inexact_verdict(error))
    }

    #[cfg_attr(optimized, inline(always))]
    fn nearness<V: Simd>(
        &self,
        a: [f32x16<V>; 4],
        mut b: [f32x16<V>; 4],
        image: Option<(&Image, usize)>,
        _: f32,
    ) -> Verdict<f32x16<V>> {
        let mut error = 0.0;
        if let Some((Image { translation, errors, .. }, leaf)) = image {
            for axis in 0..3 {
                (b[axis], error) = (b[axis] + translation[axis], error + errors[axis][leaf]);
            }
        }
        let Separation { offset, reach, .. } = Separation::new(a, b, f32x16::splat(a[0].simd, self.margin));
        let (excess, error) = (offset.extent() - reach, reach * RELATIVE_ERROR_BOUND + error);
        Verdict { possible: excess.simd_le(error + FLUSH_ERROR_BOUND), certain: excess.simd_le(-error) }
    }
}

/// The AABBs of primitives of shape `S` against AABBs.
pub(crate) struct Overlaps<S> {
    margin: f32,
    query: PhantomData<fn(S)>,
}

impl<S> Overlaps<S> {
    pub fn new(job: &Job) -> Self {
        Self { margin: job.primitive_margin(), query: PhantomData }
    }
}

impl<S> Clone for Overlaps<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Overlaps<S> {}

impl<const Q: usize, S: BoundingVolume<Q>> Pairing<Q, 6> for Overlaps<S> {
    type Target = Aabbs;
    const MAY_BE_PERIODIC: bool = true;
    const FINDS_CANDIDATES: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn test<V: Simd>(
        &self,
        a: [f32x16<V>; Q],
        mut b: [f32x16<V>; 6],
        image: Option<(&Image, usize)>,
    ) -> (mask32x16<V>, Verdict<f32x16<V>>) {
        if let Some((Image { translation, errors, .. }, leaf)) = image {
            for axis in 0..3 {
                b[axis] = b[axis] + translation[axis] - errors[axis][leaf];
                b[3 + axis] = b[3 + axis] + translation[axis] + errors[axis][leaf];
            }
        }
        // Rounding keeps order, so a last step before a comparison needs no padding.
        let m = self.margin;
        let hit = overlap(S::aabbs(a), [[b[0] - m, b[1] - m, b[2] - m], [b[3] + m, b[4] + m, b[5] + m]]);
        (hit, Verdict { possible: hit, certain: hit })
    }

    #[cfg_attr(optimized, inline(always))]
    fn nearness<V: Simd>(
        &self,
        a: [f32x16<V>; Q],
        mut b: [f32x16<V>; 6],
        image: Option<(&Image, usize)>,
        size: f32,
    ) -> Verdict<f32x16<V>> {
        let mut error =
            (b[3] - b[0]) * RELATIVE_ERROR_BOUND + (size * RELATIVE_ERROR_BOUND + 2.0 * FLUSH_ERROR_BOUND);
        if let Some((Image { translation, errors, .. }, leaf)) = image {
            for axis in 0..3 {
                (b[axis], b[3 + axis]) = (b[axis] + translation[axis], b[3 + axis] + translation[axis]);
                error += 3.0 * errors[axis][leaf];
            }
        }
        let [lo, hi] = S::aabbs(a);
        let gap = (lo[0] - b[3])
            .max(b[0] - hi[0])
            .max((lo[1] - b[4]).max(b[1] - hi[1]))
            .max((lo[2] - b[5]).max(b[2] - hi[2]));
        Verdict { possible: gap.simd_le(error + self.margin), certain: gap.simd_le(-error + self.margin) }
    }
}
