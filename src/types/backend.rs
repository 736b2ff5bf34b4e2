//! The implementations that an engine can run.

use std::fmt;

/// Which implementation of the pipeline an [`Engine`](crate::Engine) runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Threads and SIMD.
    Cpu,
    /// WGSL kernels, on a hardware or software adapter.
    Gpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
        })
    }
}

/// A classic broadphase on the CPU, to compare with the BVH. See
/// [`Engine::baseline`](crate::Engine::baseline).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Baseline {
    /// Tests every pair.
    BruteForce,
    /// Sorts along one axis. It keeps the order by insertion between frames, while that is quicker than a new sort.
    #[doc(alias("sap", "sort_and_sweep"))]
    SweepAndPrune,
    /// A uniform grid.
    Grid,
}

impl Baseline {
    /// Every baseline.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::BruteForce, Self::SweepAndPrune, Self::Grid].into_iter()
    }

    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::BruteForce => "brute-force",
            Self::SweepAndPrune => "sweep-and-prune",
            Self::Grid => "grid",
        }
    }
}
