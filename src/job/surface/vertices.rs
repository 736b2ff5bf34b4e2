//! The surface contacts of a vertex, with triangles or segments.

use glam::DVec3;

use super::{Surroundings, TIE};
use crate::types::FeatureKind;

/// The corners at the ends of each side. A segment has only the first.
const SIDES: [[usize; 2]; 3] = [[0, 1], [1, 2], [2, 0]];

/// The point of a simplex that is nearest to the origin.
#[derive(Clone, Copy)]
struct ClosestPoint {
    point: DVec3,
    squared: f64,
    /// The ends of the side that it is on, or twice its vertex. `None` inside a triangle.
    on: Option<[u32; 2]>,
}

impl Surroundings<'_> {
    /// A feature is dropped if a nearer one adjoins it at its closest point, or within the crease angle of that.
    /// Of two that are as near, the lower counts as nearer.
    pub(super) fn keep_vertex(&self, vertex: u32, kind: FeatureKind, id: u32) -> bool {
        let vertices = self.input.tables.vertices(kind, id);
        let corners = vertices.map(|vertex| self.position(vertex));
        let own = closest_point(vertices, corners);
        let is_outdone_at = |ends: [u32; 2]| {
            let holds_own_point = own.on == Some(ends);
            self.input.tables.holding(kind, ends, [vertex; 2]).any(|(other, theirs)| {
                let squared = || closest_point(theirs, theirs.map(|vertex| self.position(vertex))).squared;
                other != id
                    && (kind == FeatureKind::Face || self.input.tables.is_segment(other))
                    && (holds_own_point && other < id || (squared(), other) < (own.squared, id))
            })
        };
        if own.on.is_some_and(is_outdone_at) {
            return false;
        }
        let size = corners[0].abs().max(corners[1].abs()).max(corners[2].abs()).max_element();
        let radius = self.slope * own.squared.sqrt() + TIE * size;
        let is_near = |[from, to]: [usize; 2]| {
            let (start, side) = (corners[from] - own.point, corners[to] - corners[from]);
            let along = (-start.dot(side) / side.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            (start + side * along).length_squared() <= radius * radius
        };
        let parts = (0..kind.vertex_count()).map(|corner| [corner; 2]);
        let parts = parts.chain(SIDES.into_iter().filter(|_| kind == FeatureKind::Face));
        !parts.filter(|&part| is_near(part)).any(|part| is_outdone_at(part.map(|corner| vertices[corner])))
    }
}

/// The least over its vertices, its sides and its inside. Each of those is computed alike for every simplex that has it, so
/// two that share their closest point tie exactly, and a simplex is never further than one of its own parts.
#[inline]
fn closest_point(vertices: [u32; 3], corners: [DVec3; 3]) -> ClosestPoint {
    let at = |point: DVec3, on| ClosestPoint { point, squared: point.length_squared(), on };
    let nearer = |a: ClosestPoint, b: ClosestPoint| if b.squared < a.squared { b } else { a };
    let [first, second, third] = [0, 1, 2].map(|corner| at(corners[corner], Some([vertices[corner]; 2])));
    let mut nearest = nearer(nearer(first, second), third);
    for [from, to] in SIDES {
        let [from, to] = if vertices[from] < vertices[to] { [from, to] } else { [to, from] };
        let side = corners[to] - corners[from];
        let (along, length) = (-corners[from].dot(side), side.length_squared());
        if 0.0 < along && along < length {
            nearest = nearer(
                nearest,
                at(corners[from] + side * (along / length), Some([vertices[from], vertices[to]])),
            );
        }
    }
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    let is_inside =
        |[from, to]: [usize; 2]| normal.dot(corners[from].cross(corners[to] - corners[from])) > 0.0;
    if SIDES.into_iter().all(is_inside) {
        nearest = nearer(nearest, at(normal * (normal.dot(corners[0]) / normal.length_squared()), None));
    }
    nearest
}
