//! A contact as it lies in memory, on the GPU and on the host alike.

use std::fmt;

use bytemuck::{Pod, Zeroable};

const FEATURE_BITS: u32 = 29;
pub(crate) const MAX_FEATURES: u64 = 1 << FEATURE_BITS;
pub(crate) const FLAG_BITS: u32 = 3;
/// Marks a pair that the referee has yet to decide. No key that is read back keeps it.
pub(crate) const BORDERLINE_FLAG: u32 = 1;

/// The kinds of feature that a contact joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ContactKind {
    /// Two particles.
    VertexVertex,
}

impl ContactKind {
    /// The name that files use, such as `vertex-vertex`.
    pub fn name(self) -> &'static str {
        match self {
            Self::VertexVertex => "vertex-vertex",
        }
    }
}

impl fmt::Display for ContactKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Which two features are in contact, in 8 bytes. Keys sort by kind, then `a`, then `b`.
///
/// From the top of a `u64`: 3 bits of kind, 29 of `a`, 29 of `b` and 3 of flags. Features are
/// numbered through the whole scene, body after body.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct ContactKey(u64);

impl ContactKey {
    #[inline(always)]
    pub(crate) fn new(a: u32, b: u32) -> Self {
        Self(u64::from(a) << 32 | u64::from(b << FLAG_BITS))
    }

    /// The kinds of the two features.
    pub fn kind(self) -> ContactKind {
        ContactKind::VertexVertex
    }

    /// The first feature's scene-wide number.
    #[inline(always)]
    pub fn a(self) -> u32 {
        (self.0 >> 32) as u32 & (MAX_FEATURES as u32 - 1)
    }

    /// The second feature's scene-wide number.
    #[inline(always)]
    pub fn b(self) -> u32 {
        self.0 as u32 >> FLAG_BITS
    }

    pub(crate) fn is_borderline(self) -> bool {
        self.0 & u64::from(BORDERLINE_FLAG) != 0
    }

    pub(crate) fn settled(self) -> Self {
        Self(self.0 & !u64::from(BORDERLINE_FLAG))
    }
}

impl fmt::Debug for ContactKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}, {})", self.kind(), self.a(), self.b())
    }
}

/// Where two features are closest, in 24 bytes: six `f32`, for the normal, the gap and two
/// coordinates of the closest points within their features, which are 0 for vertices.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct ContactGeometry {
    pub(crate) normal: [f32; 3],
    pub(crate) gap: f32,
    pub(crate) along: [f32; 2],
}

impl ContactGeometry {
    pub(crate) fn between_vertices(gap: f32, normal: [f32; 3]) -> Self {
        Self { normal, gap, along: [0.0; 2] }
    }

    /// The distance between the features less both radii: negative where they overlap.
    pub fn gap(&self) -> f32 {
        self.gap
    }

    /// The unit direction from `a` to `b`. For coincident centres it is +x.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }
}
