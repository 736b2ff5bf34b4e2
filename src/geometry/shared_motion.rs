//! The motion that most points have in common, by a trimmed least-squares fit.

use glam::{DMat3, DVec3, Vec3};

/// Where a point was, and where it is.
pub(crate) type Path = [DVec3; 2];

/// The share of the paths that a fit must explain. The rest may be outliers.
pub(crate) const INLIERS: f64 = 0.9;
/// A fit with more freedom is taken only if it cuts the residuals to this share, so that noise is not fitted.
pub(crate) const REQUIRED_GAIN: f64 = 0.8;
const ROTATION_STEPS: usize = 5;

/// The affine map that moves `x` by `translation + gradient (x - centre)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SharedMotion {
    /// These two are `f32`, so that tests in either precision use the same map.
    pub centre: Vec3,
    pub translation: Vec3,
    pub gradient: DMat3,
    /// No distance shrinks to less than this share of itself.
    pub min_stretch: f64,
}

/// What a fit may choose.
#[derive(Clone, Copy)]
pub(crate) enum Freedom {
    None,
    Translation,
    Rigid,
}

impl SharedMotion {
    pub const REST: Self =
        Self { centre: Vec3::ZERO, translation: Vec3::ZERO, gradient: DMat3::ZERO, min_stretch: 1.0 };

    /// A deformation about the origin.
    pub fn strain(gradient: DMat3) -> Self {
        let norm = gradient.to_cols_array().iter().map(|entry| entry * entry).sum::<f64>().sqrt();
        Self { gradient, min_stretch: 1.0 - norm, ..Self::REST }
    }

    /// The part of a point's motion that is its own.
    #[inline]
    pub fn residual(&self, [from, to]: Path) -> DVec3 {
        to - from - self.translation.as_dvec3() - self.gradient * (from - self.centre.as_dvec3())
    }

    /// Improves on `self`, and gives the length that nearly all residuals are then within. There must be a path.
    pub fn fit(self, paths: &[Path], freedom: Freedom) -> (Self, f64) {
        let mut best = (self, self.spread(paths));
        let rotations: &[bool] = match freedom {
            Freedom::None => return best,
            Freedom::Translation => &[false],
            // The first rotation shows which paths are outliers.
            Freedom::Rigid => &[false, true, true],
        };
        let median = |axis| quantile(paths.iter().map(|&path| self.residual(path)[axis]), 0.5) as f32;
        let mut trial = Self { translation: self.translation + Vec3::from([0, 1, 2].map(median)), ..self };
        let mut spread = trial.spread(paths);
        for &rotates in rotations {
            let is_inlier = |path: &Path| trial.residual(*path).length() <= 2.0 * spread;
            trial =
                trial.least_squares(&paths.iter().copied().filter(is_inlier).collect::<Vec<_>>(), rotates);
            spread = trial.spread(paths);
            if spread < REQUIRED_GAIN * best.1 {
                best = (trial, spread);
            }
        }
        best
    }

    fn spread(&self, paths: &[Path]) -> f64 {
        quantile(paths.iter().map(|&path| self.residual(path).length_squared()), INLIERS).sqrt()
    }

    fn least_squares(self, paths: &[Path], rotates: bool) -> Self {
        let [from, to] =
            [0, 1].map(|end| paths.iter().map(|path| path[end]).sum::<DVec3>() / paths.len() as f64);
        let mut fit = Self { centre: from.as_vec3(), translation: Vec3::ZERO, ..self };
        if rotates {
            let covariance = paths.iter().map(|&[p, q]| outer(q - to, p - from)).sum();
            fit.gradient = nearest_rotation(covariance, self.gradient + DMat3::IDENTITY) - DMat3::IDENTITY;
        }
        Self { translation: fit.residual([from, to]).as_vec3(), ..fit }
    }
}

/// Newton's method for the orthogonal Procrustes problem. Every step is a rotation, so it need not converge.
fn nearest_rotation(covariance: DMat3, mut rotation: DMat3) -> DMat3 {
    for _ in 0..ROTATION_STEPS {
        let rest = covariance * rotation.transpose();
        let torque = (0..3).map(|axis| DVec3::AXES[axis].cross(rest.col(axis))).sum::<DVec3>();
        // The small excess keeps this invertible for points on a line.
        let trace = rest.diagonal().element_sum().abs() * (1.0 + 1e-6);
        let inertia = DMat3::from_diagonal(DVec3::splat(trace)) - (rest + rest.transpose()) * 0.5;
        let turn = inertia.inverse() * torque;
        let Some(axis) = turn.try_normalize() else {
            break;
        };
        rotation = DMat3::from_axis_angle(axis, turn.length().atan()) * rotation;
    }
    rotation
}

pub(crate) fn outer(column: DVec3, row: DVec3) -> DMat3 {
    DMat3::from_cols(column * row.x, column * row.y, column * row.z)
}

/// Of values that are not none.
pub(crate) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    let rank = (values.len() as f64 * share) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;
    use crate::types::Random;

    #[test]
    fn a_rigid_motion_is_found_among_outliers_in_a_cloud_a_plane_and_a_line() {
        let (mut random, turn) = (Random::new(1, 0), DQuat::from_scaled_axis(DVec3::new(0.3, -0.5, 0.2)));
        for extent in [DVec3::ONE, DVec3::new(1.0, 1.0, 0.0), DVec3::X] {
            let path = |index: u32| {
                let from = random.in_cube() * extent + 100.0;
                let own = random.gaussian() * if index.is_multiple_of(50) { 5.0 } else { 1e-4 };
                [from, turn * from + DVec3::Y + own]
            };
            let paths: Vec<_> = (0..200).map(path).collect();
            let (motion, spread) = SharedMotion::REST.fit(&paths, Freedom::Rigid);
            let linear = motion.gradient + DMat3::IDENTITY;
            assert!(spread < 4e-4, "{extent}: {spread}");
            assert!((linear * linear.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-12));
        }
    }

    #[test]
    fn noise_is_no_shared_motion() {
        let mut random = Random::new(2, 0);
        let path = |_| {
            let from = random.in_cube();
            [from, from + 0.01 * random.gaussian()]
        };
        let paths: Vec<_> = (0..200).map(path).collect();
        assert_eq!(SharedMotion::REST.fit(&paths, Freedom::Rigid).0, SharedMotion::REST);
    }
}
