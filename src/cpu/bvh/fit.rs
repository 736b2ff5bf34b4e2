//! Loads a BVH's primitives and fits its AABBs bottom-up, for a build and a refit alike.

use fearless_simd::{Level, f32x16, mask32x16, prelude::*, u32x16};
use rayon::prelude::*;

use super::leaves::Leaf;
use super::primitives::Primitives;
use super::shapes::{BoundingVolume, splat};
use super::topology::{PARALLEL_LEAVES, right_child};
use crate::cpu::BLOCK;
use crate::cpu::simd::dispatch;
use crate::geometry::aabb::{self, Aabb, MAX_SIZE_RATIO};
use crate::job::bvh::{MAX_LEAF_SIZE, Node, leaf_node};

/// Primitives that are fetched together, and stay in the nearest cache until they are put in columns.
const FETCH: usize = 512;
const TASK_LEAVES: usize = BLOCK / MAX_LEAF_SIZE;

/// What becomes of the leaves' AABBs when their primitives are loaded.
#[derive(Clone, Copy)]
pub(crate) enum LeafAabbs {
    /// They are set, with this skin.
    Grow(f32),
    Keep,
}

/// Returns whether the AABBs hold the primitives. `ids` are in sorted order, and `nodes` has the links.
pub(crate) fn load_leaves<const W: usize, S: BoundingVolume<W>>(
    level: Level,
    primitives: Primitives<'_>,
    ids: &[u32],
    leaves: &mut [Leaf<W>],
    nodes: &mut [Node],
    aabbs: LeafAabbs,
) -> bool {
    let task_start = |task: usize| nodes[leaf_node(leaves.len().min(task * TASK_LEAVES))].link as usize;
    let starts: Vec<_> = (0..=leaves.len().div_ceil(TASK_LEAVES)).map(task_start).collect();
    let tasks = leaves
        .par_chunks_mut(TASK_LEAVES)
        .zip(nodes.par_chunks_mut(2 * TASK_LEAVES))
        .zip(starts.par_windows(2));
    let hold = tasks.map(|((leaves, nodes), span)| {
        let ids = &ids[span[0]..span[1]];
        dispatch!(level, simd => load_task::<W, S, _>(simd, primitives, ids, leaves, nodes, aabbs))
    });
    hold.reduce(|| true, |a, b| a & b)
}

#[cfg_attr(optimized, inline(always))]
fn load_task<const W: usize, S: BoundingVolume<W>, V: Simd>(
    simd: V,
    primitives: Primitives<'_>,
    ids: &[u32],
    leaves: &mut [Leaf<W>],
    nodes: &mut [Node],
    aabbs: LeafAabbs,
) -> bool {
    const LANES: [u32; MAX_LEAF_SIZE] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    // In columns: the numbers, the radii and the ids. Each is padded for a last load.
    let stride = ids.len() + MAX_LEAF_SIZE;
    let mut gathered = vec![0.0; (W + 2) * stride];
    let mut fetched = [([0.0; W], 0.0); FETCH];
    for (ids, first) in ids.chunks(FETCH).zip((0..).step_by(FETCH)) {
        // A loop that does nothing but fetch keeps many cache misses in flight.
        for (primitive, &id) in fetched.iter_mut().zip(ids) {
            *primitive = S::primitive(&primitives, id);
        }
        for (column, numbers) in gathered.chunks_exact_mut(stride).enumerate() {
            let places = numbers[first..first + ids.len()].iter_mut().zip(&fetched).zip(ids);
            match column {
                _ if column < W => places.for_each(|((number, primitive), _)| *number = primitive.0[column]),
                _ if column == W => places.for_each(|((number, primitive), _)| *number = primitive.1),
                _ => places.for_each(|((number, _), &id)| *number = f32::from_bits(id)),
            }
        }
    }

    let (count, base, mut hold) = (leaves.len(), nodes[leaf_node(0)].link, true);
    for (number, leaf) in leaves.iter_mut().enumerate() {
        let start =
            |leaf| if leaf < count { (nodes[leaf_node(leaf)].link - base) as usize } else { ids.len() };
        let (first, last) = (start(number), start(number + 1) - 1);
        let is_own = u32x16::load_array_ref(simd, &LANES).simd_le((last - first) as u32);
        let mut volumes = splat(simd, [0.0; W]);
        for (column, lanes) in volumes.iter_mut().enumerate() {
            *lanes = own_lanes(simd, is_own, &gathered[column * stride..], first, last);
        }
        let volumes = S::thicken(
            &primitives.set,
            volumes,
            own_lanes(simd, is_own, &gathered[W * stride..], first, last),
        );
        for (column, lanes) in leaf.columns.iter_mut().zip(volumes) {
            *column = lanes.into();
        }
        leaf.ids = own_lanes(simd, is_own, &gathered[(W + 1) * stride..], first, last).to_bits().into();

        let [lo, hi] = S::aabbs(volumes);
        let lo = [lo[0].reduce_min(), lo[1].reduce_min(), lo[2].reduce_min()];
        let hi = [hi[0].reduce_max(), hi[1].reduce_max(), hi[2].reduce_max()];
        let node = &mut nodes[leaf_node(number)];
        match aabbs {
            LeafAabbs::Grow(skin) => [node.lo, node.hi] = aabb::grow([lo, hi], skin),
            // Strictly inside, which leaves the one float that undoes a rounding.
            LeafAabbs::Keep => {
                hold &= (0..3).all(|axis| node.lo[axis] < lo[axis] && hi[axis] < node.hi[axis])
            }
        }
    }
    hold
}

