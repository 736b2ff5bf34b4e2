//! Axis-aligned bounding boxes (AABBs), rounded outwards.

use super::distance::sphere::AABB_GROWTH;

/// The lower corner, then the upper.
pub(crate) type Aabb = [[f32; 3]; 2];

/// Exceeds all that a driver can lose from an AABB by flushing subnormal numbers (2^-126 each).
pub(crate) const FLUSH_ERROR_BOUND: f32 = 1e-36;

/// The margin to grow a query's AABB by, so that it meets the AABB of anything within `margin`.
pub(crate) fn aabb_margin(margin: f32) -> f32 {
    margin * AABB_GROWTH + FLUSH_ERROR_BOUND
}

/// Grows an AABB by `margin`, and by one float more to undo a rounding.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn grow([lo, hi]: Aabb, margin: f32) -> Aabb {
    [lo.map(|x| (x - margin).next_down()), hi.map(|x| (x + margin).next_up())]
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn union(a: Aabb, b: Aabb) -> Aabb {
    [
        std::array::from_fn(|axis| a[0][axis].min(b[0][axis])),
        std::array::from_fn(|axis| a[1][axis].max(b[1][axis])),
    ]
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn overlap(a: Aabb, b: Aabb) -> bool {
    (0..3).fold(true, |meet, axis| meet & (a[0][axis] <= b[1][axis]) & (b[0][axis] <= a[1][axis]))
}

/// What the padding of an AABB's faces goes by. The gap between two AABBs of a BVH is below the true one by at most
/// [`RELATIVE_ERROR_BOUND`](super::distance::sphere::RELATIVE_ERROR_BOUND) times this of one and a side of the other:
/// their radii are grown by 9 ULP, and the faces move by 7 ULP of their coordinates.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn rounding_size([lo, hi]: Aabb) -> f32 {
    let largest = (0..3).fold(0.0, |largest, axis| (-lo[axis]).max(hi[axis]).max(largest));
    0.5 * largest + (hi[0] - lo[0])
}

/// The sum of an AABB's sides, by which a BVH's growth is measured.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn size([lo, hi]: Aabb) -> f32 {
    (hi[0] - lo[0]) + (hi[1] - lo[1]) + (hi[2] - lo[2]) + SMALLEST_SIZE
}

/// Keeps a ratio of sizes finite.
pub(crate) const SMALLEST_SIZE: f32 = 1e-30;
/// Ratios of sizes are cut to this, which keeps the GPU's sums of their cubes in range.
pub(crate) const MAX_SIZE_RATIO: f32 = 100.0;
