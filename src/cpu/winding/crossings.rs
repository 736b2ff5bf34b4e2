//! Counts the triangles that a ray along +x crosses, on the wide BVH.

use fearless_simd::{Level, prelude::*};

use crate::cpu::bvh::Bvh;
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::bvh::shapes::load;
use crate::cpu::counts::Counts;
use crate::cpu::simd::{LANES, dispatch, set_bits};
use crate::geometry::winding::ray_crossing;
use crate::job::winding::WindingPoint;

/// Keeps its stack from point to point.
pub(super) struct CrossingCounter {
    level: Level,
    stack: Vec<u32>,
}

impl CrossingCounter {
    pub fn new(level: Level) -> Self {
        Self { level, stack: Vec::new() }
    }

    /// The sum of the crossings' signs, or `None` if the point is on a triangle.
    pub fn count(
        &mut self,
        bvh: &Bvh<6>,
        primitives: &Primitives<'_>,
        point: &WindingPoint,
        counts: &mut Counts,
    ) -> Option<i32> {
        let (leaves, mut sum) = (bvh.leaves_in(primitives, point.world()).unwrap_or(0..bvh.leaves.len()), 0);
        self.stack.clear();
        self.stack.push(2 * (bvh.wide.nodes.len() as u32 - 1));
        dispatch!(self.level, simd => {
            while let Some(child) = self.stack.pop() {
                let place = child as usize / 2;
                counts.nodes_visited += 1;
                if child % 2 == 0 {
                    let node = &bvh.wide.nodes[place];
                    for lane in set_bits(met(simd, &node.columns, point.position)) {
                        if leaves.start < node.ends[lane] as usize && (node.firsts[lane] as usize) < leaves.end {
                            self.stack.push(node.children[lane]);
                        }
                    }
                    continue;
                }
                let leaf = &bvh.leaves[place];
                for lane in set_bits(met(simd, &leaf.columns, point.position) & bvh.occupied_lanes(place)) {
                    counts.pair_tests += 1;
                    sum += ray_crossing(point.position, primitives.triangle(leaf.ids[lane]))?;
                }
            }
            Some(sum)
        })
    }
}

/// A bit for each AABB that the ray meets.
#[cfg_attr(optimized, inline(always))]
fn met<V: Simd>(simd: V, aabbs: &[[f32; LANES]; 6], [x, y, z]: [f32; 3]) -> u32 {
    let [_, y0, z0, x1, y1, z1] = load(simd, aabbs);
    (y0.simd_le(y) & y1.simd_ge(y) & z0.simd_le(z) & z1.simd_ge(z) & x1.simd_ge(x)).to_bitmask() as u32
}
