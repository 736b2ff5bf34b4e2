//! parry3d's fastest ways to the same results, on all threads.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use rayon::prelude::*;
use tangency::{ContactKey, Contacts};

pub struct Spheres<'a> {
    radii: &'a [f32],
    tree: Bvh,
    workspace: BvhWorkspace,
}

impl<'a> Spheres<'a> {
    pub fn new(centres: &[[f32; 3]], radii: &'a [f32]) -> Self {
        let boxes: Vec<_> = boxes(centres, radii).collect();
        Self {
            radii,
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
            workspace: Default::default(),
        }
    }

    pub fn refit(&mut self, centres: &[[f32; 3]]) {
        let updates = boxes(centres, self.radii).enumerate().map(|(index, aabb)| (aabb, index as u32, 0.0));
        self.tree.insert_or_update_batch_partially_parallel(&updates.collect::<Vec<_>>(), &mut Vec::new());
        self.tree.refit_parallel(&mut self.workspace);
    }

    /// The touching pairs, packed and sorted.
    pub fn pairs(&self, centres: &[[f32; 3]]) -> Vec<u64> {
        let touches = |&(a, b): &(u32, u32)| {
            let [a, b] = [a as usize, b as usize];
            Vector::from(centres[a]).distance_squared(centres[b].into())
                <= (self.radii[a] + self.radii[b]).powi(2)
        };
        let candidates = self.tree.traverse_bvtt_single_tree_parallel::<false>().into_par_iter();
        let mut pairs: Vec<_> = candidates.filter(touches).map(|(a, b)| pack(a.min(b), a.max(b))).collect();
        pairs.par_sort_unstable();
        pairs
    }
}

fn boxes(centres: &[[f32; 3]], radii: &[f32]) -> impl IndexedParallelIterator<Item = Aabb> {
    let spheres = centres.par_iter().copied().map(Vector::from).zip(radii);
    spheres.map(|(centre, &radius)| Aabb::new(centre - radius, centre + radius))
}

fn pack(a: u32, b: u32) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

/// parry3d decides in f32, so it may differ on the pairs that are borderline.
pub fn assert_same(pairs: &[u64], contacts: &Contacts) {
    let is_shared = |key: &&ContactKey| pairs.binary_search(&pack(key.a(), key.b())).is_ok();
    let differing = contacts.len() + pairs.len() - 2 * contacts.keys().iter().filter(is_shared).count();
    assert!(
        differing as u64 <= contacts.stats().borderline_pairs(),
        "{differing} pairs differ from parry3d's"
    );
}
