//! A few spheres around a large shape's vertices, so that bounding it takes no work for each.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use glam::{DVec3, UVec3, Vec3A};
use rayon::prelude::*;

use crate::geometry::real::widen;
use crate::types::{Result, memory};

/// There are at most so many spheres along each axis.
const CELLS: u32 = 16;
/// An axis is rounded to multiples of this, so that a steady spin has the same one in every step.
const AXIS_STEP: f64 = 1.0 / (1 << 24) as f64;

/// The sphere around the vertices in each cell of a grid.
#[derive(Debug)]
pub(super) struct Cover {
    /// Each with its run of the `members`.
    spheres: Vec<(DVec3, f64, Range<usize>)>,
    members: Vec<u32>,
    /// The last rounded axis that was asked for, and the vertices' largest distance from it.
    last_arm: Mutex<(DVec3, f64)>,
    /// The diagonal of their AABB.
    pub width: f64,
}

impl Cover {
    pub fn new(vertices: &[[f32; 3]]) -> Result<Self> {
        let join = |[lo, hi]: [Vec3A; 2], at: Vec3A| [lo.min(at), hi.max(at)];
        let points = || vertices.iter().map(|&vertex| Vec3A::from(vertex));
        let [lower, upper] = points().fold([Vec3A::MAX, Vec3A::MIN], join);
        let scale = CELLS as f32 / (upper - lower).max_element();
        let cell_of = |at: Vec3A| {
            let cell = ((at - lower) * scale).as_uvec3().min(UVec3::splat(CELLS - 1));
            ((cell.x * CELLS + cell.y) * CELLS + cell.z) as usize
        };
        let mut cells = vec![([Vec3A::MAX, Vec3A::MIN], 0); CELLS.pow(3) as usize];
        for at in points() {
            let (bounds, count) = &mut cells[cell_of(at)];
            (*bounds, *count) = (join(*bounds, at), *count + 1);
        }

        // Each count becomes the place of the cell's next member.
        let (mut spheres, mut members, mut end) = (Vec::new(), Vec::new(), 0);
        for (bounds, next) in cells.iter_mut().filter(|(_, count)| *count > 0) {
            let [lo, hi] = bounds.map(|corner| corner.as_dvec3());
            spheres.push((lo.midpoint(hi), lo.distance(hi) / 2.0, end..end + *next));
            (*next, end) = (end, end + *next);
        }
        memory::resize_for_overwrite(&mut members, vertices.len())?;
        for (vertex, at) in (0..).zip(points()) {
            let (_, next) = &mut cells[cell_of(at)];
            members[*next] = vertex;
            *next += 1;
        }
        Ok(Self { spheres, members, last_arm: Mutex::default(), width: (upper - lower).as_dvec3().length() })
    }

    pub fn spheres(&self) -> impl Iterator<Item = (DVec3, f64)> {
        self.spheres.iter().map(|&(centre, radius, _)| (centre, radius))
    }

    /// The largest distance of its `vertices` from a unit axis through the origin, which they lie within `radius` of.
    pub fn arm(&self, vertices: &[[f32; 3]], radius: f64, axis: DVec3) -> f64 {
        let axis = (axis / AXIS_STEP).round() * AXIS_STEP;
        let last = || self.last_arm.lock().unwrap_or_else(PoisonError::into_inner);
        let (known, mut arm) = *last();
        if known != axis {
            let furthest = |members: &[u32]| {
                let squared =
                    members.iter().map(|&own| widen(vertices[own as usize]).cross(axis).length_squared());
                squared.fold(0.0, f64::max).sqrt()
            };
            let firsts = self.spheres.iter().map(|(.., run)| furthest(&self.members[run.start..=run.start]));
            let at_least = firsts.fold(0.0, f64::max);
            let beyond = self
                .spheres
                .par_iter()
                .filter(|(centre, radius, _)| centre.cross(axis).length() + radius > at_least);
            arm = beyond.map(|(.., run)| furthest(&self.members[run.clone()])).reduce(|| at_least, f64::max);
            *last() = (axis, arm);
        }
        arm + 2.0 * AXIS_STEP * radius
    }
}
