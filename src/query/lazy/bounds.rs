//! An AABB in two SIMD registers.

use glam::Vec3A;

use crate::geometry::aabb::Aabb;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub lo: Vec3A,
    pub hi: Vec3A,
}

impl Bounds {
    pub const EMPTY: Self = Self { lo: Vec3A::INFINITY, hi: Vec3A::NEG_INFINITY };
    pub const ALL: Self = Self { lo: Vec3A::NEG_INFINITY, hi: Vec3A::INFINITY };

    #[inline]
    pub fn point(at: impl Into<Vec3A>) -> Self {
        let at = at.into();
        Self { lo: at, hi: at }
    }

    #[inline]
    pub fn around(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::EMPTY, Self::union)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { lo: self.lo.max(other.lo), hi: self.hi.min(other.hi) }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.lo.cmple(other.hi) & other.lo.cmple(self.hi)).all()
    }

    #[inline]
    pub fn distance_squared(&self, other: &Self) -> f32 {
        (self.lo - other.hi).max(other.lo - self.hi).max(Vec3A::ZERO).length_squared()
    }

    #[inline]
    pub fn grown(self, by: f32) -> Self {
        Self { lo: self.lo - by, hi: self.hi + by }
    }

    #[inline]
    pub fn sides(&self) -> Vec3A {
        self.hi - self.lo
    }

    /// Its largest coordinate.
    #[inline]
    pub fn magnitude(&self) -> f32 {
        (-self.lo).max(self.hi).max_element()
    }
}

impl From<Aabb> for Bounds {
    #[inline]
    fn from([lo, hi]: Aabb) -> Self {
        Self { lo: lo.into(), hi: hi.into() }
    }
}

impl From<Bounds> for Aabb {
    fn from(Bounds { lo, hi }: Bounds) -> Self {
        [lo.into(), hi.into()]
    }
}
