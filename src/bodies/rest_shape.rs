//! What poses and modal coordinates are applied to.

use glam::DVec3;
use rayon::prelude::*;

use super::boxes::{CORNERS, OrientedBox};
use super::cover::Cover;
use super::pose::Pose;
use super::{COPY_BLOCK, LARGE_BODY};
use crate::geometry::obb::Obb;
use crate::geometry::real::widen;
use crate::types::{Result, memory};

#[derive(Debug)]
enum Points {
    Vertices(Vec<[f32; 3]>),
    Boxes(Vec<OrientedBox>),
}

/// A body in its own frame.
#[derive(Debug)]
pub(crate) struct RestShape {
    points: Points,
    /// Each vertex's displacements lie together.
    modes: Vec<[f32; 3]>,
    /// The longest displacement of each mode.
    mode_lengths: Vec<f64>,
    /// The furthest that a vertex lies from the origin, with no mode.
    radius: f64,
    /// Only for a large shape.
    cover: Option<Cover>,
}

impl RestShape {
    pub fn of_boxes(boxes: &[OrientedBox]) -> Result<Self> {
        Ok(Self::new(Points::Boxes(memory::copy(boxes)?)))
    }

    pub fn of_vertices(vertices: Vec<[f32; 3]>) -> Result<Self> {
        let cover = (vertices.len() >= LARGE_BODY).then(|| Cover::new(&vertices)).transpose()?;
        Ok(Self { cover, ..Self::new(Points::Vertices(vertices)) })
    }

    fn new(points: Points) -> Self {
        let shape = Self { points, modes: Vec::new(), mode_lengths: Vec::new(), radius: 0.0, cover: None };
        let squared = shape.points(&[]).map(DVec3::length_squared).reduce(|| 0.0, f64::max);
        Self { radius: squared.sqrt(), ..shape }
    }

    /// The same vertices with another basis. Each mode has one displacement for each.
    pub fn with_modes(&self, basis: &[&[[f32; 3]]]) -> Result<Self> {
        let vertices = memory::collect(self.vertices().map(|vertex| self.rest(vertex)))?;
        let entries = (0..self.len() * basis.len()).into_par_iter().with_min_len(COPY_BLOCK);
        let modes = memory::collect(entries.map(|entry| basis[entry % basis.len()][entry / basis.len()]))?;
        let longest = |mode: &&[[f32; 3]]| {
            mode.iter().map(|&displacement| widen(displacement).length_squared()).fold(0.0, f64::max).sqrt()
        };
        Ok(Self {
            modes,
            mode_lengths: basis.par_iter().map(longest).collect(),
            ..Self::of_vertices(vertices)?
        })
    }

    fn len(&self) -> usize {
        match &self.points {
            Points::Vertices(vertices) => vertices.len(),
            Points::Boxes(boxes) => CORNERS * boxes.len(),
        }
    }

    /// Whether it has enough vertices for a lazy tree to pay.
    pub fn is_large(&self) -> bool {
        self.cover.is_some()
    }

    pub fn mode_count(&self) -> usize {
        self.mode_lengths.len()
    }

    /// A vertex's displacement in each mode.
    #[inline]
    pub fn displacements(&self, vertex: usize) -> &[[f32; 3]] {
        &self.modes[vertex * self.mode_count()..][..self.mode_count()]
    }

    /// A vertex with no mode.
    #[inline]
    pub fn rest(&self, vertex: usize) -> [f32; 3] {
        match &self.points {
            Points::Vertices(vertices) => vertices[vertex],
            Points::Boxes(_) => self.point(vertex, &[]).as_vec3().into(),
        }
    }

    /// A vertex in the body's frame. The modes are added in their order, and those with no coordinate are left out.
    #[inline]
    pub fn point(&self, vertex: usize, coordinates: &[f64]) -> DVec3 {
        match &self.points {
            Points::Vertices(vertices) => {
                let terms = self.displacements(vertex).iter().zip(coordinates);
                terms
                    .fold(widen(vertices[vertex]), |sum, (&mode, &coordinate)| sum + widen(mode) * coordinate)
            }
            Points::Boxes(boxes) => boxes[vertex / CORNERS].convex().corner(vertex % CORNERS),
        }
    }

    fn vertices(&self) -> impl IndexedParallelIterator<Item = usize> {
        (0..self.len()).into_par_iter().with_min_len(COPY_BLOCK)
    }

    fn points(&self, coordinates: &[f64]) -> impl IndexedParallelIterator<Item = DVec3> {
        self.vertices().map(|vertex| self.point(vertex, coordinates))
    }

    pub fn positions(&self, coordinates: &[f64], pose: &Pose) -> Result<Vec<[f32; 3]>> {
        memory::collect(self.points(coordinates).map(|point| pose.apply(point).as_vec3().into()))
    }

    pub fn obbs(&self, pose: &Pose) -> Result<Vec<Obb>> {
        let Points::Boxes(boxes) = &self.points else {
            return Ok(Vec::new());
        };
        memory::collect(boxes.par_iter().with_min_len(COPY_BLOCK / CORNERS).map(|shape| shape.obb(pose)))
    }

    /// No vertex is displaced further.
    fn max_displacement(&self, coordinates: &[f64]) -> f64 {
        self.mode_lengths.iter().zip(coordinates).map(|(length, coordinate)| length * coordinate.abs()).sum()
    }

    /// No vertex lies further from the body's origin, and no partial sum of one.
    pub fn max_radius(&self, coordinates: &[f64]) -> f64 {
        self.radius + self.max_displacement(coordinates)
    }

    /// Spheres in the body's frame that hold all its vertices. A small shape's are those vertices.
    pub fn cover(&self, coordinates: &[f64]) -> impl Iterator<Item = (DVec3, f64)> {
        let (displacement, singly) =
            (self.max_displacement(coordinates), if self.is_large() { 0 } else { self.len() });
        let spheres = self
            .cover
            .iter()
            .flat_map(Cover::spheres)
            .map(move |(centre, radius)| (centre, radius + displacement));
        spheres.chain((0..singly).map(|vertex| (self.point(vertex, coordinates), 0.0)))
    }

    /// How far its vertices lie from a unit axis through its origin, and from that origin. A large shape's modes count in full.
    pub fn arms(&self, coordinates: &[f64], axis: DVec3) -> [f64; 2] {
        if let (Some(cover), Points::Vertices(vertices)) = (&self.cover, &self.points) {
            let arm = cover.arm(vertices, self.radius, axis) + self.max_displacement(coordinates);
            return [arm, self.max_radius(coordinates)];
        }
        let arms = self.cover(coordinates).map(|(at, _)| [at.cross(axis).length(), at.length()]);
        arms.fold([0.0; 2], |a: [f64; 2], b| [a[0].max(b[0]), a[1].max(b[1])])
    }

    /// About how far apart a large shape's vertices are, if they lie on a surface.
    pub fn spacing(&self) -> f64 {
        self.cover.as_ref().map_or(0.0, |cover| cover.width / (self.len() as f64).sqrt())
    }
}
