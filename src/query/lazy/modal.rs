//! Node bounds from a pose and modal coordinates alone (James and Pai, BD-tree, 2004). A rigid body is one with no modes.
//!
//! A node holds an interval for each axis of its vertices' rest positions, and of their displacements in each mode. The sum of
//! those intervals, times the coordinates, is a box in the body's frame.

use glam::{Mat3A, Vec3A, Vec4};
use rayon::prelude::*;

use super::bounds::Bounds;
use super::tree::Tree;
use crate::bodies::{COPY_BLOCK, Configuration, Posed, RestShape};
use crate::geometry::aabb;
use crate::types::{Result, memory};

/// An interval of displacements that is no wider than this share of a node stands for the node's own, and for its vertices'.
/// Smooth modes are then summed only at every few levels.
const NEGLIGIBLE_WIDTH: f32 = 1.0 / 16.0;

/// A centre, and half the sides.
type Interval = [[f32; 3]; 2];

pub(super) struct ModalBounds {
    /// For each node.
    at_rest: Vec<Interval>,
    /// For each node and mode.
    of_modes: Vec<Interval>,
    mode_count: usize,
    /// The tree's vertices at rest, so that a leaf's lie together.
    points: Vec<[f32; 3]>,
}

/// A box, in the body's frame, around the displacements of some vertices.
#[derive(Clone, Copy)]
pub(super) struct Displacement {
    centre: Vec3A,
    half: Vec3A,
}

impl Displacement {
    pub const ANY: Self = Self { centre: Vec3A::ZERO, half: Vec3A::INFINITY };
}

/// A [`Configuration`] in `f32`.
pub(super) struct Frame {
    /// What each number of a node's intervals is multiplied by, and each of a vertex's displacements.
    of_intervals: Vec<f32>,
    of_displacements: Vec<f32>,
    rotation: Mat3A,
    magnitudes: Mat3A,
    position: Vec3A,
}

/// Multiplies the two lists, and sums the products whose places are equal modulo 12.
#[inline]
fn weighted_sums(values: &[f32], weights: &[f32]) -> [Vec3A; 4] {
    let ((values, last_values), (weights, last_weights)) =
        (values.as_chunks::<12>(), weights.as_chunks::<12>());
    let mut sums = [Vec4::ZERO; 3];
    for (values, weights) in values.iter().zip(weights) {
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum += Vec4::from_slice(&values[4 * at..]) * Vec4::from_slice(&weights[4 * at..]);
        }
    }
    let mut sums = bytemuck::cast::<_, [[f32; 3]; 4]>(sums.map(<[f32; 4]>::from)).map(Vec3A::from);
    for (sum, (&value, &weight)) in
        sums.iter_mut().zip(last_values.as_chunks::<3>().0.iter().zip(last_weights.as_chunks::<3>().0))
    {
        *sum += Vec3A::from(value) * Vec3A::from(weight);
    }
    sums
}

impl Frame {
    pub fn new(Configuration { coordinates, pose }: &Configuration) -> Self {
        let (rotation, coordinates) =
            (Mat3A::from_quat(pose.rotation.as_quat()), coordinates.iter().map(|&value| value as f32));
        Self {
            of_intervals: coordinates
                .clone()
                .flat_map(|value| [[value; 3], [value.abs(); 3]])
                .flatten()
                .collect(),
            of_displacements: coordinates.flat_map(|value| [value; 3]).collect(),
            rotation,
            magnitudes: rotation.abs(),
            position: pose.position.as_vec3a(),
        }
    }

    pub fn terms(&self) -> usize {
        1 + self.of_displacements.len() / 3
    }

    #[inline]
    fn place(&self, at_rest: Vec3A, half: Vec3A, displacement: Displacement) -> Bounds {
        let centre = self.rotation * (at_rest + displacement.centre) + self.position;
        let half = self.magnitudes * (half + displacement.half);
        Bounds { lo: centre - half, hi: centre + half }
    }
}

