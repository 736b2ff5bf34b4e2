//! The constants by which the host and the kernels limit each vertex's motion. docs/limits.md gives the methods.

/// A vertex that is hit keeps this share of the motion that is safe, which leaves its neighbours room to change theirs.
pub(crate) const BACK_OFF: f32 = 0.8;
/// It is slowed so many times before it is frozen.
pub(crate) const SLOWDOWNS: u8 = 3;
/// A smaller fraction counts as none. Step after step of those would close a gap to nothing.
pub(crate) const MIN_FRACTION: f32 = 1.0 / 1024.0;
/// Of the share of its distance that a pair keeps under a driven body.
pub(crate) const SHARE_BITS: i32 = 6;

/// Under displacement bounds, each of two features may close this share of their distance, so a tenth is left.
pub(crate) const BOUND_SHARE: f32 = 0.45;
/// Twice the tolerance of a gap in docs/library.md, which also covers the rounding of a bound.
pub(crate) const GAP_TOLERANCE: f32 = 2e-5;
pub(crate) const FLUSHED_GAP: f32 = 2e-30;
