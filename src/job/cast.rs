//! Casts and probes, and their hits, as both backends hold them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::input::Input;
use super::{Job, Work};
use crate::geometry::cast::ray::{Ray, RayTriangle};
use crate::geometry::cast::shape::{self, CastHit};
use crate::geometry::distance::convex::Convex;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::obb::axes;
use crate::geometry::real::widen;
use crate::types::{FEATURE_BITS, FeatureKind, MAX_COORDINATE, MAX_FEATURES, Result, memory};

/// The most nearest features of one probe. A kernel meets that many within its budget, and so bounds its search.
pub(crate) const MAX_NEAREST: u32 = 128;

/// A reach beyond any two points in range.
pub(crate) const UNLIMITED: f32 = 8.0 * MAX_COORDINATE;
/// Fewer query shapes than this share too little of the BVH to gain from an order.
pub(crate) const MIN_SORTED: usize = 1 << 12;

/// A ray or shape that is cast along a direction, or a probe at rest.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct QueryShape {
    pub origin: [f32; 3],
    pub radius: f32,
    /// A cast's unit direction, or an OBB's rotation.
    pub direction: [f32; 4],
    /// A capsule's other end, or an OBB's half extents. A sphere repeats its origin.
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

impl QueryShape {
    pub fn direction(&self) -> [f32; 3] {
        [self.direction[0], self.direction[1], self.direction[2]]
    }

    pub fn is_thin(&self) -> bool {
        self.kind == FeatureKind::Vertex as u32 && self.radius == 0.0
    }

    /// If it is cast and has no size.
    #[inline]
    pub fn ray(&self, is_cast: bool) -> Option<Ray> {
        (is_cast && self.is_thin()).then(|| Ray::new(self.origin, self.direction()))
    }

    pub fn convex(&self) -> Convex {
        let [origin, other] = [self.origin, self.other].map(widen);
        match FeatureKind::ALL[self.kind as usize] {
            FeatureKind::Box => Convex::obb(origin, axes(self.direction), other),
            kind => Convex::simplex(kind, [origin, other, other]),
        }
    }

    /// With its radius, up to rounding.
    #[cfg_attr(optimized, inline(always))]
    pub fn bounds(&self) -> [Vec3A; 2] {
        let (origin, other) = (Vec3A::from(self.origin), Vec3A::from(self.other));
        if self.kind == FeatureKind::Box as u32 {
            let extent = (axes(self.direction).abs() * widen(self.other)).as_vec3a() + self.radius;
            return [origin - extent, origin + extent];
        }
        [origin.min(other) - self.radius, origin.max(other) + self.radius]
    }
}

/// A ray of a large batch: the `TangencyRay` of `shaders/shared/hits.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct PackedRay {
    pub origin: [f32; 3],
    pub reach: f32,
    pub direction: [f32; 3],
    pub mask: u32,
}

/// Rays in the caller's order, which a GPU sorts itself and the CPU takes as they come. Each wants one hit.
#[derive(Clone, Default)]
pub(crate) struct Rays {
    /// Valid, and with unit directions. Empty if they are on the device.
    pub packed: Arc<Vec<PackedRay>>,
    pub world: u32,
}

impl Rays {
    pub fn query_shape(&self, query: u32) -> QueryShape {
        let PackedRay { origin, reach, direction: [x, y, z], mask } = self.packed[query as usize];
        let (direction, kind) = ([x, y, z, 0.0], FeatureKind::Vertex as u32);
        QueryShape {
            origin,
            radius: 0.0,
            direction,
            other: origin,
            reach,
            mask,
            world: self.world,
            kind,
            query,
        }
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
    /// The weights of the feature's second and third vertex.
    pub barycentric: [f32; 2],
}

impl PackedHit {
    pub fn name(kind: FeatureKind, id: u32) -> u32 {
        (kind as u32) << FEATURE_BITS | id
    }

    pub fn feature(&self) -> (FeatureKind, u32) {
        (FeatureKind::ALL[(self.feature >> FEATURE_BITS) as usize], self.feature % MAX_FEATURES as u32)
    }

    /// Whether a kernel left it to a [`HitTest`]. Unless it is of [`Rays`], its `query` is then its query shape's place in the kernel's buffer.
    pub fn is_borderline(&self) -> bool {
        self.normal == [0.0; 3]
    }

    /// Hits sort by this.
    pub fn rank(&self) -> (u32, i32, u32) {
        let size = self.distance.abs().to_bits() as i32;
        (self.query, if self.distance < 0.0 { -size } else { size }, self.feature)
    }
}

/// The host's test of a query shape against a feature: all of the CPU's, and those that a kernel could not decide.
pub(crate) struct HitTest<'a> {
    pub input: &'a Input,
    pub query_shape: &'a QueryShape,
    /// As [`QueryShape::ray`] gives it.
    pub ray: Option<&'a Ray>,
    pub is_cast: bool,
}

