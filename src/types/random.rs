//! SplitMix64, written out so that a seed keeps its scene whatever a dependency does.

use std::f64::consts::TAU;

use glam::DVec3;

pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(Self(Self(seed).bits() ^ stream).bits())
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn in_cube(&mut self) -> DVec3 {
        DVec3::new(self.unit(), self.unit(), self.unit())
    }

    /// By the Box-Muller transform.
    pub fn gaussian(&mut self) -> DVec3 {
        DVec3::from([(); 3].map(|()| (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (TAU * self.unit()).cos()))
    }
}
