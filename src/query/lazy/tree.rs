//! The hierarchy of one body's elements: an LBVH without AABBs.

use std::ops::Range;

use glam::Vec3A;
use rayon::prelude::*;

use super::bounds::Bounds;
use crate::bodies::{COPY_BLOCK, Elements};
use crate::cpu::{sort_into, spread};
use crate::types::{Result, memory};

pub(crate) const LEAF_SIZE: usize = 16;
const AXIS_BITS: u32 = 21;

/// The root is node 0. Two children lie side by side, after their parent.
pub(super) struct Tree {
    nodes: Vec<Node>,
    elements: Vec<LeafElement>,
    vertices: Vec<u32>,
}

#[derive(Clone, Default)]
struct Node {
    /// Zero for a leaf.
    first_child: u32,
    /// Its runs of the tree's lists.
    elements: Range<u32>,
    vertices: Range<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct LeafElement {
    pub element: u32,
    /// Among its leaf's vertices, so that each of those is placed once.
    pub corners: [u8; 3],
}

impl Tree {
    /// There is at least one element.
    pub fn new(elements: Elements<'_>, position: impl Fn(u32) -> Vec3A + Sync) -> Result<Self> {
        let sorted = sorted_by_morton_code(elements, position)?;
        let (mut nodes, leaves) = split(&sorted)?;
        let blocks = leaves.par_chunks(COPY_BLOCK / LEAF_SIZE).map(|leaves| {
            let mut block = Self { nodes: Vec::new(), elements: Vec::new(), vertices: Vec::new() };
            let own = |&leaf: &u32| &sorted[widened(&nodes[leaf as usize].elements)];
            leaves.iter().try_for_each(|leaf| block.add_leaf(elements, own(leaf))).map(|()| block)
        });
        let (blocks, mut leaves) = (blocks.collect::<Result<Vec<_>>>()?, leaves.into_iter());
        let (mut elements, mut vertices) = (Vec::new(), Vec::new());
        for block in blocks {
            let first = vertices.len() as u32;
            for (Node { vertices: run, .. }, leaf) in block.nodes.into_iter().zip(&mut leaves) {
                nodes[leaf as usize].vertices = first + run.start..first + run.end;
            }
            memory::extend(&mut elements, block.elements.into_iter())?;
            memory::extend(&mut vertices, block.vertices.into_iter())?;
        }
        for node in (0..nodes.len()).rev() {
            if let left @ 1.. = nodes[node].first_child as usize {
                nodes[node].vertices = nodes[left].vertices.start..nodes[left + 1].vertices.end;
            }
        }
        Ok(Self { nodes, elements, vertices })
    }

    fn add_leaf(&mut self, elements: Elements<'_>, own: &[[u64; 2]]) -> Result<()> {
        let first = self.vertices.len();
        memory::reserve(&mut self.vertices, 3 * own.len())?;
        let add = |&[_, element]: &[u64; 2]| {
            let corners = elements.vertices(element as u32).map(|vertex| {
                let known = self.vertices[first..].iter().position(|&other| other == vertex);
                known.unwrap_or_else(|| {
                    self.vertices.push(vertex);
                    self.vertices.len() - first - 1
                }) as u8
            });
            LeafElement { element: element as u32, corners }
        };
        memory::extend(&mut self.elements, own.iter().map(add))?;
        self.nodes.push(Node { vertices: first as u32..self.vertices.len() as u32, ..Node::default() });
        Ok(())
    }

    pub fn node_count(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// How many elements are under a node.
    #[inline]
    pub fn size(&self, node: u32) -> u32 {
        self.nodes[node as usize].elements.len() as u32
    }

    /// `None` for a leaf.
    #[inline]
    pub fn children(&self, node: u32) -> Option<[u32; 2]> {
        let first = self.nodes[node as usize].first_child;
        (first > 0).then_some([first, first + 1])
    }

    /// Where a node's [vertices](Self::vertices) lie among the root's.
    #[inline]
    pub fn vertex_run(&self, node: u32) -> Range<usize> {
        widened(&self.nodes[node as usize].vertices)
    }

    /// Those of each leaf under a node, so some repeat.
    #[inline]
    pub fn vertices(&self, node: u32) -> &[u32] {
        &self.vertices[self.vertex_run(node)]
    }

    #[inline]
    pub fn elements(&self, node: u32) -> &[LeafElement] {
        &self.elements[widened(&self.nodes[node as usize].elements)]
    }
}

#[inline]
fn widened(run: &Range<u32>) -> Range<usize> {
    run.start as usize..run.end as usize
}

/// The nodes, with no vertices yet, and the leaves among them from left to right.
fn split(sorted: &[[u64; 2]]) -> Result<(Vec<Node>, Vec<u32>)> {
    let over = |elements| Node { elements, ..Node::default() };
    let (mut nodes, mut leaves, mut waiting) = (vec![over(0..sorted.len() as u32)], Vec::new(), vec![0]);
    while let Some(node) = waiting.pop() {
        let run = nodes[node as usize].elements.clone();
        let own = &sorted[widened(&run)];
        if own.len() <= LEAF_SIZE {
            memory::extend(&mut leaves, [node].into_iter())?;
            continue;
        }
        let first_differing = (own[0][0] ^ own[own.len() - 1][0]).checked_ilog2();
        let on_left = first_differing
            .map_or(own.len() / 2, |bit| own.partition_point(|[code, _]| code >> bit & 1 == 0));
        let (middle, left) = (run.start + on_left as u32, nodes.len() as u32);
        nodes[node as usize].first_child = left;
        memory::extend(&mut nodes, [over(run.start..middle), over(middle..run.end)].into_iter())?;
        waiting.extend([left + 1, left]);
    }
    Ok((nodes, leaves))
}

/// Each element's code and number.
fn sorted_by_morton_code(
    elements: Elements<'_>,
    position: impl Fn(u32) -> Vec3A + Sync,
) -> Result<Vec<[u64; 2]>> {
    let all = || (0..elements.len() as u32).into_par_iter().with_min_len(COPY_BLOCK);
    let centre = |element| elements.vertices(element).map(&position).into_iter().sum::<Vec3A>();
    let bounds = all().map(|element| Bounds::point(centre(element))).reduce(|| Bounds::EMPTY, Bounds::union);
    let scale = (1 << AXIS_BITS) as f32 / bounds.sides().max_element();
    let keyed = memory::collect(all().map(|element| {
        let cell = ((centre(element) - bounds.lo) * scale).as_uvec3().to_array();
        let [x, y, z] = cell.map(|at| every_third_bit(at.min((1 << AXIS_BITS) - 1)));
        [x << 2 | y << 1 | z, element.into()]
    }))?;
    let (mut sorted, parts) = (Vec::new(), keyed.chunks(COPY_BLOCK).collect::<Vec<_>>());
    memory::resize_for_overwrite(&mut sorted, keyed.len())?;
    sort_into(&parts, &mut sorted, 3 * AXIS_BITS, &|&[code, _]| code).map(|()| sorted)
}

fn every_third_bit(value: u32) -> u64 {
    (0..3).fold(0, |bits, part| bits | u64::from(spread(value >> (7 * part) & 127)) << (21 * part))
}
