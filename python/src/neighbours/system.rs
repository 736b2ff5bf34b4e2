//! One call's points and cell, and how they are rounded for the search.

use rayon::prelude::*;
use tangency::glam::{DMat3, DVec3};

use crate::arrays::BLOCK;
use crate::error::{InputError, Result};

/// Rounding to `f32` moves a vector by less than this share of its length. The same holds in `f64` for a few sums.
const NARROWING: f64 = f32::EPSILON as f64;
const SUMMING: f64 = 8.0 * f64::EPSILON;
/// So that the difference of two fits a shift.
const MAX_WRAP: f64 = 1e9;

pub struct System<'a> {
    pub points: &'a [[f64; 3]],
    /// Two points are neighbours if they are nearer than the cutoff plus their radii.
    pub radii: Option<&'a [f64]>,
    pub cutoff: f64,
    /// Its columns are the periodic vectors, and zero for the others.
    pub vectors: DMat3,
    /// It gives a point's place along each of those, in cells.
    pub duals: DMat3,
    pub periodic: [bool; 3],
}

impl System<'_> {
    #[inline]
    pub fn point(&self, index: usize) -> DVec3 {
        self.points[index].into()
    }

    #[inline]
    pub fn wrap(&self, index: usize) -> DVec3 {
        let place = self.duals * self.point(index);
        // Without SSE4, `floor` is a call.
        if (place.cmpge(DVec3::ZERO) & place.cmplt(DVec3::ONE)).all() { DVec3::ZERO } else { place.floor() }
    }

    /// The middle of the cell or, across it, the median of a sample: `f32` is finest there.
    pub fn centre(&self) -> DVec3 {
        let sample = (0..self.points.len())
            .step_by(self.points.len().div_ceil(63).max(1))
            .map(|index| self.point(index));
        let mut across: Vec<_> = sample.map(|point| point - self.vectors * (self.duals * point)).collect();
        let median = |axis: usize| {
            across.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            across.get(across.len() / 2).map_or(0.0, |point| point[axis])
        };
        DVec3::from([0, 1, 2].map(median)) + self.vectors * DVec3::splat(0.5)
    }

    /// It covers the rounding of the cutoff, and that of the cell's vectors in the furthest image in reach.
    pub fn margin(&self) -> f64 {
        let reach = self.cutoff + 2.0 * self.radii.unwrap_or_default().iter().copied().fold(0.0, f64::max);
        let along = |axis| (reach * self.duals.row(axis).length() + 2.0) * self.vectors.col(axis).length();
        self.cutoff + NARROWING * (self.cutoff + (0..3).map(along).sum::<f64>())
    }

    pub fn indices(&self) -> impl IndexedParallelIterator<Item = usize> {
        (0..self.points.len()).into_par_iter().with_min_len(BLOCK)
    }

    /// Wrapped, and from the centre. With it comes how far rounding that can move the point.
    #[inline]
    pub fn placed(&self, index: usize, centre: DVec3) -> (DVec3, f64) {
        let point = self.point(index);
        let near = point - self.vectors * self.wrap(index) - centre;
        (near, NARROWING * near.abs().element_sum() + SUMMING * point.abs().element_sum())
    }

    /// Writes the points in `f32`. Returns their largest rounding, and whether any was wrapped.
    pub fn narrow(&self, centre: DVec3, centres: &mut Vec<[f32; 3]>) -> Result<(f64, bool)> {
        centres.resize(self.points.len(), [0.0; 3]);
        let narrowed = self.indices().zip(centres).map(|(index, own)| {
            let ((near, rounding), wrap) = (self.placed(index, centre), self.wrap(index));
            *own = near.as_vec3().into();
            (if self.is_valid(index) { rounding } else { f64::INFINITY }, wrap != DVec3::ZERO)
        });
        let (rounding, is_wrapped) = narrowed.reduce(|| (0.0, false), |a, b| (a.0.max(b.0), a.1 | b.1));
        if rounding.is_finite() {
            return Ok((rounding, is_wrapped));
        }
        let index = self.indices().find_first(|&index| !self.is_valid(index)).unwrap_or(0);
        let message =
            format!("point {index} is {:?}, which is not finite or is too far away", self.points[index]);
        Err(InputError::new_err((message, None::<&str>, index)).into())
    }

    #[inline]
    fn is_valid(&self, index: usize) -> bool {
        self.point(index).abs().cmple(DVec3::splat(tangency::MAX_COORDINATE.into()) / 4.0).all()
            && self.wrap(index).abs().max_element() <= MAX_WRAP
    }
}