/// Spare lanes repeat the last.
#[cfg_attr(optimized, inline(always))]
fn own_lanes<V: Simd>(simd: V, is_own: mask32x16<V>, column: &[f32], first: usize, last: usize) -> f32x16<V> {
    is_own.select(
        f32x16::from_slice(simd, &column[first..first + MAX_LEAF_SIZE]),
        f32x16::splat(simd, column[last]),
    )
}

/// Sets the internal nodes' AABBs from the leaves', and returns the BVH's growth.
///
/// `nodes` holds two nodes for each entry of `sizes`: its internal node's size when built, which is set if `is_new`.
pub(crate) fn fit_branches(nodes: &mut [Node], sizes: &mut [f32], is_new: bool) -> f32 {
    if sizes.len() == 1 {
        (nodes[0].lo, nodes[0].hi) = (nodes[1].lo, nodes[1].hi);
        return 1.0;
    }
    subtree(nodes, sizes, 0, 0, is_new).1 / (sizes.len() - 1) as f32
}

/// Returns the AABB and summed growth of the subtree over `sizes.len()` leaves from `first`.
fn subtree(nodes: &mut [Node], sizes: &mut [f32], first: usize, root: usize, is_new: bool) -> (Aabb, f32) {
    let (leaves, top) = (sizes.len(), root - 2 * first);
    if leaves == 1 {
        return ([nodes[top].lo, nodes[top].hi], 0.0);
    }
    let left = nodes[top].link as usize;
    let split = left / 2 + 1 - first;
    let right = right_child(first + split, leaves - split);
    let (left_nodes, right_nodes) = nodes.split_at_mut(2 * split);
    let (left_sizes, right_sizes) = sizes.split_at_mut(split);
    let mut fit_left = || subtree(left_nodes, left_sizes, first, left, is_new);
    let mut fit_right = || subtree(right_nodes, right_sizes, first + split, right, is_new);
    let (left, right) =
        if leaves < PARALLEL_LEAVES { (fit_left(), fit_right()) } else { rayon::join(fit_left, fit_right) };

    let joined = aabb::union(left.0, right.0);
    [nodes[top].lo, nodes[top].hi] = joined;
    if is_new {
        sizes[top / 2] = aabb::size(joined);
    }
    (joined, left.1 + right.1 + (aabb::size(joined) / sizes[top / 2]).min(MAX_SIZE_RATIO).powi(3))
}
