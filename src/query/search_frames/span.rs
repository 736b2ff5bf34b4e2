//! The runs of vertices that each get one frame: a body, or all of them if they are many.

use std::ops::Range;

use glam::{DVec3, Vec4};
use rayon::prelude::*;

use crate::bodies::{BodyStore, COPY_BLOCK};
use crate::geometry::aabb::{self, Aabb};
use crate::geometry::distance::sphere::{AABB_GROWTH, Sphere};
use crate::geometry::real::widen;
use crate::geometry::shared_motion::Path;
use crate::job::Job;
use crate::job::hash::mix;
use crate::types::FeatureKind;

/// Every two are compared.
const MAX_SPANS: usize = 256;

pub(super) struct Span {
    pub vertices: Range<usize>,
    /// These stand for it: its edges, and its vertices if some may have none.
    edges: Range<usize>,
    points: Range<usize>,
    pub is_fixed: bool,
    pub meets_itself: bool,
    /// An OBB's own AABB is in the scene's coordinates.
    pub has_boxes: bool,
    pub world: u32,
}

impl Span {
    pub fn whole(bodies: &BodyStore) -> Self {
        let [vertices, edges, _, boxes] = bodies.numbering().counts();
        Self {
            vertices: 0..vertices,
            edges: 0..edges,
            points: 0..vertices,
            is_fixed: false,
            meets_itself: true,
            has_boxes: boxes > 0,
            world: 0,
        }
    }

    /// They cover all vertices, and each has some.
    pub fn each(bodies: &BodyStore) -> Vec<Self> {
        if bodies.states().len() > MAX_SPANS {
            return vec![Self::whole(bodies)];
        }
        let spans = bodies.numbering().bodies().iter().zip(bodies.states()).map(|(body, state)| Self {
            vertices: body.numbers(FeatureKind::Vertex),
            edges: body.numbers(FeatureKind::Edge),
            points: if body.topology.edges.is_empty() { body.numbers(FeatureKind::Vertex) } else { 0..0 },
            is_fixed: state.filter.fixed,
            meets_itself: state.filter.self_collision,
            has_boxes: !body.numbers(FeatureKind::Box).is_empty(),
            world: state.filter.world,
        });
        spans.filter(|span| !span.vertices.is_empty()).collect()
    }

    pub fn elements(&self) -> usize {
        self.edges.len() + self.points.len()
    }

    /// The two vertices of each of so many elements, one from each stretch of its numbers.
    pub fn sample(&self, job: &Job, count: usize) -> impl Iterator<Item = [usize; 2]> {
        let count = count.min(self.elements());
        (0..count).map(move |draw| {
            let [start, end] = [draw, draw + 1].map(|draw| draw * self.elements() / count);
            let index = start + mix(draw as u32 + 1) as usize % (end - start);
            match index.checked_sub(self.edges.len()) {
                Some(point) => [self.points.start + point; 2],
                None => ends_of(job, self.edges.start + index),
            }
        })
    }

    /// Holds the AABBs of all its primitives, with the margin.
    pub fn bounds(&self, job: &Job) -> Aabb {
        let around = |points: &[Sphere]| {
            let union =
                |[lo, hi]: [Vec4; 2], [other_lo, other_hi]: [Vec4; 2]| [lo.min(other_lo), hi.max(other_hi)];
            let of_block = |block: &[Sphere]| block.iter().map(|&point| [point.into(); 2]).reduce(union);
            points
                .par_chunks(COPY_BLOCK)
                .filter_map(of_block)
                .reduce_with(union)
                .expect("a span has vertices")
        };
        let starts = around(&job.input.vertices[self.vertices.clone()]);
        let ends = job.input.ends.get(self.vertices.clone()).map_or(starts, around);
        let core = [starts[0].min(ends[0]), starts[1].max(ends[1])].map(|corner| corner.truncate().into());
        [starts[1].w * AABB_GROWTH, job.aabb_margin(), 0.0].into_iter().fold(core, aabb::grow)
    }

    pub fn longest_edge(&self, job: &Job) -> f64 {
        let edges = self.edges.clone().into_par_iter().with_min_len(COPY_BLOCK);
        edges.map(|edge| direction(job, ends_of(job, edge)).length_squared()).reduce(|| 0.0, f64::max).sqrt()
    }

    pub fn may_meet(&self, other: &Self) -> bool {
        self.world == other.world
            && !(self.is_fixed && other.is_fixed)
            && (self.meets_itself || self.vertices != other.vertices)
    }
}

fn ends_of(job: &Job, edge: usize) -> [usize; 2] {
    let [first, second, _] = job.input.tables.vertices(FeatureKind::Edge, edge as u32);
    [first as usize, second as usize]
}

/// Without a sweep it ends where it starts.
#[inline]
pub(super) fn path(Job { input, .. }: &Job, vertex: usize) -> Path {
    let start = &input.vertices[vertex];
    [start, input.ends.get(vertex).unwrap_or(start)].map(|&[x, y, z, _]| widen([x, y, z]))
}

/// At the start.
pub(super) fn direction(job: &Job, [first, second]: [usize; 2]) -> DVec3 {
    path(job, second)[0] - path(job, first)[0]
}
