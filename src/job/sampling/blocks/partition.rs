//! Cuts the query features into blocks: subtrees of their BVH, and so the same for any size of leaf.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::anchor::{Anchor, AnchorId};
use super::crowding::{Block, measure, with_masses};
use super::growth::Watched;
use super::neighbours::neighbours;
use crate::job::bvh::{MAX_LEAF_SIZE, Node, leaf_node};
use crate::job::{FIXED_SETS, Input, Job, MAX_SETS};
use crate::types::{ContactKey, Result, memory};

/// Blocks are sized to give at least so many. More follow a patch more closely and narrow the estimate. They slow the
/// traversal, most of all below the usual size, so only a scene that would have too few gets those.
const WANTED_BLOCKS: u32 = 3072;
const MIN_BLOCKS: u32 = 768;
const USUAL_BLOCK_SIZE: u32 = 64;
const MAX_BLOCK_SIZE: u32 = 256;

/// Small, so that more of a table of them stays in the caches.
pub(super) type BlockNumber = u16;
const NO_BLOCK: BlockNumber = BlockNumber::MAX;
/// Any two blocks in a row are too large for one, so there are fewer than twice this many, and one for each set.
const MAX_FULL_BLOCKS: u32 = 32_000;

/// A BVH as a backend built it from an [`Anchor`].
#[derive(Clone, Copy)]
pub(crate) struct BuiltBvh<'a> {
    /// In sorted order.
    pub ids: &'a [u32],
    pub nodes: &'a [Node],
}

/// The blocks, and where they lie in one backend's BVHs.
pub(crate) struct Partition {
    pub blocks: Arc<Blocks>,
    pub leaves: Vec<Range<u32>>,
}

pub(crate) struct Blocks {
    pub anchor: AnchorId,
    /// The most features in one.
    pub size: u32,
    pub list: Vec<Block>,
    /// Those of each set.
    pub of_set: [Range<u32>; MAX_SETS],
    /// For each kind of feature, the block of each. Only queries have one.
    of_feature: [Vec<BlockNumber>; 4],
    watched: Vec<Watched>,
    neighbours: OnceLock<Vec<Vec<u32>>>,
}

impl Partition {
    /// `job` has the anchor's positions, and `bvh_of` gives the BVH of a set that it needs.
    pub fn new<'a>(job: &Job, anchor: &Anchor, bvh_of: impl Fn(usize) -> BuiltBvh<'a>) -> Result<Self> {
        // A pair of like features belongs to the lower block. Between two sets, that must be the moving one's.
        let is_queries = |set: &usize| job.traversals().iter().any(|traversal| traversal.queries == *set);
        let sets: Vec<_> = (FIXED_SETS..MAX_SETS).chain(0..FIXED_SETS).filter(is_queries).collect();
        let count: u32 = sets.iter().map(|&set| job.sets[set].count).sum();
        let smallest = (count / MIN_BLOCKS).clamp(MAX_LEAF_SIZE as u32, USUAL_BLOCK_SIZE);
        let size =
            (count / WANTED_BLOCKS).clamp(smallest, MAX_BLOCK_SIZE).max(count.div_ceil(MAX_FULL_BLOCKS));

        let (mut list, mut leaves, mut of_set) =
            (Vec::new(), Vec::new(), <[Range<u32>; MAX_SETS]>::default());
        let mut of_feature = <[Vec<BlockNumber>; 4]>::default();
        for set in sets {
            let (bvh, kind, first) = (bvh_of(set), job.sets[set].class.feature(), list.len() as u32);
            let runs = subtrees(bvh, size);
            let ids = |run: &Range<u32>| &bvh.ids[bvh.place(run.start) as usize..bvh.place(run.end) as usize];
            let table = &mut of_feature[kind as usize];
            let missing = job.input.tables.counts[kind as usize] as usize - table.len();
            memory::extend(table, std::iter::repeat_n(NO_BLOCK, missing))?;
            let number = || {
                for (block, run) in (first..).zip(&runs) {
                    ids(run).iter().for_each(|&id| table[id as usize] = block as BlockNumber);
                }
            };
            let measure = || runs.par_iter().map(|run| measure(job, kind, ids(run))).collect();
            list.extend(with_masses(rayon::join(number, measure).1));
            of_set[set] = first..list.len() as u32;
            leaves.extend(runs);
        }
        let needed = (0..job.sets.len()).filter(|&set| job.needs_bvh(set));
        let watched =
            needed.map(|set| Watched::new(job, job.sets[set].class.feature(), bvh_of(set).ids)).collect();
        let (anchor, neighbours) = (anchor.id.clone(), OnceLock::new());
        Ok(Self {
            blocks: Arc::new(Blocks { anchor, size, list, of_set, of_feature, watched, neighbours }),
            leaves,
        })
    }

    pub fn is_of(&self, anchor: &Anchor) -> bool {
        self.blocks.anchor == anchor.id
    }
}

impl BuiltBvh<'_> {
    /// That of a leaf's first primitive.
    fn place(&self, leaf: u32) -> u32 {
        self.nodes[leaf_node(leaf as usize)].link
    }
}

/// The leaves of the largest subtrees with at most `size` primitives. Neighbours that fit together are joined.
fn subtrees(bvh: BuiltBvh<'_>, size: u32) -> Vec<Range<u32>> {
    let (mut runs, mut node, mut next) = (Vec::<Range<u32>>::new(), 0, 0);
    while (bvh.place(next) as usize) < bvh.ids.len() {
        let Node { link, escape, .. } = bvh.nodes[node as usize];
        let fits_from = |first: u32| bvh.place(escape / 2) - bvh.place(first) <= size;
        match runs.last_mut() {
            _ if !fits_from(next) => {
                node = link;
                continue;
            }
            Some(last) if fits_from(last.start) => last.end = escape / 2,
            _ => runs.push(next..escape / 2),
        }
        (node, next) = (escape, escape / 2);
    }
    runs
}

impl Blocks {
    /// For each of a backend's sorted keys, the block whose search finds it.
    pub fn owners(&self, input: &Input, keys: &[ContactKey]) -> Vec<BlockNumber> {
        let mut owners = Vec::with_capacity(keys.len());
        for keys in ContactKey::by_kind(keys) {
            let kind = keys[0].kind();
            let table = &self.of_feature[kind.features()[0] as usize];
            let lower = |key: ContactKey| table[key.a() as usize].min(table[key.b() as usize]);
            if !kind.is_symmetric() {
                owners.extend(keys.iter().map(|key| table[key.a() as usize]));
            } else if input.periodic.as_ref().is_some_and(|periodic| periodic.packs_images) {
                owners.extend(keys.iter().map(|&key| lower(input.split_image(key).0)));
            } else {
                owners.extend(keys.iter().map(|&key| lower(key)));
            }
        }
        owners
    }

    /// For each query feature, its block here and among `other`, which are of the same features.
    pub fn overlaps<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (usize, usize)> + 'a {
        let both =
            self.of_feature.iter().zip(&other.of_feature).flat_map(|(own, others)| own.iter().zip(others));
        both.filter(|&(&own, _)| own != NO_BLOCK).map(|(&own, &other)| (own as usize, other as usize))
    }

    /// That of the BVH which has grown most.
    pub fn growth(&self, input: &Input) -> f32 {
        self.watched.iter().map(|watched| watched.growth(input)).fold(0.0, f32::max)
    }

    /// For each block, some of those that it touched when they were formed.
    pub fn neighbours(&self) -> &[Vec<u32>] {
        self.neighbours.get_or_init(|| neighbours(&self.list))
    }
}
