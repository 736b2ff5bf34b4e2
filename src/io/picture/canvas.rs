//! A software rasteriser with a depth buffer. Coordinates are in samples: x right, y down, z away.

use std::io;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::io::error::filled;

const BACKGROUND: Vec3 = Vec3::splat(0.98);
/// How much of its colour a mark shows through what lies before it.
const HIDDEN_MARK: f32 = 0.4;

pub(super) struct Canvas {
    width: usize,
    height: usize,
    colours: Vec<Vec3>,
    depths: Vec<f32>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> io::Result<Self> {
        let (colours, depths) = (filled(BACKGROUND, width * height)?, filled(f32::INFINITY, width * height)?);
        Ok(Self { width, height, colours, depths })
    }

    pub fn triangle(&mut self, [a, b, c]: [Vec3; 3], colour: Vec3) {
        let normal = (b - a).cross(c - a);
        let colour = shaded(colour, normal.normalize_or_zero() * -normal.z.signum());
        for (index, at) in self.samples(a.min(b).min(c).xy(), a.max(b).max(c).xy()) {
            let barycentric = Vec3::from(
                [(b, c), (c, a), (a, b)].map(|(from, to)| (from.xy() - at).perp_dot(to.xy() - at)),
            ) / normal.z;
            if barycentric.cmpge(Vec3::ZERO).all() {
                self.depth_test_and_write(index, barycentric.dot(Vec3::new(a.z, b.z, c.z)), colour);
            }
        }
    }

    /// A sphere is one whose ends coincide.
    pub fn capsule(&mut self, [a, b]: [Vec3; 2], radius: f32, colour: Vec3) {
        for (index, at) in self.samples(a.min(b).xy() - radius, a.max(b).xy() + radius) {
            let t = (at - a.xy()).dot((b - a).xy()) / (b - a).xy().length_squared().max(1e-6);
            let centre = a.lerp(b, t.clamp(0.0, 1.0));
            let offset = (at - centre.xy()) / radius;
            if offset.length_squared() <= 1.0 {
                let normal = offset.extend(-(1.0 - offset.length_squared()).sqrt());
                self.depth_test_and_write(index, centre.z + normal.z * radius, shaded(colour, normal));
            }
        }
    }

    pub fn mark(&mut self, points: impl Iterator<Item = Vec3>, radius: f32, colour: Vec3) -> io::Result<()> {
        let mut strengths = filled(0.0f32, self.depths.len())?;
        for point in points {
            let disc = self
                .samples(point.xy() - radius, point.xy() + radius)
                .filter(|(_, at)| at.distance(point.xy()) <= radius);
            for (index, _) in disc {
                let is_seen = point.z - 2.0 * radius <= self.depths[index];
                strengths[index] = strengths[index].max(if is_seen { 1.0 } else { HIDDEN_MARK });
            }
        }
        self.colours.iter_mut().zip(strengths).for_each(|(own, strength)| *own = own.lerp(colour, strength));
        Ok(())
    }

    /// RGB bytes, with a box filter over each square of samples.
    pub fn downsampled(self, side: usize) -> io::Result<Vec<u8>> {
        let pixel = |x: usize, y: usize| {
            let sum: Vec3 =
                (0..side * side).map(|at| self.colours[(y + at / side) * self.width + x + at % side]).sum();
            (sum * (255.0 / (side * side) as f32)).round().as_u8vec3().to_array()
        };
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(3 * self.colours.len() / (side * side))?;
        for y in (0..self.height).step_by(side) {
            bytes.extend((0..self.width).step_by(side).flat_map(|x| pixel(x, y)));
        }
        Ok(bytes)
    }

    /// The index and centre of each sample between two corners.
    fn samples(&self, lower: Vec2, upper: Vec2) -> impl Iterator<Item = (usize, Vec2)> + use<> {
        let run = |from: f32, to: f32, count: usize| from.round() as usize..count.min(to.round() as usize);
        let (width, columns) = (self.width, run(lower.x, upper.x, self.width));
        run(lower.y, upper.y, self.height).flat_map(move |y| {
            columns.clone().map(move |x| (y * width + x, Vec2::new(x as f32, y as f32) + 0.5))
        })
    }

    fn depth_test_and_write(&mut self, index: usize, depth: f32, colour: Vec3) {
        if depth < self.depths[index] {
            (self.depths[index], self.colours[index]) = (depth, colour);
        }
    }
}

/// Lit from the upper left.
fn shaded(colour: Vec3, normal: Vec3) -> Vec3 {
    colour * (0.4 + 0.7 * normal.dot(Vec3::new(-0.3, -0.55, -0.78)).max(0.0))
}
