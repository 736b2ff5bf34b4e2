//! Finds the elements of lazy trees whose AABBs meet an obstacle's. Each node passes on to its children the obstacles that it meets.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::body_tree::{Inherited, NO_ANCESTOR, PlacedTree};
use super::bounds::Bounds;
use super::costs;
use super::obstacles::{Obstacle, Obstacles, Source};
use super::tree::LEAF_SIZE;
use crate::bodies::BodyStore;

/// A node is split among threads if it has so many obstacles, or another tree's nodes.
const MIN_SHARED: usize = 64;
const MAX_SHARED_DEPTH: u32 = 8;
/// A task charges the budget in sums of this much.
const CHARGE: i64 = 1 << 10;
/// Leaves are tested so many at a time, so that their cache misses overlap.
const LEAF_BATCH: usize = 16;

#[derive(Default)]
pub(super) struct Near {
    /// Trees and their elements. Some repeat.
    pub elements: Vec<[u32; 2]>,
    pub nodes_visited: u64,
    /// In [`costs`].
    pub cost: i64,
    /// What was left when the budget ran out.
    pub left: Vec<Subtree>,
}

/// A node that has yet to be held against its obstacles.
pub(super) struct Subtree {
    tree: u32,
    node: u32,
    /// `None` for a root.
    obstacles: Option<Vec<Obstacle>>,
}

impl Subtree {
    pub fn roots(trees: usize) -> Vec<Self> {
        (0..trees as u32).map(|tree| Self { tree, node: 0, obstacles: None }).collect()
    }
}

struct Culling<'a> {
    trees: &'a [(PlacedTree<'a>, Bounds)],
    obstacles: &'a Obstacles,
    budget: AtomicI64,
}

struct Task<'a> {
    culling: &'a Culling<'a>,
    tree: u32,
    /// The obstacles of each node on the path from the root.
    stack: Vec<Obstacle>,
    /// The leaves that wait to be tested, each with the first of its obstacles.
    leaves: Vec<(u32, Inherited, usize)>,
    leaf_obstacles: Vec<Obstacle>,
    near: Near,
    uncharged: i64,
}

