//! The positions in each step of a loop.

use clap::ValueEnum;
use fastrand::Rng;
use tangency::glam::Vec3;

use super::resize::{bounds, try_collect};
use super::workload::{Workload, random_point, typical_edge};
use crate::failure::Failure;

/// In radii a step, on each axis.
const CREEPING: f32 = 0.002;
const FAST: f32 = 0.5;
const VERTICES_PER_FLIER: usize = 100;
const SUBSTEPS: usize = 20;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Motion {
    /// Each vertex moves straight on, by up to 0.002 radii a step on each axis
    Creeping,
    /// The same, but one in a hundred moves a radius a step
    Fliers,
    /// As creeping, by up to half a radius, which is too far for a pair cache
    Fast,
    /// Each frame's motion is cut into 20 steps
    Substeps,
}

impl Motion {
    pub fn name(self) -> &'static str {
        ["creeping", "fliers", "fast", "substeps"][self as usize]
    }

    pub fn positions(self, workload: &Workload, step: usize) -> Result<Vec<[f32; 3]>, Failure> {
        if self == Self::Substeps {
            let [from, to] = [0, 1].map(|next| workload.frame(step / SUBSTEPS + next));
            let (from, to, share) = (from?, to?, (step % SUBSTEPS) as f32 / SUBSTEPS as f32);
            let paths = from.positions().iter().zip(to.positions());
            return try_collect(paths.map(|(&from, &to)| Vec3::from(from).lerp(to.into(), share).into()));
        }
        let (input, mut random) = (&workload.input, Rng::with_seed(0));
        let ([lower, upper], edge) = (bounds(input.data.positions())?, typical_edge(&input.data));
        let place = |(vertex, &start): (usize, &[f32; 3])| {
            let radius = (input.radius_of(vertex) + workload.margin / 2.0).max(edge / 2.0);
            let moved = Vec3::from(start) + self.velocity(vertex, &mut random) * radius * step as f32;
            // Those that reach a side bounce off it, so that the density stays the same.
            let (lower, width) = (lower - radius, upper - lower + 2.0 * radius);
            let bounced = lower + width - ((moved - lower).rem_euclid(2.0 * width) - width).abs();
            Vec3::select(moved.cmplt(lower) | moved.cmpgt(lower + width), bounced, moved).into()
        };
        try_collect(input.data.positions().iter().enumerate().map(place))
    }

    fn velocity(self, vertex: usize, random: &mut Rng) -> Vec3 {
        let draw = 2.0 * random_point(random) - 1.0;
        match self {
            Self::Fliers if vertex.is_multiple_of(VERTICES_PER_FLIER) => draw.normalize_or_zero(),
            Self::Fast => FAST * draw,
            Self::Creeping | Self::Fliers | Self::Substeps => CREEPING * draw,
        }
    }
}
