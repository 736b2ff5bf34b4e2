//! How long a query takes.

use std::time::Duration;

use tangency::{Stage, Stats};

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Timing {
    /// After one warm-up, time N runs and report the median
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: Option<u32>,
}

/// The times of one run.
#[derive(Clone)]
pub struct Times {
    pub total: Duration,
    pub stages: Vec<(Stage, Option<Duration>)>,
}

impl Timing {
    /// Runs once, or once and then `repeat` times more, each with the result before it. The times are the median run's.
    pub fn measure<T>(
        &self,
        mut run: impl FnMut(Option<T>) -> Result<(T, Times), Failure>,
    ) -> Result<(T, Times), Failure> {
        let (mut result, first) = run(None)?;
        let mut runs = Vec::new();
        for _ in 0..self.repeat.unwrap_or(0) {
            let times;
            (result, times) = run(Some(result))?;
            runs.push(times);
        }
        runs.sort_by_key(|run| run.total);
        let median = runs.len() / 2;
        Ok((result, runs.into_iter().nth(median).unwrap_or(first)))
    }
}

impl Times {
    /// `loading` is that of copying the arrays into the scene, which counts as upload.
    pub fn new(stats: &Stats, loading: Duration, total: Duration) -> Self {
        let time =
            |stage| stats.time(stage).map(|time| if stage == Stage::Upload { time + loading } else { time });
        Self { total, stages: Stage::all().map(|stage| (stage, time(stage))).collect() }
    }
}
