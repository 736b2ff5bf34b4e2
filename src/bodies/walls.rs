//! Decides which cell vectors a fixed body repeats along.
//!
//! Images lose no contact, so a wall has them unless it already reaches wherever a wrapped particle can touch. Then
//! they would only repeat its contacts.

use glam::{BVec3, DVec2};

use super::disabled::Disabled;
use super::topology::Topology;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::periodic::{Cell, FractionalBounds};
use crate::geometry::real::widen;
use crate::types::Result;

/// `bounds` are the wall's, and `touched` those of all that the particles can touch.
pub(super) fn repeats(
    cell: &Cell,
    (topology, vertices, disabled): (&Topology, &[Sphere], &Disabled),
    bounds: FractionalBounds,
    touched: FractionalBounds,
) -> Result<BVec3> {
    let spans =
        |bounds: &FractionalBounds| bounds.lower.cmple(touched.lower) & bounds.upper.cmpge(touched.upper);
    let mut spanned = spans(&bounds);
    if !spanned.any() {
        return Ok(BVec3::TRUE);
    }
    let (inverse, origin) = (cell.inverse_matrix(), widen(cell.origin));
    let fractional = |vertex: u32| {
        let [x, y, z, _] = vertices[vertex as usize];
        inverse * (widen([x, y, z]) - origin)
    };
    // A baffle needs its images even if the floor in the same body does not.
    let components = topology.components()?;
    // A disabled box is a whole component.
    let is_enabled = |vertex: Option<u32>| vertex.is_some_and(|vertex| !disabled.has(vertex as usize));
    let components = || components.iter().filter(|component| is_enabled(component.clone().next()));
    for component in components() {
        let points = component.map(fractional).map(|point| FractionalBounds { lower: point, upper: point });
        spanned &= spans(&points.fold(FractionalBounds::EMPTY, FractionalBounds::union));
        if !spanned.any() {
            return Ok(BVec3::TRUE);
        }
    }
    // A square floor can span a slanted cell and still miss its corners.
    let reaches_corners = |[first, second]: [usize; 2]| {
        let [low, high] = [touched.lower, touched.upper].map(|bound| [bound[first], bound[second]]);
        let corners = [low, high, [low[0], high[1]], [high[0], low[1]]].map(DVec2::from);
        components().all(|component| {
            let points = component.map(fractional).map(|point| DVec2::new(point[first], point[second]));
            corners.iter().all(|&corner| hull_holds(points.clone(), corner))
        })
    };
    let mut planes =
        [[0, 1], [1, 2], [0, 2]].into_iter().filter(|plane| plane.iter().all(|&index| spanned.test(index)));
    Ok(if planes.all(reaches_corners) { !spanned } else { BVec3::TRUE })
}

/// Whether `target` lies inside the points' convex hull: some chord passes it on the left, and some on the right.
fn hull_holds(mut points: impl Iterator<Item = DVec2>, target: DVec2) -> bool {
    // For the points below it and those above, the least and the greatest run over rise.
    let mut slopes = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
    points.any(|point| {
        let offset = point - target;
        if offset.y != 0.0 {
            let ([least, greatest], slope) =
                (&mut slopes[usize::from(offset.y > 0.0)], offset.x / offset.y.abs());
            (*least, *greatest) = (least.min(slope), greatest.max(slope));
        }
        let [below, above] = slopes;
        below[0] + above[0] < 0.0 && below[1] + above[1] > 0.0
    })
}
