//! Seeded benchmark scenes.
//!
//! ```
//! use tangency::generate::{Generator, Preset};
//!
//! let body = Generator::new(Preset::Uniform, 1000).seed(7).frame(0)?;
//! assert_eq!(body.positions().len(), 1000);
//! # Ok::<(), tangency::Error>(())
//! ```

mod fold;
mod particles;

use crate::bodies::BodyData;
use crate::types::{Error, MAX_FEATURES, Result};

/// A kind of scene. Particles come in random order, with about two contacts for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// Equal spheres at random in the unit cube.
    Uniform,
    /// The same, with radii log-uniform over 1:30.
    Mixed,
    /// Gaussian clusters of equal count whose sizes span 1:1000, each with radii to its own scale.
    Clustered,
    /// One jittered, wavy sheet of triangles, folded into a unit square of 8 layers that lie half an
    /// [edge](Generator::edge_length) apart, and turned off the axes. A round patch presses them to a tenth.
    #[doc(alias = "cloth")]
    Fold,
}

impl Preset {
    /// Every preset.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Uniform, Self::Mixed, Self::Clustered, Self::Fold].into_iter()
    }

    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Mixed => "mixed",
            Self::Clustered => "clustered",
            Self::Fold => "fold",
        }
    }
}

/// Makes the frames of a scene.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias("benchmark", "synthetic"))]
pub struct Generator {
    preset: Preset,
    count: usize,
    seed: u64,
}

impl Generator {
    /// A scene of `count` particles or triangles, with seed 0.
    pub fn new(preset: Preset, count: usize) -> Self {
        Self { preset, count, seed: 0 }
    }

    /// Picks another scene of the same kind.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The scene after `frame` steps, in each of which a particle drifts up to a fifth of its radius.
    /// Layers of cloth slide a tenth of an edge, and the patch moves one edge.
    ///
    /// # Errors
    /// If there are more particles or triangles than a scene or the memory can hold.
    pub fn frame(&self, frame: u32) -> Result<BodyData> {
        let (needed, what) =
            (self.count as u64, if self.preset == Preset::Fold { "triangles" } else { "particles" });
        if needed > MAX_FEATURES {
            return Err(Error::TooLarge { what, needed, limit: MAX_FEATURES });
        }
        match self.preset {
            Preset::Uniform => particles::frame(self, particles::uniform, frame),
            Preset::Mixed => particles::frame(self, particles::mixed, frame),
            Preset::Clustered => particles::frame(self, particles::clustered, frame),
            Preset::Fold => fold::frame(self, frame),
        }
    }

    /// For [`Preset::Fold`], the length of an edge of its grid before the jitter: about 4 / √count.
    pub fn edge_length(&self) -> Option<f32> {
        (self.preset == Preset::Fold).then(|| fold::edge_length(self.count) as f32)
    }
}
