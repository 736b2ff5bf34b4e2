//! Rules out most of a leaf's triangles for a ray, in a frame that is sheared to make the ray an axis (Woop et al., 2013).

use fearless_simd::{f32x16, prelude::*};
use glam::Vec3A;

use crate::cpu::bvh::leaves::Leaf;
use crate::geometry::cast::ray::RAY_SLACK;
use crate::geometry::distance::features::SMALLEST_FRAME;

/// The exact test accepts a ray up to 2√2 times its slack outside an edge, and shearing stretches that by up to √3.
const SHEARED_SLACK: f32 = 8.0 * RAY_SLACK;

#[derive(Clone, Copy, Default)]
pub(super) struct ShearedRay {
    /// The last is the one that it is fastest along. The origin is in this order.
    axes: [u8; 3],
    origin: [f32; 3],
    shear: [f32; 2],
}

impl ShearedRay {
    #[cfg_attr(optimized, inline(always))]
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        let speeds = Vec3A::from(direction).abs();
        let k = speeds.cmpeq(Vec3A::splat(speeds.max_element())).bitmask().trailing_zeros().min(2) as usize;
        let (i, j) = ((k + 1) % 3, (k + 2) % 3);
        Self {
            axes: [i as u8, j as u8, k as u8],
            origin: [origin[i], origin[j], origin[k]],
            shear: [-direction[i] / direction[k], -direction[j] / direction[k]],
        }
    }

    /// A bit for each triangle, unless the ray's line surely [misses](crate::geometry::cast::ray::Ray::intersect_triangle) it.
    #[cfg_attr(optimized, inline(always))]
    pub fn may_meet<V: Simd>(&self, simd: V, triangles: &Leaf<9>) -> u32 {
        let zero = f32x16::splat(simd, 0.0);
        let (mut seen, mut depth) = ([[zero; 2]; 3], zero);
        for (seen, columns) in seen.iter_mut().zip(triangles.columns.as_chunks::<3>().0) {
            let mut offset = [zero; 3];
            for ((offset, &axis), origin) in offset.iter_mut().zip(&self.axes).zip(self.origin) {
                *offset = f32x16::load_array_ref(simd, &columns[usize::from(axis)]) - origin;
            }
            let [x, y, z] = offset;
            (*seen, depth) = ([z.mul_add(self.shear[0], x), z.mul_add(self.shear[1], y)], depth.max(z.abs()));
        }
        let ([a, b, c], mut areas, mut perimeter) = (seen, [zero; 3], zero);
        for (area, ([x, y], [next_x, next_y])) in areas.iter_mut().zip([(a, b), (b, c), (c, a)]) {
            let (side_x, side_y) = (next_x - x, next_y - y);
            (*area, perimeter) = (x.mul_sub(side_y, y * side_x), perimeter + (side_x.abs() + side_y.abs()));
        }
        // A triangle that the ray is near lies no further from its origin than this sum.
        let slack = ((depth + perimeter) * SHEARED_SLACK).mul_add(perimeter, SMALLEST_FRAME);
        let (least, greatest) = (areas[0].min(areas[1]).min(areas[2]), areas[0].max(areas[1]).max(areas[2]));
        // A spare lane fails the comparison.
        (-least).min(greatest).simd_le(slack).to_bitmask() as u32
    }
}
