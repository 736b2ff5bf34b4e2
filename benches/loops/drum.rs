//! A finely meshed drum, with a few grains all over its wall.

use std::f32::consts::TAU;

use tangency::{Filter, Mesh, Particles, Pose};

/// The drum has so many triangles for each grain.
const TRIANGLES_EACH: usize = 1000;

/// It has a radius of 1 and lies along z.
pub struct Drum {
    pub vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    centres: Vec<[f32; 3]>,
    edge: f32,
}

impl Drum {
    pub fn new(triangles: usize) -> Self {
        let around = (2.0 * triangles as f32).sqrt() as u32;
        let (along, edge) = (triangles as u32 / (2 * around), TAU / around as f32);
        let on_wall =
            |turn: f32, radius: f32, z: f32| [radius * (TAU * turn).cos(), radius * (TAU * turn).sin(), z];
        let vertex = |number: u32| {
            on_wall((number % around) as f32 / around as f32, 1.0, (number / around) as f32 * edge)
        };
        let cell = |a: u32| {
            let b = a - a % around + (a + 1) % around;
            [[a, b, b + around], [a, b + around, a + around]]
        };
        // Each is as wide as two edges, and sinks a tenth of its radius into the wall.
        let grains = triangles.div_ceil(TRIANGLES_EACH);
        let centre = |grain: usize| {
            on_wall(
                (grain as f32 * 0.618_034).fract(),
                1.0 - 0.9 * edge,
                grain as f32 / grains as f32 * along as f32 * edge,
            )
        };
        Self {
            vertices: (0..around * (along + 1)).map(vertex).collect(),
            triangles: (0..around * along).flat_map(cell).collect(),
            centres: (0..grains).map(centre).collect(),
            edge,
        }
    }

    pub fn mesh(&self) -> Mesh<'_> {
        Mesh::new(&self.vertices, &self.triangles).filter(Filter::new().self_collision(false))
    }

    pub fn grains(&self) -> Particles<'_> {
        Particles::new(&self.centres).radius(self.edge)
    }

    pub fn pose(step: u32) -> Pose {
        Pose::at([0.001 * f64::from(step), 0.0, 0.0]).axis_angle([0.0, 0.0, 1.0], 0.02 * f64::from(step))
    }
}
