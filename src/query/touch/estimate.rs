//! Whether two meshes probably cross, from their trees alone (Klein and Zachmann, ADB-trees, 2003).
//!
//! Two nodes are the likelier to hold a crossing, the more of each one's surface lies in the overlap of their AABBs, and the
//! nearer they are to the leaves.

use std::collections::BinaryHeap;

use glam::Vec3A;

use crate::bodies::validate;
use crate::query::context::QueryContext;
use crate::query::lazy::{Bounds, LEAF_SIZE, LazyTrees, PlacedTree};
use crate::types::{BodyId, BodyKind, Error, Result};

/// The mean number of crossings that two leaves are credited with, if each one's surface spans their overlap once, and how fast
/// that falls towards the root. Both were fitted to the first pair of meshes in docs/performance.md.
const CROSSINGS_AT_LEAVES: f32 = 48.0;
const DEPTH_POWER: i32 = 4;
/// Further layers of a surface are taken to hide behind these.
const MAX_LAYERS: f32 = 8.0;

/// Options for [`Scene::estimate_touch`](crate::Scene::estimate_touch).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias("adb_tree", "probabilistic"))]
pub struct TouchEstimateQuery {
    p_min: f32,
    k_min: u32,
    max_node_pairs: u64,
}

impl TouchEstimateQuery {
    /// Says yes once 10 pairs of nodes each cross with a probability of 0.9, and looks at no more than 10,000.
    pub fn new() -> Self {
        Self { p_min: 0.9, k_min: 10, max_node_pairs: 10_000 }
    }

    /// The probability at which a pair of nodes counts, from 0 to 1. A higher one gives fewer false yeses, and more false noes.
    pub fn p_min(self, p_min: f32) -> Self {
        Self { p_min, ..self }
    }

    /// How many pairs must count for a yes: at least 1. Raising it works as raising [`p_min`](Self::p_min) does.
    pub fn k_min(self, k_min: u32) -> Self {
        Self { k_min, ..self }
    }

    /// The most pairs of nodes to look at. The answer is no if they run out.
    #[doc(alias("budget"))]
    pub fn max_node_pairs(self, max_node_pairs: u64) -> Self {
        Self { max_node_pairs, ..self }
    }
}

impl Default for TouchEstimateQuery {
    fn default() -> Self {
        Self::new()
    }
}

/// An estimate of whether two meshes cross. No triangle was tested, so a yes and a no may both be wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TouchEstimate {
    is_likely: bool,
    is_cut_short: bool,
    likely_pairs: u32,
    node_pairs: u64,
}

impl TouchEstimate {
    /// Whether they probably cross.
    pub fn is_likely(&self) -> bool {
        self.is_likely
    }

    /// Whether the answer is no because the [budget](TouchEstimateQuery::max_node_pairs) ran out.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// How many pairs of nodes were looked at.
    pub fn node_pairs(&self) -> u64 {
        self.node_pairs
    }
}

pub(crate) fn estimate(
    context: &mut QueryContext,
    lazy: &mut LazyTrees,
    between: [BodyId; 2],
    query: &TouchEstimateQuery,
) -> Result<TouchEstimate> {
    validate::option("p_min", query.p_min, (0.0..=1.0).contains(&query.p_min), "from 0 to 1")?;
    validate::option("k_min", query.k_min as f32, query.k_min > 0, "at least 1")?;
    let (places, bodies) = (super::places(context, between)?, &context.bodies);
    let topologies = places.map(|place| &bodies.numbering().bodies()[place].topology);
    if places[0] == places[1]
        || topologies.iter().any(|own| own.kind != BodyKind::Mesh)
        || bodies.is_periodic()
    {
        return Err(Error::Unsupported {
            what: "an estimate for anything but two different meshes in open space",
        });
    }
    let [a, b] = places.map(|place| &bodies.states()[place]);
    if !a.may_meet(b) || topologies.iter().any(|own| own.faces.is_empty()) {
        return Ok(TouchEstimate::default());
    }
    let trees = lazy.placed(bodies, places)?;
    Ok(traverse([&trees[0], &trees[1]], query))
}

/// A node, with what its pairs' probabilities take.
#[derive(Clone, Copy)]
struct Visited {
    node: u32,
    bounds: Bounds,
    area: f32,
    /// From 0 at the root to 1 at the leaves.
    depth: f32,
}

impl Visited {
    fn new(tree: &PlacedTree<'_>, node: u32) -> Self {
        let levels = |node| (tree.size(node) as f32 / LEAF_SIZE as f32).log2().max(0.0);
        Self {
            node,
            bounds: tree.node(node),
            area: tree.area(node),
            depth: 1.0 - levels(node) / levels(0).max(1.0),
        }
    }
}

/// The most likely pair of nodes is split first.
fn traverse(trees: [&PlacedTree<'_>; 2], query: &TouchEstimateQuery) -> TouchEstimate {
    // A probability's bits are in its order.
    let (mut queue, mut estimate) = (BinaryHeap::from([(0u32, None)]), TouchEstimate::default());
    while let Some((_, pair)) = queue.pop() {
        let [of_a, of_b] = [0, 1].map(|side| {
            let nodes = pair.map(|pair: [u32; 2]| (pair[side], trees[side].children(pair[side])));
            let nodes = match nodes {
                None => [Some(0), None],
                Some((leaf, None)) => [Some(leaf), None],
                Some((_, Some(children))) => children.map(Some),
            };
            nodes.map(|node| node.map(|node| Visited::new(trees[side], node)))
        });
        for (a, b) in of_a.iter().flatten().flat_map(|a| of_b.iter().flatten().map(move |b| (a, b))) {
            if estimate.node_pairs == query.max_node_pairs {
                return TouchEstimate { is_cut_short: true, ..estimate };
            }
            estimate.node_pairs += 1;
            if !a.bounds.overlaps(&b.bounds) {
                continue;
            }
            let probability = probability(a, b);
            estimate.likely_pairs += u32::from(probability >= query.p_min);
            if estimate.likely_pairs == query.k_min {
                return TouchEstimate { is_likely: true, ..estimate };
            }
            if trees[0].children(a.node).or(trees[1].children(b.node)).is_some() {
                queue.push((probability.to_bits(), Some([a.node, b.node])));
            }
        }
    }
    estimate
}

/// The number of crossings is taken to be Poisson distributed.
fn probability(a: &Visited, b: &Visited) -> f32 {
    let overlap = a.bounds.intersection(b.bounds).sides();
    let largest_face = (overlap * Vec3A::new(overlap.y, overlap.z, overlap.x)).max_element();
    let layers = |own: &Visited| {
        (own.area * (overlap / own.bounds.sides()).element_product() / largest_face).min(MAX_LAYERS)
    };
    let expected = CROSSINGS_AT_LEAVES * layers(a) * layers(b) * a.depth.midpoint(b.depth).powi(DEPTH_POWER);
    if largest_face > 0.0 { (1.0 - (-expected).exp()).max(0.0) } else { 0.0 }
}
