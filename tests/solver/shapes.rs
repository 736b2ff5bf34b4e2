//! Meshes and points to test with.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use tangency::glam::{Quat, Vec3};
use tangency::{Contacts, Filter, Mesh, Strands};

pub const FIXED: Filter = Filter::new().fixed(true);

#[derive(Clone, Default)]
pub struct Shape {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// So many cells a side, over the unit square in x and y.
    pub fn sheet(cells: u32) -> Self {
        let side = cells + 1;
        let corners = (0..side * cells).filter(|at| at % side != cells);
        Self {
            vertices: (0..side * side)
                .map(|at| [(at % side) as f32 / cells as f32, (at / side) as f32 / cells as f32, 0.0])
                .collect(),
            triangles: corners
                .flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]])
                .collect(),
        }
    }

    /// Of radius 1, closed and facing outwards.
    pub fn sphere(rings: u32) -> Self {
        let around = 2 * rings;
        let number = |ring: u32, step: u32| match ring {
            0 => 0,
            _ if ring == rings => 1,
            _ => 2 + (ring - 1) * around + step % around,
        };
        let mut shape = Self { vertices: vec![[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]], triangles: Vec::new() };
        for (ring, step) in (0..rings * around).map(|at| (at / around, at % around)) {
            let (polar, turn) = (PI * ring as f32 / rings as f32, TAU * step as f32 / around as f32);
            shape.vertices.extend(
                (ring > 0).then(|| [polar.sin() * turn.cos(), polar.sin() * turn.sin(), polar.cos()]),
            );
            let [a, b, c, d] =
                [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, on)| number(ring + down, step + on));
            shape
                .triangles
                .extend([[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| a != b && b != c && c != a));
        }
        shape
    }

    pub fn map(&self, mut place: impl FnMut(Vec3) -> Vec3) -> Self {
        Self {
            vertices: self.vertices.iter().map(|&vertex| place(vertex.into()).into()).collect(),
            ..self.clone()
        }
    }

    pub fn inverted(&self) -> Self {
        Self { triangles: self.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect(), ..self.clone() }
    }

    pub fn shuffled(mut self, random: &mut Rng) -> Self {
        random.shuffle(&mut self.triangles);
        self
    }

    /// Both as one mesh.
    pub fn and(mut self, other: &Self) -> Self {
        let first = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
        self
    }

    pub fn mesh(&self) -> Mesh<'_> {
        Mesh::new(&self.vertices, &self.triangles)
    }

    pub fn corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        self.triangles[triangle].map(|vertex| self.vertices[vertex as usize])
    }
}

/// One strand through these points.
pub struct Chain(pub Vec<[f32; 3]>, Vec<[u32; 2]>);

impl Chain {
    pub fn new(points: impl IntoIterator<Item = Vec3>) -> Self {
        let points: Vec<_> = points.into_iter().map(Into::into).collect();
        let segments = (1..points.len() as u32).map(|end| [end - 1, end]).collect();
        Self(points, segments)
    }

    pub fn straight(from: Vec3, to: Vec3, segments: u32) -> Self {
        Self::new((0..=segments).map(|at| from.lerp(to, at as f32 / segments as f32)))
    }

    pub fn strands(&self) -> Strands<'_> {
        Strands::new(&self.0, &self.1)
    }
}

/// A rotation that lines nothing up with an axis.
pub fn askew() -> Quat {
    Quat::from_axis_angle(Vec3::new(1.0, 2.0, 0.5).normalize(), 0.7)
}

/// From -1 to 1 on each axis.
pub fn noise(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// Each contact's kind, `a` and `b`.
pub fn rows(contacts: &Contacts) -> Vec<[u32; 3]> {
    contacts.keys().iter().map(|key| [key.kind() as u32, key.a(), key.b()]).collect()
}