/// Each tree comes with its root's AABB.
pub(super) fn cull(
    bodies: &BodyStore,
    trees: &[(PlacedTree<'_>, Bounds)],
    obstacles: &Obstacles,
    subtrees: Vec<Subtree>,
    budget: i64,
) -> Near {
    let (culling, mut near) = (Culling { trees, obstacles, budget: AtomicI64::new(budget) }, Near::default());
    for subtree in subtrees {
        if culling.budget.load(Relaxed) < 0 {
            near.left.push(subtree);
            continue;
        }
        let Subtree { tree, node, obstacles: own } = subtree;
        let stack = own.unwrap_or_else(|| obstacles.of_tree(bodies, trees, tree as usize));
        near.add(culling.task(tree, stack, (node, NO_ANCESTOR), 0));
    }
    Near { cost: budget - culling.budget.into_inner(), ..near }
}

impl Near {
    fn add(&mut self, mut other: Self) {
        self.elements.append(&mut other.elements);
        self.left.append(&mut other.left);
        self.nodes_visited += other.nodes_visited;
    }
}

impl Culling<'_> {
    fn task(&self, tree: u32, stack: Vec<Obstacle>, node: (u32, Inherited), depth: u32) -> Near {
        let (leaves, leaf_obstacles) = Default::default();
        let mut task =
            Task { culling: self, tree, stack, leaves, leaf_obstacles, near: Near::default(), uncharged: 0 };
        task.descend(node, 0, depth);
        task.test_leaves();
        self.budget.fetch_sub(task.uncharged, Relaxed);
        task.near
    }

    #[inline]
    fn meets(&self, obstacle: &Obstacle, bounds: &Bounds) -> bool {
        match obstacle.source {
            Source::Cast(cast) => self.obstacles.casts[cast as usize].meets(bounds),
            Source::Rounded(squared) => obstacle.bounds.distance_squared(bounds) <= squared,
            Source::Plain | Source::Node { .. } | Source::Element { .. } => obstacle.bounds.overlaps(bounds),
        }
    }
}

impl Task<'_> {
    /// The node's parent met the obstacles from `first` on.
    fn descend(&mut self, (node, mut inherited): (u32, Inherited), first: usize, depth: u32) {
        let (culling, end) = (self.culling, self.stack.len());
        if self.uncharged >= CHARGE {
            culling.budget.fetch_sub(std::mem::take(&mut self.uncharged), Relaxed);
        }
        if first == end {
            return;
        }
        if culling.budget.load(Relaxed) < 0 {
            let obstacles = Some(self.stack[first..].to_vec());
            return self.near.left.push(Subtree { tree: self.tree, node, obstacles });
        }
        let (bounds, children) = (
            self.bounds(self.tree, node, &mut inherited),
            culling.trees[self.tree as usize].0.children(node),
        );
        // Only at a leaf must the other trees be taken down to their elements.
        let size = children.map_or(f32::MIN, |_| bounds.sides().element_sum());
        self.uncharged += (end - first) as i64;
        for place in first..end {
            self.keep(self.stack[place], &bounds, size);
        }
        let kept = &self.stack[end..];
        let is_large = || {
            kept.len() >= MIN_SHARED
                || matches!(kept.last(), Some(Obstacle { source: Source::Node { .. }, .. }))
        };
        match children {
            _ if kept.is_empty() => {}
            None => {
                self.leaves.push((node, inherited, self.leaf_obstacles.len()));
                self.leaf_obstacles.extend_from_slice(kept);
                if self.leaves.len() == LEAF_BATCH {
                    self.test_leaves();
                }
            }
            Some([left, right]) if depth < MAX_SHARED_DEPTH && is_large() => {
                let task = |child| culling.task(self.tree, kept.to_vec(), (child, inherited), depth + 1);
                let (left, right) = rayon::join(|| task(left), || task(right));
                self.near.add(left);
                self.near.add(right);
            }
            Some(children) => {
                children.into_iter().for_each(|child| self.descend((child, inherited), end, depth + 1))
            }
        }
        self.stack.truncate(end);
    }

    #[inline]
    fn bounds(&mut self, tree: u32, node: u32, inherited: &mut Inherited) -> Bounds {
        let tree = &self.culling.trees[tree as usize].0;
        self.uncharged += costs::node(tree.terms());
        self.near.nodes_visited += 1;
        tree.node_under(node, inherited)
    }

    /// Pushes what the `bounds` meet of an obstacle, in pieces no larger than `size`.
    #[inline]
    fn keep(&mut self, obstacle: Obstacle, bounds: &Bounds, size: f32) {
        match obstacle.source {
            _ if !self.culling.meets(&obstacle, bounds) => {}
            Source::Node { tree, node } if obstacle.bounds.sides().element_sum() > size => {
                self.keep_parts(tree, node, bounds, size);
            }
            _ => self.stack.push(obstacle),
        }
    }

    fn keep_parts(&mut self, tree: u32, node: u32, bounds: &Bounds, size: f32) {
        let own = &self.culling.trees[tree as usize].0;
        let Some(children) = own.children(node) else {
            self.uncharged += costs::leaf(own.terms());
            return own.for_each_element(node, &NO_ANCESTOR, |element, own| {
                let obstacle = Obstacle { bounds: own, source: Source::Element { tree, element } };
                self.stack.extend(own.overlaps(bounds).then_some(obstacle));
            });
        };
        for node in children {
            let child = Obstacle {
                bounds: self.bounds(tree, node, &mut { NO_ANCESTOR }),
                source: Source::Node { tree, node },
            };
            self.keep(child, bounds, size);
        }
    }

    fn test_leaves(&mut self) {
        self.culling.trees[self.tree as usize].0.prefetch(self.leaves.iter().map(|&(leaf, ..)| leaf));
        while let Some((leaf, inherited, first)) = self.leaves.pop() {
            self.test_leaf(leaf, &inherited, first);
            self.leaf_obstacles.truncate(first);
        }
    }

    fn test_leaf(&mut self, leaf: u32, inherited: &Inherited, first: usize) {
        let (tree, mut count) = (&self.culling.trees[self.tree as usize].0, 0);
        let mut elements = [(0, Bounds::EMPTY); LEAF_SIZE];
        tree.for_each_element(leaf, inherited, |element, bounds| {
            elements[count] = (element, bounds);
            count += 1;
        });
        let (mut are_near, found) = (0u32, self.near.elements.len());
        for obstacle in &self.leaf_obstacles[first..] {
            let met =
                elements[..count].iter().map(|(_, bounds)| u32::from(self.culling.meets(obstacle, bounds)));
            let met = met.rev().fold(0, |bits, bit| bits << 1 | bit);
            are_near |= met;
            if let Source::Element { tree, element } = obstacle.source {
                self.near.elements.extend((met != 0).then_some([tree, element]));
            }
        }
        let own = (0..count).filter(|place| are_near >> place & 1 == 1);
        self.near.elements.extend(own.map(|place| [self.tree, elements[place].0]));
        let [tests, found] = [count * (self.leaf_obstacles.len() - first), self.near.elements.len() - found];
        self.uncharged += costs::leaf(tree.terms()) + tests as i64 + costs::NEAR_ELEMENT * found as i64;
    }
}
