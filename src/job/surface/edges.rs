//! The surface contacts of two edges.
//!
//! Where an edge is nearest at its end, that vertex's contact with a face says the same. So ends count only against segments.

use glam::DVec3;

use super::{Surroundings, TIE};
use crate::types::FeatureKind;

#[derive(Clone, Copy)]
struct Edge {
    id: u32,
    vertices: [u32; 2],
    ends: [DVec3; 2],
    is_segment: bool,
}

impl Edge {
    fn along(&self) -> DVec3 {
        self.ends[1] - self.ends[0]
    }
}

impl Surroundings<'_> {
    pub(super) fn keep_edges(&self, ids: [u32; 2]) -> bool {
        let tables = &self.input.tables;
        let [a, b] = ids.map(|id| {
            let [first, second, _] = tables.vertices(FeatureKind::Edge, id);
            let ends = [self.position(first), self.position(second)];
            Edge { id, vertices: [first, second], ends, is_segment: tables.is_segment(id) }
        });
        if !(a.is_segment || b.is_segment) {
            return self.keep_crossed(&a, &b);
        }
        self.keep_two_ends(&a, &b)
            .or_else(|| self.keep_one_end(&a, &b))
            .unwrap_or_else(|| self.keep_crossed(&a, &b))
    }

    /// `None` unless an end of each segment is locally nearest to the other end. The lowest edges at those two get the contact.
    fn keep_two_ends(&self, a: &Edge, b: &Edge) -> Option<bool> {
        let verdict = |[of_a, of_b]: [usize; 2]| {
            let offset = b.ends[of_b] - a.ends[of_a];
            let carriers = [self.carrier(a, of_a, offset, b)?, self.carrier(b, of_b, -offset, a)?];
            Some(carriers == [a.id, b.id])
        };
        let ends = [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter(|_| a.is_segment && b.is_segment);
        ends.filter_map(verdict).max()
    }

    /// `None` unless an end of one edge is locally nearest to the inside of a segment. The lowest edge at that end gets the contact.
    fn keep_one_end(&self, a: &Edge, b: &Edge) -> Option<bool> {
        let verdict = |(own, end, other): (&Edge, usize, &Edge)| {
            let start = other.ends[0] - own.ends[end];
            let (along, length) = (-start.dot(other.along()), other.along().length_squared());
            (other.is_segment && 0.0 < along && along < length).then_some(())?;
            Some(self.carrier(own, end, start + other.along() * (along / length), other)? == own.id)
        };
        [(a, 0, b), (a, 1, b), (b, 0, a), (b, 1, a)].into_iter().filter_map(verdict).max()
    }

    /// The lowest edge at an end, unless an edge there rises towards the `other`, which is at `offset`, or the mesh is flat there.
    fn carrier(&self, edge: &Edge, end: usize, offset: DVec3, other: &Edge) -> Option<u32> {
        let (vertex, length) = (edge.vertices[end], other.along().length());
        let is_touching = offset.length() <= TIE * (length + edge.along().length());
        let towards = if is_touching { DVec3::ZERO } else { offset.normalize() };
        let (mut lowest, mut is_flat, tables) = (None, !is_touching, &self.input.tables);
        for (id, [first, second, _]) in
            self.input.tables.holding(FeatureKind::Edge, [vertex; 2], other.vertices)
        {
            let spoke = self.position(if first == vertex { second } else { first }) - edge.ends[end];
            let rise = towards.dot(spoke.normalize_or_zero());
            if rise > self.slope {
                return None;
            }
            is_flat &= over_length(rise, spoke.length(), length).abs() <= self.slope;
            lowest = lowest.or(Some(id));
        }
        let is_surrounded = tables.incident(FeatureKind::Face, vertex).len()
            >= tables.incident(FeatureKind::Edge, vertex).len();
        lowest.filter(|_| !(is_flat && is_surrounded))
    }

    /// Whether the two are not parallel, are closest inside both, and each is a ridge as the other sees it.
    fn keep_crossed(&self, a: &Edge, b: &Edge) -> bool {
        let (along_a, along_b, offset) = (a.along(), b.along(), b.ends[0] - a.ends[0]);
        let normal = along_a.cross(along_b);
        let (squared, lengths) =
            (normal.length_squared(), [along_a.length_squared(), along_b.length_squared()]);
        let (s, t) = (offset.cross(along_b).dot(normal), offset.cross(along_a).dot(normal));
        let is_inside = (0.0 < s) & (s < squared) & (0.0 < t) & (t < squared);
        if !(is_inside & (squared > self.slope * self.slope * lengths[0] * lengths[1])) {
            return false;
        }
        let (normal, [a_length, b_length]) = (normal / squared.sqrt(), lengths.map(f64::sqrt));
        let height = offset.dot(normal);
        let (towards_b, is_touching) =
            (normal * height.signum(), height.abs() <= TIE * (a_length + b_length));
        self.is_ridge(a, towards_b, (b, b_length), is_touching)
            && self.is_ridge(b, -towards_b, (a, a_length), is_touching)
    }

    /// Whether no face at an edge rises `towards` the other edge, and the faces do not lie flat on both sides.
    /// Edges that touch have no side to rise to.
    fn is_ridge(
        &self,
        edge: &Edge,
        towards: DVec3,
        (other, length): (&Edge, f64),
        is_touching: bool,
    ) -> bool {
        let (along, mut is_flat, mut has_sides) = (edge.along(), true, [false; 2]);
        for (_, vertices) in self.input.tables.holding(FeatureKind::Face, edge.vertices, other.vertices) {
            let Some(apex) = vertices.into_iter().find(|vertex| !edge.vertices.contains(vertex)) else {
                continue;
            };
            let wing = (self.position(apex) - edge.ends[0]).reject_from(along);
            let width = wing.length();
            if width == 0.0 {
                continue;
            }
            let rise = over_length(towards.dot(wing) / width, width, length);
            if rise > self.slope && !is_touching {
                return false;
            }
            is_flat &= rise.abs() <= self.slope;
            has_sides[usize::from(wing.dot(towards.cross(along)) > 0.0)] = true;
        }
        !(is_flat && has_sides == [true; 2])
    }
}

/// What a `slope` over one `width` would add up to along a longer edge. Without it, a rod would pass through a finely divided cylinder.
fn over_length(slope: f64, width: f64, length: f64) -> f64 {
    slope * (length / width.max(f64::MIN_POSITIVE.sqrt())).max(1.0)
}
