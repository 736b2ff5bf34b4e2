//! What the timed frames of one implementation come to.

use std::time::Duration;

use serde_json::Value;
use tangency::Stats;

use super::memory::Memory;
use crate::report::milliseconds;
use crate::timing::Times;

pub struct Measurement {
    /// The minimum, the median (for a loop, the mean) and the maximum, in milliseconds.
    pub times: [f64; 3],
    pub rows: usize,
    pub hash: String,
    pub memory: Memory,
    /// The keys that the other commands print, with those typical times.
    pub report: Value,
    /// With `--kernels`, each one's median in milliseconds.
    pub kernels: Vec<(String, f64)>,
    /// Of a loop: how many steps reused pairs, and how many there were.
    pub steps: Option<[usize; 2]>,
}

#[derive(Clone)]
pub struct Run {
    pub stats: Stats,
    /// Of a resident frame: the work that only its status tells of.
    pub on_device: Option<Stats>,
    pub times: Times,
}

impl Run {
    pub fn work(&self) -> &Stats {
        self.on_device.as_ref().unwrap_or(&self.stats)
    }
}

/// From the shortest to the longest. There is at least one.
pub struct Runs(Vec<Run>);

impl Runs {
    pub fn new(mut runs: Vec<Run>) -> Self {
        runs.sort_by_key(|run| run.times.total);
        Self(runs)
    }

    pub fn median(&self) -> &Run {
        &self.0[self.0.len() / 2]
    }

    pub fn mean(&self) -> Times {
        let (all, count) = (self.0.iter().map(|run| &run.times), self.0.len() as u32);
        let stages = self.median().times.stages.iter().enumerate().map(|(place, &(stage, _))| {
            let sum: Option<Duration> = all.clone().map(|times| times.stages[place].1).sum();
            (stage, sum.map(|sum| sum / count))
        });
        Times { stages: stages.collect(), total: all.map(|times| times.total).sum::<Duration>() / count }
    }

    pub fn spread_around(&self, typical: &Times) -> [f64; 3] {
        [&self.0[0].times, typical, &self.0[self.0.len() - 1].times].map(|times| milliseconds(times.total))
    }

    pub fn steps(&self) -> [usize; 2] {
        [self.0.iter().filter(|run| run.work().pairs_reused() > 0).count(), self.0.len()]
    }
}

/// FNV-1a over whole words, so that it is the same on every machine.
pub struct Hash(u64);

impl Hash {
    pub fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    pub fn add<const N: usize>(&mut self, rows: impl Iterator<Item = [u32; N]>) {
        self.0 =
            rows.flatten().fold(self.0, |hash, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3));
    }

    pub fn text(&self) -> String {
        format!("{:016x}", self.0)
    }
}
