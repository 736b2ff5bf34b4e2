//! Node bounds for a body that deforms freely (Larsson and Akenine-Möller, 2001). The upper levels are refitted whenever it
//! has moved, and a lower node only when a query reaches it.

use std::ops::Range;

use rayon::prelude::*;

use super::bounds::Bounds;
use super::tree::Tree;
use crate::bodies::{BodyView, COPY_BLOCK};
use crate::types::{Result, Revision, memory};

/// The upper levels end at the first nodes with no more elements. Those share few vertices, so a refit reads most only once.
const CUT_SIZE: u32 = 256;
const LOWER: u32 = u32::MAX;

pub(super) struct HybridBounds {
    /// For each node, its place among the upper ones.
    places: Vec<u32>,
    /// Parents come first. Each has its node and, if it is at the cut, its run of `vertices`.
    upper: Vec<(u32, Range<usize>)>,
    vertices: Vec<u32>,
    bounds: Vec<Bounds>,
    /// When the body had last moved, and whether the bounds hold its motion.
    as_of: (Revision, bool),
}

impl HybridBounds {
    pub fn new(tree: &Tree) -> Result<Self> {
        let mut nodes = vec![0];
        for node in (0..tree.node_count()).filter(|&node| tree.size(node) > CUT_SIZE) {
            nodes.extend(tree.children(node).into_iter().flatten());
        }
        nodes.sort_unstable();
        let lists = memory::collect(nodes.par_iter().map(|&node| {
            let mut own = if tree.size(node) > CUT_SIZE { Vec::new() } else { tree.vertices(node).to_vec() };
            own.sort_unstable();
            own.dedup();
            own
        }))?;
        let (mut places, mut upper, mut vertices) = (Vec::new(), Vec::new(), Vec::new());
        memory::extend(&mut places, std::iter::repeat_n(LOWER, tree.node_count() as usize))?;
        for (node, own) in nodes.into_iter().zip(lists) {
            places[node as usize] = upper.len() as u32;
            upper.push((node, vertices.len()..vertices.len() + own.len()));
            memory::extend(&mut vertices, own.into_iter())?;
        }
        Ok(Self {
            places,
            bounds: vec![Bounds::EMPTY; upper.len()],
            upper,
            vertices,
            as_of: Default::default(),
        })
    }

    /// Returns whether there was any need.
    pub fn refit(&mut self, tree: &Tree, body: BodyView<'_>, moved: Revision, is_swept: bool) -> bool {
        if std::mem::replace(&mut self.as_of, (moved, is_swept)) == (moved, is_swept) {
            return false;
        }
        let Self { places, upper, vertices, bounds, .. } = self;
        let at_cut = bounds.par_iter_mut().zip(&*upper).with_min_len(COPY_BLOCK / CUT_SIZE as usize);
        at_cut.for_each(|(bounds, (_, run))| *bounds = around(body, &vertices[run.clone()], is_swept));
        for (place, &(node, _)) in upper.iter().enumerate().rev().filter(|(_, (_, run))| run.is_empty()) {
            let children = tree.children(node).into_iter().flatten();
            bounds[place] = Bounds::around(children.map(|child| bounds[places[child as usize] as usize]));
        }
        true
    }

    #[inline]
    pub fn node(&self, tree: &Tree, node: u32, body: BodyView<'_>) -> Bounds {
        match self.places[node as usize] {
            LOWER => around(body, tree.vertices(node), self.as_of.1),
            place => self.bounds[place as usize],
        }
    }
}

#[inline]
fn around(body: BodyView<'_>, vertices: &[u32], is_swept: bool) -> Bounds {
    let (starts, ends) = body.arrays();
    let of = |points: &[[f32; 4]]| {
        let point = |&vertex: &u32| Bounds::point(glam::Vec3A::from_vec4(points[vertex as usize].into()));
        // Two chains, since each comparison waits for the last.
        let (pairs, rest) = vertices.as_chunks();
        let pairs = pairs.iter().map(|[first, second]| point(first).union(point(second)));
        Bounds::around(pairs.chain(rest.iter().map(point)))
    };
    ends.filter(|_| is_swept).map_or_else(|| of(starts), |ends| of(starts).union(of(ends)))
}