impl HitTest<'_> {
    /// `corners` are those of a triangle of no thickness, if they are at hand.
    #[inline]
    pub fn hit(
        &self,
        kind: FeatureKind,
        id: u32,
        corners: Option<[Vec3A; 3]>,
        reach: f32,
    ) -> Option<PackedHit> {
        self.meet(kind, id, corners, reach).map(|met| self.pack(kind, id, met))
    }

    /// The same for a particle that is at hand, and a probe that is a point or a sphere.
    #[inline]
    pub fn hit_sphere(&self, id: u32, sphere: Sphere, reach: f32) -> Option<PackedHit> {
        self.meet_sphere(sphere, reach).map(|met| self.pack(FeatureKind::Vertex, id, met))
    }

    #[inline]
    fn pack(
        &self,
        kind: FeatureKind,
        id: u32,
        CastHit { distance, point, normal, barycentric }: CastHit,
    ) -> PackedHit {
        PackedHit {
            query: self.query_shape.query,
            feature: PackedHit::name(kind, id),
            distance: distance as f32,
            point: point.as_vec3().into(),
            normal: normal.as_vec3().into(),
            barycentric,
        }
    }

    #[inline]
    fn meet_sphere(&self, [centre @ .., radius]: Sphere, reach: f32) -> Option<CastHit> {
        let own = (widen(self.query_shape.origin), self.query_shape.radius.into());
        shape::closest_point_of_sphere(own, (widen(centre), radius.into()), reach.into())
    }

    #[inline]
    fn meet(&self, kind: FeatureKind, id: u32, corners: Option<[Vec3A; 3]>, reach: f32) -> Option<CastHit> {
        if let Some(ray) = self.ray.filter(|_| kind == FeatureKind::Face) {
            match corners
                .or_else(|| self.thin_corners(id))
                .map(|corners| ray.intersect_triangle(corners, reach))
            {
                Some(RayTriangle::Misses) => return None,
                Some(RayTriangle::Meets(met)) => return Some(met),
                Some(RayTriangle::EdgeOn) | None => {}
            }
        }
        if !self.is_cast && kind == FeatureKind::Vertex && self.query_shape.kind == FeatureKind::Vertex as u32
        {
            return self.meet_sphere(self.input.vertices[id as usize], reach);
        }
        let (query_shape, feature) = (
            (self.query_shape.convex(), self.query_shape.radius.into()),
            self.input.convex(kind, id, glam::DVec3::ZERO),
        );
        if self.is_cast {
            return shape::cast(
                &query_shape,
                widen(self.query_shape.direction()).normalize(),
                &feature,
                reach.into(),
            );
        }
        shape::closest_point(&query_shape, &feature, reach.into())
    }

    fn thin_corners(&self, face: u32) -> Option<[Vec3A; 3]> {
        let vertices = self.input.tables.vertices(FeatureKind::Face, face);
        let corners = vertices.map(|vertex| Vec4::from(self.input.vertices[vertex as usize]));
        (corners[0].w == 0.0).then(|| corners.map(Vec3A::from_vec4))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HitMode {
    First,
    Any,
    All,
    /// So many of a point or sphere's nearest, as the host ranks them.
    Nearest,
}

/// A backend gives each query shape at least the hits that are wanted, in any order.
#[derive(Clone)]
pub(crate) struct CastBatch {
    /// In an order that keeps neighbours together.
    pub query_shapes: Arc<Vec<QueryShape>>,
    /// In their place. The CPU takes them only if the batch is thin.
    pub rays: Option<Rays>,
    /// Whether all are rays, and meet only triangles of no thickness.
    pub is_thin: bool,
    /// Those that they look in. None is empty.
    pub sets: Vec<usize>,
    pub mode: HitMode,
    /// How many hits each query shape keeps, unless it keeps all.
    pub wanted: u32,
    pub is_cast: bool,
}

impl CastBatch {
    /// Of points and other shapes at rest, which want one hit each.
    pub fn of_probes(query_shapes: Arc<Vec<QueryShape>>, sets: Vec<usize>, mode: HitMode) -> Self {
        Self { query_shapes, rays: None, is_thin: false, sets, mode, wanted: 1, is_cast: false }
    }
}

impl Job {
    /// A job of casts or probes, less those whose place among the given ones passes `is_left_out`.
    pub fn without_query_shapes(mut self, is_left_out: impl Fn(u32) -> bool) -> Result<Self> {
        if let Work::Cast(batch) = &mut self.work {
            memory::unshare(&mut batch.query_shapes)?.retain(|query_shape| !is_left_out(query_shape.query));
        }
        Ok(if self.work.is_empty() { Self::empty() } else { self })
    }
}

/// Sorts the hits, and keeps the first so many of each query shape.
pub(crate) fn rank_hits(hits: &mut Vec<PackedHit>, wanted: u32) {
    let is_in_place = |(place, pair): (usize, &[PackedHit])| {
        let is_wanted =
            hits.get(place.saturating_add(wanted as usize)).is_none_or(|later| later.query != pair[0].query);
        is_wanted && pair[0].rank() <= pair[1].rank()
    };
    if hits.par_windows(2).enumerate().with_min_len(MIN_SORTED).all(is_in_place) {
        return;
    }
    if !hits.is_sorted_by_key(PackedHit::rank) {
        hits.par_sort_unstable_by_key(PackedHit::rank);
    }
    let (mut query, mut kept) = (0, 0);
    hits.retain(|hit| {
        kept = if std::mem::replace(&mut query, hit.query) == hit.query { kept + 1 } else { 1 };
        kept <= wanted
    });
}
