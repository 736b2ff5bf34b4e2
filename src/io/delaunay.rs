//! The constrained Delaunay triangulation of a polygon, which has no needless slivers.

use std::collections::BTreeMap;

use spade::handles::{FixedVertexHandle, OUTER_FACE};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use crate::types::Random;

type Mesh = ConstrainedDelaunayTriangulation<Point2<f64>>;

/// Triangles as indices into the outline. `None` if it crosses itself or has a corner that is not finite.
pub(super) fn triangles(outline: &[[f64; 2]]) -> Option<Vec<[usize; 3]>> {
    let (mut mesh, vertices) = with_corners(outline)?;
    let sides = || (0..vertices.len()).map(|at| (vertices[at], vertices[(at + 1) % vertices.len()]));
    // An edge that the outline takes twice, as on the way to a hole and back, has the inside on both sides.
    let mut boundary = Vec::new();
    for (from, to) in sides().filter(|(from, to)| from != to) {
        let edges = mesh.try_add_constraint(from, to);
        if edges.is_empty() {
            return None;
        }
        boundary.extend(edges.into_iter().map(|edge| edge.as_undirected().index()));
    }
    let mut is_boundary = vec![false; mesh.num_undirected_edges()];
    boundary.into_iter().for_each(|edge| is_boundary[edge] ^= true);

    let mut indices = vec![0; mesh.num_vertices()];
    vertices.iter().enumerate().rev().for_each(|(index, vertex)| indices[vertex.index()] = index);
    let (mut triangles, mut is_seen) = (Vec::new(), vec![false; mesh.num_all_faces()]);
    is_seen[OUTER_FACE.index()] = true;
    // A flood fill from the hull by the even-odd rule: edges to cross, and whether this side of each is inside.
    let mut front: Vec<_> = mesh.convex_hull().map(|edge| (edge, false)).collect();
    while let Some((edge, was_inside)) = front.pop() {
        let edge = edge.rev();
        if std::mem::replace(&mut is_seen[edge.face().index()], true) {
            continue;
        }
        let is_inside = was_inside != is_boundary[edge.as_undirected().index()];
        if is_inside {
            triangles.push([edge, edge.next(), edge.prev()].map(|side| indices[side.from().index()]));
        }
        front.extend([(edge.next(), is_inside), (edge.prev(), is_inside)]);
    }
    Some(triangles)
}

/// Randomised incremental insertion, which flips a constant number of edges for each corner on average.
/// The search for each starts at the nearest earlier one along the outline.
fn with_corners(outline: &[[f64; 2]]) -> Option<(Mesh, Vec<FixedVertexHandle>)> {
    let (mut mesh, point) = (Mesh::new(), |at: usize| mitigate_underflow(outline[at].into()));
    let mut order: Vec<_> = (1..outline.len()).collect();
    order.sort_by_cached_key(|&at| Random::new(0, at as u64).bits());
    let mut vertices = BTreeMap::from([(0, mesh.insert(point(0)).ok()?)]);
    for at in order {
        let (_, &hint) = vertices.range(..at).next_back()?;
        vertices.insert(at, mesh.insert_with_hint(point(at), hint).ok()?);
    }
    Some((mesh, vertices.into_values().collect()))
}
