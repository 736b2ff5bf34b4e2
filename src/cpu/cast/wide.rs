//! A wide BVH: the binary one, collapsed into nodes of up to sixteen children that are tested at once.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use glam::Vec3A;
use rayon::prelude::*;

use super::collapse::collapse;
use crate::cpu::bvh::leaves::Leaf;
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::simd::LANES;
use crate::job::bvh::{Node, leaf_node};
use crate::types::{FeatureKind, Result, memory};

#[derive(Default)]
pub(crate) struct WideBvh {
    /// The root comes last.
    pub nodes: Vec<WideNode>,
    /// The most nodes on a path from it.
    pub height: usize,
    /// Each leaf's corners, if it has had rays or points enough to pay for them and no triangle is thick. Spare lanes are NaN.
    pub triangles: Vec<Leaf<9>>,
}

impl WideBvh {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.triangles.clear();
    }

    pub fn gather(&mut self, nodes: &[Node]) {
        if self.nodes.is_empty() {
            self.height = collapse(nodes, &mut self.nodes);
        }
    }

    /// `ids` are the BVH's, in sorted order.
    pub fn load_triangles(&mut self, primitives: &Primitives<'_>, nodes: &[Node], ids: &[u32]) -> Result<()> {
        if !self.triangles.is_empty() {
            return Ok(());
        }
        memory::resize_for_overwrite(&mut self.triangles, nodes.len() / 2 - 1)?;
        let are_thin = self.triangles.par_iter_mut().enumerate().with_min_len(256).all(|(place, leaf)| {
            let [first, end] = [place, place + 1].map(|leaf| nodes[leaf_node(leaf)].link as usize);
            leaf.columns = [[f32::NAN; LANES]; 9];
            ids[first..end].iter().enumerate().all(|(lane, &id)| {
                let corners = primitives
                    .tables
                    .vertices(FeatureKind::Face, id)
                    .map(|vertex| primitives.vertices[vertex as usize]);
                (0..9).for_each(|column| leaf.columns[column][lane] = corners[column / 3][column % 3]);
                leaf.ids[lane] = id;
                corners[0][3] == 0.0
            })
        });
        if !are_thin {
            self.triangles.clear();
        }
        Ok(())
    }
}

impl Leaf<9> {
    #[cfg_attr(optimized, inline(always))]
    pub fn corners(&self, lane: usize) -> [Vec3A; 3] {
        let [ax, ay, az, bx, by, bz, cx, cy, cz] = self.primitive(lane);
        [Vec3A::new(ax, ay, az), Vec3A::new(bx, by, bz), Vec3A::new(cx, cy, cz)]
    }
}

#[repr(C, align(64))]
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct WideNode {
    /// The lower corners, then the upper. A spare lane has an AABB that nothing reaches.
    pub columns: [[f32; LANES]; 6],
    /// Twice a wide node's place, or a leaf's node.
    pub children: [u32; LANES],
    /// The run of leaves under each child. It is empty in a spare lane.
    pub firsts: [u32; LANES],
    pub ends: [u32; LANES],
}

/// The key of a child that is not to be visited: above the bits of any limit.
pub(super) const UNREACHED: u32 = i32::MAX as u32;
pub(super) const LANE_BITS: u32 = LANES as u32 - 1;

impl WideNode {
    /// A key for each child, by which the nearest is the least: the bits of its entry, with its lane in the lowest.
    /// `leaves` are those of the query shape's world, if there are others.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn keys<V: Simd>(
        &self,
        (entries, mut is_reached): (f32x16<V>, mask32x16<V>),
        leaves: Option<&Range<usize>>,
    ) -> u32x16<V> {
        const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let simd = entries.simd;
        if let Some(leaves) = leaves {
            is_reached &= u32x16::load_array_ref(simd, &self.ends).simd_gt(leaves.start as u32)
                & u32x16::load_array_ref(simd, &self.firsts).simd_lt(leaves.end as u32);
        }
        let keys = entries.to_bits() & (UNREACHED - LANE_BITS) | u32x16::load_array_ref(simd, &LANE_NUMBERS);
        is_reached.select(keys, u32x16::splat(simd, UNREACHED))
    }
}

/// The greatest key of a child that is entered within `limit`. It is negative if the limit is.
#[cfg_attr(optimized, inline(always))]
pub(super) fn last_key(limit: f32) -> i32 {
    (limit.to_bits() | LANE_BITS) as i32
}
