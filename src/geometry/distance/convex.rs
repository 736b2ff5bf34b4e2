//! The signed distance between any two of a point, a segment, a triangle and an OBB.
//!
//! The separating axis test (SAT) gives the penetration depth. Once that is taken out, the closest points are
//! those of a corner and a shape, or of two edges. The shapes have so few features that these are enumerated,
//! with no GJK.

use glam::{DMat3, DVec3};

use super::closest::{self, TINY};
use super::features::SMALLEST_FRAME;
use crate::geometry::real::Real;
use crate::types::FeatureKind;

/// Exceeds the rounding in a distance, in a frame's units.
pub(crate) const CONVEX_TIE: f64 = 256.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Convex {
    pub kind: FeatureKind,
    /// An OBB's centre, or the first corner of the others.
    pub centre: DVec3,
    /// An OBB's axes, or the offsets to the corners, the last repeated to make three.
    pub spans: DMat3,
    /// An OBB's half extents, or ones.
    pub half: DVec3,
}

/// How two shapes lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// Minus the penetration depth, if they overlap.
    pub distance: f64,
    /// From the first to the second.
    pub normal: DVec3,
    /// Of the second.
    pub point: DVec3,
}

/// Two shapes with the first at the origin, scaled by a power of two to a size near 1.
pub(crate) struct ConvexPair {
    pub a: Convex,
    pub b: Convex,
    pub unit: f64,
}

impl Convex {
    pub fn simplex(kind: FeatureKind, corners: [DVec3; 3]) -> Self {
        let spans = DMat3::from_cols(DVec3::ZERO, corners[1] - corners[0], corners[2] - corners[0]);
        Self { kind, centre: corners[0], spans, half: DVec3::ONE }
    }

    pub fn obb(centre: DVec3, spans: DMat3, half: DVec3) -> Self {
        Self { kind: FeatureKind::Box, centre, spans, half }
    }

    fn is_obb(&self) -> bool {
        self.kind == FeatureKind::Box
    }

    fn size(&self) -> f64 {
        if self.is_obb() {
            return self.half.max_element();
        }
        self.spans.y_axis.abs().max(self.spans.z_axis.abs()).max_element()
    }

    fn scaled(&self, centre: DVec3, scale: f64) -> Self {
        let [of_spans, of_half] = if self.is_obb() { [1.0, scale] } else { [scale, 1.0] };
        Self { centre: centre * scale, spans: self.spans * of_spans, half: self.half * of_half, ..*self }
    }

    /// An OBB's corners are numbered by a bit for each axis, set on its upper side.
    pub fn corner(&self, number: usize) -> DVec3 {
        if !self.is_obb() {
            return self.centre + self.spans.col(number);
        }
        let signs = [1, 2, 4].map(|bit| if number & bit == 0 { -1.0 } else { 1.0 });
        self.centre + self.spans * (self.half * DVec3::from(signs))
    }

    fn corners(&self) -> impl Iterator<Item = DVec3> {
        (0..[1, 2, 3, 8][self.kind as usize]).map(|number| self.corner(number))
    }

    fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> {
        (0..[0, 1, 3, 12][self.kind as usize]).map(|number| {
            let (bit, others) = (1 << (number / 4), number % 4);
            let low = others & (bit - 1) | (others & !(bit - 1)) << 1;
            let ends = if self.is_obb() { [low, low | bit] } else { [number, (number + 1) % 3] };
            ends.map(|end| self.corner(end))
        })
    }

    /// Of its edges.
    fn directions(&self) -> impl Iterator<Item = DVec3> {
        (0..[0, 1, 3, 3][self.kind as usize]).map(|number| match self.is_obb() {
            true => self.spans.col(number),
            false => self.spans.col((number + 1) % 3) - self.spans.col(number),
        })
    }

    fn normals(&self) -> impl Iterator<Item = DVec3> {
        (0..[0, 0, 1, 3][self.kind as usize]).map(|number| match self.is_obb() {
            true => self.spans.col(number),
            false => perpendicular(self.spans.y_axis, self.spans.z_axis),
        })
    }

    /// The interval that it projects to on `axis`.
    pub fn span(&self, axis: DVec3) -> [f64; 2] {
        let (middle, along) = (self.centre.dot(axis), self.spans.transpose() * axis);
        if self.is_obb() {
            let extent = along.abs().dot(self.half);
            return [middle - extent, middle + extent];
        }
        [middle + along.min_element(), middle + along.max_element()]
    }

    /// From `point` to the shape's closest point.
    fn offset_from(&self, point: DVec3) -> DVec3 {
        let (first, DMat3 { y_axis, z_axis, .. }) = (self.centre - point, self.spans);
        let [b0, b1, b2] = [first, first + y_axis, first + z_axis].map(Into::into);
        match self.kind {
            FeatureKind::Vertex => first,
            FeatureKind::Edge => closest::vertex_edge(b0, b1).offset.into(),
            FeatureKind::Face => closest::vertex_face(b0, b1, b2).offset.into(),
            FeatureKind::Box => {
                let local = self.spans.transpose() * first;
                self.spans * (local - local.clamp(-self.half, self.half))
            }
        }
    }
}

