//! The union of the collision filters under each node, by which a walk skips subtrees that they rule out.

use super::Members;
use super::topology::{PARALLEL_LEAVES, right_child};
use crate::Result;
use crate::job::{BodyLabel, Stamp};
use crate::memory::resize_for_overwrite;
use crate::structure::Node;

#[derive(Default)]
pub(super) struct NodeLabels {
    /// Empty if the scene has no filters.
    pub labels: Vec<BodyLabel>,
    /// Of the tables that they are from.
    made: Stamp,
}

impl NodeLabels {
    /// For a tree that has been built anew.
    pub fn forget(&mut self) {
        self.made = Stamp::default();
    }

    /// `ids` are in sorted order.
    pub fn update(&mut self, members: &Members<'_>, nodes: &[Node], ids: &[u32]) -> Result<()> {
        if members.tables.at.filtered == 0 {
            *self = Self::default();
        } else if self.made != members.tables.made {
            resize_for_overwrite(&mut self.labels, nodes.len() - 2)?;
            // A lone leaf is the root's only child.
            let root = usize::from(self.labels.len() == 2);
            self.labels[0] = subtree(members, nodes, ids, &mut self.labels, 0, root);
            self.made = members.tables.made;
        }
        Ok(())
    }
}

/// `labels` are those of the subtree's nodes, from leaf `first` on.
fn subtree(
    members: &Members<'_>,
    nodes: &[Node],
    ids: &[u32],
    labels: &mut [BodyLabel],
    first: usize,
    root: usize,
) -> BodyLabel {
    let (leaves, link) = (labels.len() / 2, nodes[root].link as usize);
    let label = if leaves == 1 {
        let label = |&id: &u32| members.tables.body(members.set.class.feature(), id).1;
        ids[link..nodes[root + 2].link as usize].iter().map(label).fold(label(&ids[link]), BodyLabel::union)
    } else {
        let split = link / 2 + 1 - first;
        let (left, right) = labels.split_at_mut(2 * split);
        let mut left = || subtree(members, nodes, ids, left, first, link);
        let mut right =
            || subtree(members, nodes, ids, right, first + split, right_child(first + split, leaves - split));
        let (left, right) =
            if leaves < PARALLEL_LEAVES { (left(), right()) } else { rayon::join(left, right) };
        left.union(right)
    };
    labels[root - 2 * first] = label;
    label
}
