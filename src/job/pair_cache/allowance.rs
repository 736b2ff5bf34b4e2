//! How far a vertex may move before the cache may lack some of its pairs. One that moves further is fast.
//!
//! A pair that is not cached had a gap above the list's margin `R`. The shared motion shrinks no distance below a share
//! `σ`, and a vertex then closes the gap by at most its residual, plus its radius, less `σ` times its old radius. If that
//! is at most the allowance `(σR - margin) / 2` for all its vertices, the pair is still no contact. The bound is convex, so
//! in a sweep it holds throughout if it does at both ends.

use crate::geometry::ccd::advancement::{HIT_TOLERANCE, SWEEP_ERROR_BOUND};

/// The rounding in a residual, as a share of its terms: 8 ULP on each axis.
pub(crate) const RESIDUAL_ERROR_BOUND: f32 = 16.0 * f32::EPSILON;
/// What is left of the allowance, for the rounding that is in proportion to it.
pub(crate) const ALLOWANCE_SAFETY: f64 = 0.999;
/// A smaller allowance could be lost to underflow.
pub(crate) const MIN_ALLOWANCE: f64 = 1e-25;
/// CCD can take a pair for a hit from this share of its size beyond the margin.
pub(crate) const GRAZE: f32 = 2.0 * (HIT_TOLERANCE + SWEEP_ERROR_BOUND);