impl ConvexPair {
    /// `reach` is a length that must be below 2 in the frame too.
    pub fn new(a: &Convex, b: &Convex, reach: f64) -> Self {
        let offset = b.centre - a.centre;
        let size = offset.abs().max_element().max(a.size()).max(b.size()).max(reach);
        let unit = size.max(SMALLEST_FRAME.into()).octave();
        Self { a: a.scaled(DVec3::ZERO, 1.0 / unit), b: b.scaled(offset, 1.0 / unit), unit }
    }

    /// How far the second lies beyond the first along a unit direction: a lower bound on their distance.
    pub fn apart_along(&self, axis: DVec3) -> f64 {
        self.b.span(axis)[0] - self.a.span(axis)[1]
    }

    /// `None` if an axis shows them to be more than `limit` apart.
    pub fn separation(&self, limit: f64) -> Option<Separation> {
        let Self { a, mut b, .. } = *self;
        let (apart, axis) = self.best_axis(limit)?;
        let depth = (-apart).max(0.0);
        b.centre += axis * depth;
        let (offset, point) = closest_points(&a, &b, axis, apart.max(0.0));
        let distance = offset.length();
        // The axis is free of the rounding that tilts a short offset.
        let is_along = depth > CONVEX_TIE || offset.distance(axis * distance) <= CONVEX_TIE;
        let normal = if is_along { axis } else { offset / distance };
        Some(Separation { distance: distance - depth, normal, point: point - axis * depth })
    }

    /// SAT over face normals and cross products of edges: the largest separation, and its axis.
    fn best_axis(&self, limit: f64) -> Option<(f64, DVec3)> {
        let Self { a, b, .. } = self;
        let crossed = a.directions().flat_map(|u| b.directions().map(move |v| perpendicular(u, v)));
        let mut best: Option<(f64, DVec3)> = None;
        for axis in b.normals().chain(a.normals()).chain(crossed) {
            if axis.length_squared() <= TINY.into() {
                continue;
            }
            let axis = axis.normalize();
            let ([a_lo, a_hi], [b_lo, b_hi]) = (a.span(axis), b.span(axis));
            let tried = if b_lo - a_hi > a_lo - b_hi { (b_lo - a_hi, axis) } else { (a_lo - b_hi, -axis) };
            if tried.0 > limit {
                return None;
            }
            best = best.filter(|best| best.0 >= tried.0).or(Some(tried));
        }
        // Points and parallel segments have none, and no depth.
        let beside = || {
            let along = a.directions().chain(b.directions()).find_map(DVec3::try_normalize);
            (0.0, along.map_or(DVec3::X, |along| along.any_orthonormal_vector()))
        };
        Some(best.unwrap_or_else(beside))
    }
}

/// The offset between the closest points, and that of `b`. They lie `apart` along `axis`.
fn closest_points(a: &Convex, b: &Convex, axis: DVec3, apart: f64) -> (DVec3, DVec3) {
    let nearer = |best: (DVec3, DVec3), tried: (DVec3, DVec3)| {
        if tried.0.length_squared() < best.0.length_squared() { tried } else { best }
    };
    let mut best = (DVec3::INFINITY, DVec3::ZERO);
    if a.kind == FeatureKind::Vertex || b.kind != FeatureKind::Vertex {
        let tried = a.corners().map(|corner| (b.offset_from(corner), corner));
        best = tried.map(|(offset, corner)| (offset, corner + offset)).fold(best, nearer);
    }
    if a.kind != FeatureKind::Vertex {
        best = b.corners().map(|corner| (-a.offset_from(corner), corner)).fold(best, nearer);
    }
    let distance = best.0.length();
    if best.0.distance(axis * apart) <= CONVEX_TIE {
        return best;
    }
    // An edge that lies further back along the axis than the best so far cannot beat it.
    let (a_front, b_front) = (a.span(axis)[1], b.span(axis)[0]);
    for [a0, a1] in a.edges().filter(|[p, q]| b_front - p.dot(axis).max(q.dot(axis)) < distance) {
        for [b0, b1] in b.edges().filter(|[p, q]| p.dot(axis).min(q.dot(axis)) - a_front < distance) {
            let closest = closest::edge_edge((a1 - a0).into(), (b0 - a0).into(), (b1 - a0).into());
            best = nearer(best, (closest.offset.into(), b0 + (b1 - b0) * closest.barycentric[1]));
        }
    }
    best
}

/// At right angles to both, even where they are nearly parallel.
fn perpendicular(u: DVec3, v: DVec3) -> DVec3 {
    u.cross(closest::across(v.into(), u.into()).into())
}
