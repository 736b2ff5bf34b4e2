//! Counts the triangles that a ray along +x crosses, in a stackless traversal.

use crate::cpu::bvh::Bvh;
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::counts::Counts;
use crate::cpu::simd::{LANES, set_bits};
use crate::geometry::winding::ray_crossing;
use crate::job::bvh::{Node, leaf_node};
use crate::job::winding::WindingPoint;

/// The sum of the crossings' signs, or `None` if the point is on a triangle.
pub(super) fn count(
    bvh: &Bvh<6>,
    primitives: &Primitives<'_>,
    point: &WindingPoint,
    counts: &mut Counts,
) -> Option<i32> {
    let ([x, y, z], leaves) = (point.position, bvh.leaves_in(primitives, point.world()));
    let is_met =
        |[_, y0, z0, x1, y1, z1]: [f32; 6]| (y0 <= y) & (y <= y1) & (z0 <= z) & (z <= z1) & (x <= x1);
    let mut at = leaves.start.checked_sub(1).map_or(0, |before| bvh.nodes[leaf_node(before)].escape as usize);
    let mut sum = 0;
    loop {
        let Node { lo: [x0, y0, z0], hi: [x1, y1, z1], link, escape } = bvh.nodes[at];
        counts.nodes_visited += 1;
        if is_met([x0, y0, z0, x1, y1, z1]) {
            if at % 2 == 0 {
                at = link as usize;
                continue;
            }
            let leaf = &bvh.leaves[at / 2];
            let lanes =
                (0..LANES).fold(0, |lanes, lane| lanes | u32::from(is_met(leaf.primitive(lane))) << lane);
            for lane in set_bits(lanes & bvh.occupied_lanes(at / 2)) {
                counts.pair_tests += 1;
                sum += ray_crossing(point.position, primitives.triangle(leaf.ids[lane]))?;
            }
        }
        at = escape as usize;
        if at / 2 >= leaves.end {
            return Some(sum);
        }
    }
}
