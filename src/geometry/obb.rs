//! An oriented bounding box (OBB) as the backends hold it.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DQuat, DVec3, Vec4};

use super::aabb::Aabb;
use super::distance::convex::Convex;
use super::real::{rounded_down, rounded_up};

/// How far either bound on an OBB's distance can be off in `f32`, in a frame's units. Axes that come from a
/// quaternion are off by 8 ULP each, and a span or an offset adds up six of them at lengths below 2.
pub(crate) const OBB_ERROR_BOUND: f32 = 256.0 * f32::EPSILON;

/// The fourth components pad it for the GPU, but for the rotation's.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Obb {
    centre: [f32; 4],
    rotation: [f32; 4],
    half: [f32; 4],
    bounds: [[f32; 4]; 2],
}

/// An OBB takes the space of this many vertices in a GPU's input.
pub(crate) const OBB_ROWS: usize = size_of::<Obb>() / size_of::<[f32; 4]>();

impl Obb {
    /// Rounds the numbers once. The OBB is then what those say, with its rotation normalised.
    pub fn new(centre: DVec3, rotation: DQuat, half: [f32; 3]) -> Self {
        let mut obb = Self {
            centre: centre.as_vec3().extend(0.0).into(),
            rotation: rotation.as_quat().into(),
            half: [half[0], half[1], half[2], 0.0],
            bounds: [[0.0; 4]; 2],
        };
        let Convex { centre, spans, half, .. } = obb.convex();
        // Wide enough for the exact test's tolerance.
        let extent = spans.abs() * half + half.element_sum() * 1e-12;
        obb.bounds = [
            (centre - extent).extend(0.0).to_array().map(rounded_down),
            (centre + extent).extend(0.0).to_array().map(rounded_up),
        ];
        obb
    }

    pub fn convex(&self) -> Convex {
        let [centre, half] = [self.centre, self.half].map(|row| Vec4::from(row).truncate().as_dvec3());
        Convex::obb(centre, axes(self.rotation), half)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn bounds(&self) -> Aabb {
        self.bounds.map(|[x, y, z, _]| [x, y, z])
    }

    /// The point of its surface that [`surface_coordinates`] gave these for.
    pub fn point(&self, [s, t]: [f32; 2]) -> [f32; 3] {
        let Convex { centre, spans, half, .. } = self.convex();
        let [axis, side] = [s, t].map(|value| (value / 4.0).round());
        let mut shares = [2.0 * side - 1.0, s - 4.0 * axis, t - 4.0 * side].map(f64::from);
        shares.rotate_right(axis as usize % 3);
        (centre + spans * (half * DVec3::from(shares))).as_vec3().into()
    }
}

pub(crate) fn axes(rotation: [f32; 4]) -> DMat3 {
    DMat3::from_quat(DQuat::from_array(rotation.map(f64::from)).normalize())
}

/// Two numbers for a point on an OBB's surface, as [`ContactGeometry`](crate::ContactGeometry) has them.
pub(crate) fn surface_coordinates(obb: &Convex, point: DVec3) -> [f32; 2] {
    let local = obb.spans.transpose() * (point - obb.centre);
    let axis = (obb.half - local.abs()).min_position();
    let shares = (local / obb.half.max(DVec3::splat(f64::MIN_POSITIVE))).clamp(DVec3::NEG_ONE, DVec3::ONE);
    let side = if local[axis] > 0.0 { 4.0 } else { 0.0 };
    [shares[(axis + 1) % 3] + 4.0 * axis as f64, shares[(axis + 2) % 3] + side].map(|value| value as f32)
}
