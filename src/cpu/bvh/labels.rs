//! The union of the collision filters under each node, by which a traversal skips subtrees that they rule out.

use super::primitives::Primitives;
use super::topology::{PARALLEL_LEAVES, right_child};
use crate::job::BodyLabel;
use crate::job::bvh::Node;
use crate::types::memory::resize_for_overwrite;
use crate::types::{Result, Revision};

#[derive(Default)]
pub(crate) struct NodeLabels {
    /// Empty if the scene has no filters.
    pub labels: Vec<BodyLabel>,
    /// Of the tables that they are from.
    made: Revision,
}

impl NodeLabels {
    /// For a BVH that has been built anew.
    pub fn forget(&mut self) {
        self.made = Revision::default();
    }

    /// `ids` are in sorted order.
    pub fn update(&mut self, primitives: &Primitives<'_>, nodes: &[Node], ids: &[u32]) -> Result<()> {
        if primitives.tables.at.filtered == 0 {
            *self = Self::default();
        } else if self.made != primitives.tables.made {
            resize_for_overwrite(&mut self.labels, nodes.len() - 2)?;
            // A lone leaf is the root's only child.
            let root = usize::from(self.labels.len() == 2);
            self.labels[0] = subtree(primitives, nodes, ids, &mut self.labels, 0, root);
            self.made = primitives.tables.made;
        }
        Ok(())
    }
}

/// `labels` are those of the subtree's nodes, from leaf `first` on.
fn subtree(
    primitives: &Primitives<'_>,
    nodes: &[Node],
    ids: &[u32],
    labels: &mut [BodyLabel],
    first: usize,
    root: usize,
) -> BodyLabel {
    let (leaves, link) = (labels.len() / 2, nodes[root].link as usize);
    let label = if leaves == 1 {
        let label = |&id: &u32| primitives.tables.label(primitives.set.class.feature(), id);
        ids[link..nodes[root + 2].link as usize].iter().map(label).fold(label(&ids[link]), BodyLabel::union)
    } else {
        let split = link / 2 + 1 - first;
        let (left, right) = labels.split_at_mut(2 * split);
        let mut left = || subtree(primitives, nodes, ids, left, first, link);
        let mut right = || {
            subtree(primitives, nodes, ids, right, first + split, right_child(first + split, leaves - split))
        };
        let (left, right) =
            if leaves < PARALLEL_LEAVES { (left(), right()) } else { rayon::join(left, right) };
        left.union(right)
    };
    labels[root - 2 * first] = label;
    label
}