/// For each node, `count` intervals. `values` gives a vertex's value in each, by its place among the tree's vertices.
fn intervals<'a>(
    tree: &Tree,
    count: usize,
    values: impl Fn(usize) -> &'a [[f32; 3]] + Sync,
) -> Result<Vec<Interval>> {
    // They are made as lower and upper ends.
    let mut intervals = Vec::new();
    memory::resize_for_overwrite(&mut intervals, tree.node_count() as usize * count)?;
    let rows = intervals.par_chunks_mut(count.max(1)).zip(0..tree.node_count());
    rows.filter(|&(_, node)| tree.children(node).is_none()).for_each(|(row, leaf)| {
        row.fill(Bounds::EMPTY.into());
        for values in tree.vertex_run(leaf).map(&values) {
            row.iter_mut().zip(values).for_each(|(ends, &value)| *ends = aabb::union(*ends, [value; 2]));
        }
    });
    for (node, children) in (0..tree.node_count()).rev().filter_map(|node| Some((node, tree.children(node)?)))
    {
        for term in 0..count {
            let [left, right] = children.map(|child| intervals[child as usize * count + term]);
            intervals[node as usize * count + term] = aabb::union(left, right);
        }
    }
    intervals.par_iter_mut().with_min_len(COPY_BLOCK).for_each(|interval| {
        let Bounds { lo, hi } = (*interval).into();
        *interval = [lo + hi, hi - lo].map(|twice| (twice * 0.5).into());
    });
    Ok(intervals)
}

impl ModalBounds {
    pub fn new(tree: &Tree, shape: &RestShape) -> Result<Self> {
        let (vertices, mode_count) = (tree.vertices(0), shape.mode_count());
        let points = memory::collect(
            vertices.par_iter().with_min_len(COPY_BLOCK).map(|&own| shape.rest(own as usize)),
        )?;
        let at_rest = intervals(tree, 1, |place| &points[place..=place])?;
        let of_modes = intervals(tree, mode_count, |place| shape.displacements(vertices[place] as usize))?;
        Ok(Self { at_rest, of_modes, mode_count, points })
    }

    #[inline]
    fn is_negligible(&self, node: u32, displacement: Displacement) -> bool {
        let half = Vec3A::from(self.at_rest[node as usize][1]);
        displacement.half.max_element() <= NEGLIGIBLE_WIDTH * half.max_element()
    }

    /// Up to [`rounding`](Self::rounding), it holds the node's vertices. It narrows an ancestor's `displacement` if that pays.
    #[inline]
    pub fn node(&self, node: u32, frame: &Frame, displacement: &mut Displacement) -> Bounds {
        if !self.is_negligible(node, *displacement) {
            let intervals = &self.of_modes[node as usize * self.mode_count..][..self.mode_count];
            let [a, b, c, d] = weighted_sums(intervals.as_flattened().as_flattened(), &frame.of_intervals);
            *displacement = Displacement { centre: a + c, half: b + d };
        }
        let [centre, half] = self.at_rest[node as usize].map(Vec3A::from);
        frame.place(centre, half, *displacement)
    }

    /// A leaf's vertices at rest.
    #[inline]
    pub fn points(&self, tree: &Tree, leaf: u32) -> &[[f32; 3]] {
        &self.points[tree.vertex_run(leaf)]
    }

    /// Bounds each of a leaf's vertices, as [`node`](Self::node) does, given what that left of its `displacement`.
    #[inline]
    pub fn vertices<'a>(
        &'a self,
        (tree, shape): (&'a Tree, &'a RestShape),
        leaf: u32,
        frame: &'a Frame,
        displacement: Displacement,
    ) -> impl Iterator<Item = Bounds> {
        let shared = self.is_negligible(leaf, displacement).then_some(displacement);
        self.points(tree, leaf).iter().zip(tree.vertices(leaf)).map(move |(&point, vertex)| {
            let own = || {
                let displacements = shape.displacements(*vertex as usize).as_flattened();
                let centre = weighted_sums(displacements, &frame.of_displacements).into_iter().sum();
                Displacement { centre, half: Vec3A::ZERO }
            };
            frame.place(point.into(), Vec3A::ZERO, shared.unwrap_or_else(own))
        })
    }

    /// Each term of the sum adds two roundings, of at most the body's radius. The matrix and the products add fewer than 32.
    pub fn rounding(posed: &Posed) -> f64 {
        let of = |at: &Configuration| {
            let roundings = 32.0 + 2.0 * at.coordinates.len() as f64;
            roundings * posed.shape.max_radius(&at.coordinates) + 4.0 * at.pose.position.length()
        };
        posed.configurations().map(of).fold(0.0, f64::max) * f64::from(f32::EPSILON)
    }
}
