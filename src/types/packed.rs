//! A contact as it lies in memory, on the GPU and on the host alike.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::kind::ContactKind;

pub(crate) const FEATURE_BITS: u32 = 29;
pub(crate) const MAX_FEATURES: u64 = 1 << FEATURE_BITS;
pub(crate) const FLAG_BITS: u32 = 3;
/// Marks a pair that awaits the exact test. No key that is read back keeps it.
pub(crate) const BORDERLINE_FLAG: u32 = 1;
/// Marks a borderline pair that is likely not to be a surface contact, for the kernels of a caller who has no host to settle it.
pub(crate) const DUPLICATE_FLAG: u32 = 2;
/// Marks a pair that a limit on the GPU could not save.
pub(crate) const UNSAVED_FLAG: u32 = 4;

/// Which two features are in contact, in 8 bytes. Keys sort by kind, then `a`, then `b`.
///
/// From the top of a `u64`: 3 bits of kind, 29 of `a`, 29 of `b` and 3 of flags. Features are
/// numbered through the whole scene, body after body and each kind by itself:
/// see [`Scene::first_feature`](crate::Scene::first_feature).
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct ContactKey(u64);

impl ContactKey {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn new(kind: ContactKind, a: u32, b: u32) -> Self {
        Self(u64::from((kind as u32) << FEATURE_BITS | a) << 32 | u64::from(b << FLAG_BITS))
    }

    /// As [`new`](Self::new), with the lower of two like features first.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn of(kind: ContactKind, a: u32, b: u32) -> Self {
        if kind.is_symmetric() { Self::new(kind, a.min(b), a.max(b)) } else { Self::new(kind, a, b) }
    }

    /// The kinds of the two features.
    #[cfg_attr(optimized, inline(always))]
    pub fn kind(self) -> ContactKind {
        ContactKind::from_number(self.kind_bits() as u8)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn kind_bits(self) -> u64 {
        self.0 >> (32 + FEATURE_BITS)
    }

    /// The first feature's scene-wide number.
    #[cfg_attr(optimized, inline(always))]
    pub fn a(self) -> u32 {
        (self.0 >> 32) as u32 & (MAX_FEATURES as u32 - 1)
    }

    /// The second feature's scene-wide number.
    #[cfg_attr(optimized, inline(always))]
    pub fn b(self) -> u32 {
        self.0 as u32 >> FLAG_BITS
    }

    /// The run of each kind among sorted keys.
    pub(crate) fn by_kind(mut keys: &[Self]) -> impl Iterator<Item = &[Self]> {
        std::iter::from_fn(move || {
            let kind = keys.first()?.kind_bits();
            keys.split_off(..keys.partition_point(|key| key.kind_bits() == kind))
        })
    }

    pub(crate) fn is_borderline(self) -> bool {
        self.0 & u64::from(BORDERLINE_FLAG) != 0
    }

    pub(crate) fn without_flags(self) -> Self {
        Self(self.0 & !u64::from(BORDERLINE_FLAG | DUPLICATE_FLAG | UNSAVED_FLAG))
    }

    pub(crate) fn is_unsaved(self) -> bool {
        self.0 & u64::from(UNSAVED_FLAG) != 0
    }
}

impl fmt::Debug for ContactKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}, {})", self.kind(), self.a(), self.b())
    }
}

/// Where two features are closest, in 24 bytes: six `f32`, for the normal, the gap and two
/// coordinates `s` and `t` of the closest points.
///
/// | Kind | Weights of `a` | Weights of `b` |
/// |---|---|---|
/// | Edge-edge | 1 - s, s | 1 - t, t |
/// | The others without a box | 1 | 1 - s - t, s, t |
///
/// With a box they give a point on `b`'s surface. `s / 4` rounds to the axis of its side, and `t / 4` to 1 on
/// the upper side. What is left of each, from -1 to 1, is its place along the next two axes in turn.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct ContactGeometry {
    pub(crate) normal: [f32; 3],
    pub(crate) gap: f32,
    pub(crate) barycentric: [f32; 2],
}

impl ContactGeometry {
    /// The distance between the features less both radii: negative where they overlap.
    pub fn gap(&self) -> f32 {
        self.gap
    }

    /// The unit direction from `a` to `b`. Where their cores touch it is at right angles to both,
    /// and against a face's own normal; for two coincident points it is +x.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }
}

/// Where an edge meets a triangle, in 24 bytes: six `f32`, for the point, the weight of the edge's
/// second vertex, and those of the triangle's second and third.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct CrossingGeometry {
    point: [f32; 3],
    pub(crate) on_edge: f32,
    pub(crate) on_face: [f32; 2],
}

impl CrossingGeometry {
    /// A point that the two have in common.
    pub fn point(&self) -> [f32; 3] {
        self.point
    }
}
