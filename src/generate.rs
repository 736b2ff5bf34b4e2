//! Seeded benchmark scenes.
//!
//! ```
//! use tangency::generate::{Generator, Preset};
//!
//! let body = Generator::new(Preset::Uniform, 1000).seed(7).frame(0)?;
//! assert_eq!(body.positions().len(), 1000);
//! # Ok::<(), tangency::Error>(())
//! ```

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use rayon::prelude::*;

use crate::query::MAX_FEATURES;
use crate::{BodyData, Error, Result, memory};

/// A kind of scene. Each has about two contacts for every particle, in random order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// Equal spheres at random in the unit cube.
    Uniform,
    /// The same, with radii log-uniform over 1:30.
    Mixed,
    /// Gaussian clumps of equal count whose sizes span 1:1000, each with radii to its own scale.
    Clustered,
}

impl Preset {
    /// Every preset.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Uniform, Self::Mixed, Self::Clustered].into_iter()
    }

    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Mixed => "mixed",
            Self::Clustered => "clustered",
        }
    }
}

const MIXED_RADIUS_SPAN: f64 = 30.0;
const CLUMP_SIZE_SPAN: f64 = 1000.0;
/// The standard deviation of the widest clump.
const WIDEST_CLUMP: f64 = 0.05;
const MAX_CLUMPS: usize = 32;
/// The furthest that a particle moves in a frame, as a share of its radius.
const DRIFT: f64 = 0.2;

/// Makes the frames of a scene.
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    preset: Preset,
    count: usize,
    seed: u64,
}

impl Generator {
    /// A scene of `count` particles, with seed 0.
    pub fn new(preset: Preset, count: usize) -> Self {
        Self { preset, count, seed: 0 }
    }

    /// Picks another scene of the same kind.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The scene after `frame` steps, in each of which a particle drifts up to a fifth of its radius.
    ///
    /// # Errors
    /// If there are more particles than a scene or the memory can hold.
    pub fn frame(&self, frame: u32) -> Result<BodyData> {
        if self.count as u64 > MAX_FEATURES {
            return Err(Error::TooLarge {
                what: "particles",
                needed: self.count as u64,
                limit: MAX_FEATURES,
            });
        }
        let (mut positions, mut radii) = (Vec::new(), Vec::new());
        memory::reserve(&mut positions, self.count)?;
        memory::reserve(&mut radii, self.count)?;
        let particles = (0..self.count).into_par_iter().map(|index| {
            let mut random = Random::new(self.seed, index as u64);
            let (centre, radius) = self.particle(&mut random);
            let velocity = random.gaussian().normalize_or_zero() * random.unit() * DRIFT * radius;
            ((centre + velocity * f64::from(frame)).as_vec3().to_array(), radius as f32)
        });
        particles.unzip_into_vecs(&mut positions, &mut radii);
        Ok(BodyData { positions, radii: Some(radii) })
    }

    fn particle(&self, random: &mut Random) -> (DVec3, f64) {
        // N² / 2 pairs, each in contact with chance 4π/3 (2r)³, make 2N contacts.
        let radius_for = |count: usize| (3.0 / (8.0 * PI * count as f64)).cbrt();
        match self.preset {
            Preset::Uniform => (random.in_cube(), radius_for(self.count)),
            Preset::Mixed => {
                let moment =
                    |power: f64| (MIXED_RADIUS_SPAN.powf(power) - 1.0) / (power * MIXED_RADIUS_SPAN.ln());
                let mean_reach_cubed = 2.0 * moment(3.0) + 6.0 * moment(2.0) * moment(1.0);
                let smallest = 2.0 * radius_for(self.count) / mean_reach_cubed.cbrt();
                (random.in_cube(), smallest * MIXED_RADIUS_SPAN.powf(random.unit()))
            }
            Preset::Clustered => {
                let clumps = (self.count / 256).clamp(2, MAX_CLUMPS);
                let clump = (random.unit() * clumps as f64).floor();
                let size = WIDEST_CLUMP / CLUMP_SIZE_SPAN.powf(clump / (clumps - 1) as f64);
                let centre = Random::new(self.seed, !(clump as u64)).in_cube();
                // Two of a clump's points meet as often as in a cube of this side.
                let side = 2.0 * PI.sqrt() * size;
                (centre + random.gaussian() * size, side * radius_for(self.count.div_ceil(clumps)))
            }
        }
    }
}

/// SplitMix64, written out so that a seed keeps its scene whatever a dependency does.
struct Random(u64);

impl Random {
    fn new(seed: u64, stream: u64) -> Self {
        Self(Self(Self(seed).next() ^ stream).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    /// From 0 up to 1.
    fn unit(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn in_cube(&mut self) -> DVec3 {
        DVec3::new(self.unit(), self.unit(), self.unit())
    }

    fn gaussian(&mut self) -> DVec3 {
        DVec3::from([(); 3].map(|()| (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (TAU * self.unit()).cos()))
    }
}
