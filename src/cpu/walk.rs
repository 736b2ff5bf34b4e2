//! The overlap walk. Sixteen neighbouring leaves go through the tree together, one to a lane.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::Shape;
use super::narrowphase::{Counts, LANES, Narrowphase, Packet, Search};
use super::shapes::{load, overlap, splat_box};
use super::tree::Tree;
use crate::geometry::aabb::{self, Aabb};
use crate::query::Job;
use crate::structure::leaf_node;
use crate::{ContactKey, Result};

/// Fewer query leaves than this are not worth a task of their own.
const MIN_TASK_LEAVES: usize = 8 * LANES;
/// Enough tasks to even out a scene whose density varies.
const TASKS_PER_THREAD: usize = 32;

/// Walks the leaves of the first tree through the last, and leaves each task's pairs in `parts`.
pub(super) fn find<const W: usize, S: Shape<W>>(
    level: Level,
    trees: &[Tree<W>],
    job: &Job,
    parts: &mut Vec<Vec<ContactKey>>,
) -> Result<Counts> {
    let search = Search {
        queries: &trees[0],
        targets: &trees[trees.len() - 1],
        within_one_set: trees.len() == 1,
        margin: job.margin,
        output: job.output,
        found: AtomicU64::new(0),
    };
    let leaf_count = search.queries.leaves.len();
    let task_leaves = (leaf_count / (TASKS_PER_THREAD * rayon::current_num_threads()))
        .max(MIN_TASK_LEAVES)
        .next_multiple_of(LANES);
    parts.resize_with(leaf_count.div_ceil(task_leaves), Vec::new);
    let tasks = parts.par_iter_mut().with_max_len(1).enumerate().map(|(task, part)| {
        search.output.check_limit(search.found.load(Ordering::Relaxed))?;
        let leaves = task * task_leaves..leaf_count.min((task + 1) * task_leaves);
        // Moved out meanwhile: neighbouring vectors' lengths share a cache line.
        let mut keys = std::mem::take(part);
        keys.clear();
        let counts = dispatch!(level, simd => walk_task::<W, S, _>(simd, &search, leaves, &mut keys));
        *part = keys;
        counts
    });
    tasks.try_reduce(Counts::default, |a, b| Ok(a + b))
}

#[inline(always)]
fn walk_task<const W: usize, S: Shape<W>, V: Simd>(
    simd: V,
    search: &Search<'_, W>,
    leaves: Range<usize>,
    keys: &mut Vec<ContactKey>,
) -> Result<Counts> {
    let mut narrowphase = Narrowphase::new(search, keys);
    for first in leaves.clone().step_by(LANES) {
        walk_packet::<W, S, V>(simd, search, first..leaves.end.min(first + LANES), &mut narrowphase)?;
    }
    narrowphase.finish()
}

#[inline(always)]
fn walk_packet<const W: usize, S: Shape<W>, V: Simd>(
    simd: V,
    search: &Search<'_, W>,
    leaves: Range<usize>,
    narrowphase: &mut Narrowphase<'_, W>,
) -> Result<()> {
    const NOWHERE: Aabb = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];
    let mut packet = Packet { first: leaves.start, boxes: [NOWHERE; LANES], occupied: [0; LANES] };
    for (lane, leaf) in leaves.enumerate() {
        let node = &search.queries.nodes[leaf_node(leaf)];
        packet.boxes[lane] = aabb::grow([node.lo, node.hi], aabb::box_margin(search.margin));
        packet.occupied[lane] = search.queries.occupied_lanes(leaf);
    }
    let corner = |corner: usize| [0, 1, 2].map(|axis| packet.boxes.map(|aabb| aabb[corner][axis]));
    let boxes = [load(simd, &corner(0)), load(simd, &corner(1))];

    // Within one set, a leaf meets only itself and later leaves, so that each pair comes once.
    let mut at = if search.within_one_set { leaf_node(packet.first) } else { 0 };
    let nodes = &search.targets.nodes[..2 * search.targets.leaves.len()];
    let mut visited = 0;
    while let Some(node) = nodes.get(at) {
        visited += 1;
        let mut lanes = overlap(boxes, splat_box(simd, [node.lo, node.hi])).to_bitmask() as u32;
        let is_leaf = at % 2 == 1;
        if lanes != 0 && is_leaf {
            if search.within_one_set {
                lanes &= (2 << (at / 2 - packet.first).min(LANES)) - 1;
            }
            narrowphase.meet::<S, V>(simd, &packet, lanes, at / 2)?;
        }
        at = if lanes != 0 && !is_leaf { node.link } else { node.escape } as usize;
    }
    narrowphase.counts.nodes_visited += visited;
    narrowphase.test_queued::<S, V>(simd, &packet)
}
