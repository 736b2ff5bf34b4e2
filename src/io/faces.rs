//! Triangulates a file's polygons.

use earcut::Earcut;
use glam::{DVec3, Vec3};

use super::delaunay;
use super::error::{Fault, push};
use crate::bodies::BodyData;

/// Minimum-area triangulation takes cubic time. It serves small faces, and larger ones that cross themselves.
const SMALL_FACE: usize = 32;
const MAX_SEARCHED_CORNERS: usize = 128;
/// A triangle's height over its longest side, at or below which it is a sliver.
const SLIVER_RATIO: f64 = 1e-3;

/// Faces as they are read, which may be before their vertices.
#[derive(Default)]
pub(super) struct Faces {
    corners: Vec<u32>,
    ends: Vec<usize>,
}

impl Faces {
    pub fn push(&mut self, corners: &[u32]) -> Result<(), Fault> {
        if corners.len() < 3 {
            return Err(Fault::new(format!("a face needs 3 vertices or more, and has {}", corners.len())));
        }
        corners.iter().try_for_each(|&corner| push(&mut self.corners, corner))?;
        push(&mut self.ends, self.corners.len())
    }

    /// As [`push`](Self::push), for a format whose writers give a segment as a face of two corners.
    pub fn push_or_segment(&mut self, corners: &[u32], segments: &mut Vec<[u32; 2]>) -> Result<(), Fault> {
        match *corners {
            [a, b] => push(segments, [a, b]),
            _ => self.push(corners),
        }
    }

    /// Gives a body its triangles, face by face and wound as their faces are. Every corner must be in range.
    pub fn add_to(self, mut body: BodyData) -> Result<BodyData, Fault> {
        let mut start = 0;
        for &end in &self.ends {
            let face = &self.corners[std::mem::replace(&mut start, end)..end];
            let triangles = if face.len() > 3 { triangulate(face, &body.positions) } else { Vec::new() };
            let fan = (2..face.len()).map(|last| [0, last - 1, last]).filter(|_| triangles.is_empty());
            for indices in fan.chain(triangles.iter().copied()) {
                push(&mut body.triangles, indices.map(|index| face[index]))?;
            }
        }
        if self.corners.len() > 3 * self.ends.len() {
            body.polygons = Some((self.corners, self.ends));
        }
        Ok(body)
    }
}

/// An index from 0 into `count` vertices.
pub(super) fn vertex(value: f64, count: u64) -> Result<u32, Fault> {
    let number = value as u32;
    if f64::from(number) != value || u64::from(number) >= count {
        return Err(Fault::new(format!(
            "vertex {value} is out of range, since the file has {count}, counted from 0"
        )));
    }
    Ok(number)
}

/// A triangle strip's triangles, all wound alike. A strip repeats a vertex to turn a corner, which makes no triangle.
pub(super) fn strip_triangles(strip: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let triangles =
        strip.windows(3).enumerate().map(|(index, run)| [run[index % 2], run[1 - index % 2], run[2]]);
    triangles.filter(|[a, b, c]| a != b && b != c && c != a)
}

/// Triangles as indices into the face. Empty if a triangle fan is valid.
fn triangulate(face: &[u32], positions: &[[f32; 3]]) -> Vec<[usize; 3]> {
    let corners: Vec<_> =
        face.iter().map(|&corner| Vec3::from(positions[corner as usize]).as_dvec3()).collect();
    let fan = || corners[1..].windows(2).map(|side| [corners[0], side[0], side[1]]);
    let normal: DVec3 = fan().map(twice_area).sum();
    if fan().all(|triangle| twice_area(triangle).dot(normal) > 0.0 && sliver_cost(triangle) == 0.0) {
        return Vec::new();
    }
    if corners.len() <= SMALL_FACE {
        min_area_triangulation(&corners)
    } else {
        by_projection(&corners, normal)
    }
}

fn twice_area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// Corners on one line make a sliver, whose edges would touch their neighbours.
fn sliver_cost([a, b, c]: [DVec3; 3]) -> f64 {
    let min = SLIVER_RATIO * a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    if twice_area([a, b, c]).length() <= min { min } else { 0.0 }
}

/// By dynamic programming. An invalid triangulation of a planar face overlaps itself or leaves the face, and so has
/// more area. A non-planar face keeps all its corners.
fn min_area_triangulation(corners: &[DVec3]) -> Vec<[usize; 3]> {
    // For the corners from one index to another: the minimum cost, and the apex over the side between the two.
    let count = corners.len();
    let mut best = vec![vec![(0.0, 0); count]; count];
    for (first, last) in (2..count).flat_map(|span| (span..count).map(move |last| (last - span, last))) {
        let with_apex = |apex: usize| {
            let triangle = [first, apex, last].map(|index| corners[index]);
            let own = twice_area(triangle).length() + sliver_cost(triangle);
            (best[first][apex].0 + best[apex][last].0 + own, apex)
        };
        let min = (first + 1..last).map(with_apex).min_by(|a, b| a.0.total_cmp(&b.0));
        best[first][last] = min.expect("a corner lies between");
    }
    let (mut triangles, mut sides) = (Vec::new(), vec![[0, count - 1]]);
    while let Some([first, last]) = sides.pop() {
        if last - first > 1 {
            let apex = best[first][last].1;
            triangles.push([first, apex, last]);
            sides.extend([[first, apex], [apex, last]]);
        }
    }
    triangles
}

/// Constrained Delaunay triangulation of the projected face. If that is not simple, a small face gets the minimum-area
/// triangulation and a large one ear clipping.
fn by_projection(corners: &[DVec3], normal: DVec3) -> Vec<[usize; 3]> {
    // Dropping an axis rounds nothing, so corners on one line stay on it.
    let axis = normal.abs().max_position();
    let outline: Vec<_> = corners.iter().map(|corner| [1, 2].map(|step| corner[(axis + step) % 3])).collect();
    let is_searchable = corners.len() <= MAX_SEARCHED_CORNERS;
    let mut triangles = match delaunay::triangles(&outline) {
        Some(triangles) if !is_searchable || triangles.len() + 2 == corners.len() => triangles,
        _ if is_searchable => return min_area_triangulation(corners),
        _ => {
            let mut indices = Vec::new();
            Earcut::new().earcut_slice(&outline, &[], &mut indices);
            indices.as_chunks().0.to_vec()
        }
    };
    for triangle in &mut triangles {
        if twice_area(triangle.map(|index| corners[index]))[axis] * normal[axis] < 0.0 {
            triangle.swap(1, 2);
        }
    }
    triangles
}
