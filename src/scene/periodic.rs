//! Periodic boxes, as the caller gives them.

use std::sync::Arc;

use rayon::prelude::*;

use super::COPY_BLOCK;
use super::validate::AXES;
use crate::geometry::period::Period;
use crate::geometry::sphere::Sphere;
use crate::job::Stamp;
use crate::{Error, MAX_COORDINATE, Result, memory};

/// A side must exceed twice the reach by this factor, so that rounding cannot bring a second image within it.
const HEADROOM: f64 = 1.00001;

/// A box whose opposite faces are joined, for [`Scene::set_periodic_box`](crate::Scene::set_periodic_box).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct PeriodicBox {
    lower: [f32; 3],
    upper: [f32; 3],
    axes: [bool; 3],
}

impl PeriodicBox {
    /// The box between two corners, periodic on every axis.
    pub fn new(lower: [f32; 3], upper: [f32; 3]) -> Self {
        Self { lower, upper, axes: [true; 3] }
    }

    /// Chooses which of x, y and z are periodic. On the others the corners mean nothing.
    pub fn axes(self, axes: [bool; 3]) -> Self {
        Self { axes, ..self }
    }

    /// For each axis that is periodic, where its lower and upper faces lie.
    pub fn faces(&self) -> [Option<[f32; 2]>; 3] {
        [0, 1, 2].map(|axis| self.axes[axis].then_some([self.lower[axis], self.upper[axis]]))
    }
}

/// A scene's box, and its particles' images in it.
pub(super) struct Wrapping {
    pub period: Period,
    axes: [bool; 3],
    images: Arc<Vec<Sphere>>,
    /// The two largest.
    radii: [f32; 2],
    made: Option<Stamp>,
}

impl Wrapping {
    pub fn new(PeriodicBox { lower, upper, axes }: PeriodicBox) -> Result<Self> {
        for axis in (0..3).filter(|&axis| axes[axis]) {
            let (lower, upper) = (lower[axis], upper[axis]);
            if !(-MAX_COORDINATE <= lower && lower < upper && upper <= MAX_COORDINATE) {
                return Err(Error::InvalidPeriodicBox { axis: AXES[axis], lower, upper });
            }
        }
        let period = Period::new([0, 1, 2].map(|axis| axes[axis].then_some([lower[axis], upper[axis]])));
        Ok(Self { period, axes, images: Arc::default(), radii: [0.0; 2], made: None })
    }

    /// The images of `particles`, which last changed at `changed`, if the box is large enough for `margin`.
    pub fn images(&mut self, particles: &[Sphere], changed: Stamp, margin: f32) -> Result<Arc<Vec<Sphere>>> {
        if self.made != Some(changed) {
            self.wrap(particles)?;
            self.made = Some(changed);
        }
        let reach = f64::from(self.radii[0]) + f64::from(self.radii[1]) + f64::from(margin);
        let is_too_small =
            |&axis: &usize| self.axes[axis] && self.period.side(axis) <= 2.0 * reach * HEADROOM;
        match (0..3).find(is_too_small) {
            Some(axis) => Err(Error::PeriodicBoxTooSmall {
                axis: AXES[axis],
                side: self.period.side(axis) as f32,
                reach: reach as f32,
            }),
            None => Ok(Arc::clone(&self.images)),
        }
    }

    fn wrap(&mut self, particles: &[Sphere]) -> Result<()> {
        // A query in flight keeps the old images.
        let mut images = Arc::into_inner(std::mem::take(&mut self.images)).unwrap_or_default();
        self.made = None;
        memory::resize_for_overwrite(&mut images, particles.len())?;
        let period = &self.period;
        let with =
            |[first, second]: [f32; 2], radius: f32| [first.max(radius), second.max(first.min(radius))];
        self.radii = images
            .par_iter_mut()
            .zip(particles)
            .with_min_len(COPY_BLOCK)
            .fold(
                || [0.0; 2],
                |largest, (image, &[x, y, z, radius])| {
                    *image = [period.wrap(0, x), period.wrap(1, y), period.wrap(2, z), radius];
                    with(largest, radius)
                },
            )
            .reduce(|| [0.0; 2], |largest, [first, second]| with(with(largest, first), second));
        self.images = Arc::new(images);
        Ok(())
    }
}
