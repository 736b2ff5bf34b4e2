//! Casts and probes, and their hits, as both backends hold them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;

use crate::FeatureKind;
use crate::geometry::convex::Convex;
use crate::geometry::real::widen;
use crate::geometry::solid::axes;
use crate::query::{FEATURE_BITS, MAX_FEATURES};

/// A shape that looks for features: along a direction, or all around it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Seeker {
    pub origin: [f32; 3],
    pub radius: f32,
    /// A cast's unit direction, or a box's rotation.
    pub way: [f32; 4],
    /// A capsule's other end, or a box's half extents. A sphere repeats its origin.
    pub other: [f32; 3],
    pub reach: f32,
    pub mask: u32,
    /// Counted without gaps.
    pub world: u32,
    /// The [`FeatureKind`] that its core is shaped as.
    pub kind: u32,
    /// Its place among those given.
    pub query: u32,
}

impl Seeker {
    pub fn direction(&self) -> [f32; 3] {
        [self.way[0], self.way[1], self.way[2]]
    }

    pub fn is_thin(&self) -> bool {
        self.kind == FeatureKind::Vertex as u32 && self.radius == 0.0
    }

    pub fn convex(&self) -> Convex {
        let [origin, other] = [self.origin, self.other].map(widen);
        match FeatureKind::ALL[self.kind as usize] {
            FeatureKind::Box => Convex::solid(origin, axes(self.way), other),
            kind => Convex::simplex(kind, [origin, other, other]),
        }
    }

    /// With its radius, up to rounding.
    #[inline(always)]
    pub fn bounds(&self) -> [Vec3A; 2] {
        let (origin, other) = (Vec3A::from(self.origin), Vec3A::from(self.other));
        if self.kind == FeatureKind::Box as u32 {
            let extent = (axes(self.way).abs() * widen(self.other)).as_vec3a() + self.radius;
            return [origin - extent, origin + extent];
        }
        [origin.min(other) - self.radius, origin.max(other) + self.radius]
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct PackedHit {
    pub query: u32,
    /// Its kind, above its scene-wide number.
    pub feature: u32,
    /// Minus the depth, if the two overlap from the start.
    pub distance: f32,
    pub point: [f32; 3],
    pub normal: [f32; 3],
}

impl PackedHit {
    pub fn name(kind: FeatureKind, id: u32) -> u32 {
        (kind as u32) << FEATURE_BITS | id
    }

    pub fn feature(&self) -> (FeatureKind, u32) {
        (FeatureKind::ALL[(self.feature >> FEATURE_BITS) as usize], self.feature % MAX_FEATURES as u32)
    }

    /// Hits sort by this.
    pub fn rank(&self) -> (u32, i32, u32) {
        let size = self.distance.abs().to_bits() as i32;
        (self.query, if self.distance < 0.0 { -size } else { size }, self.feature)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    First,
    Any,
    All,
}

/// A backend gives each seeker at least the hits that are wanted, in any order.
#[derive(Clone)]
pub(crate) struct Probing {
    /// In an order that keeps neighbours together.
    pub seekers: Arc<Vec<Seeker>>,
    /// Those that they look in. None is empty.
    pub sets: Vec<usize>,
    pub wanted: Wanted,
    pub are_cast: bool,
}
