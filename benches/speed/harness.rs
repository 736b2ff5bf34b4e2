//! Runs benchmarks under criterion, and keeps their medians for the ratios.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use tangency::{Engine, Result};

/// A side's name, and its median time unless a filter left it out.
pub type Timed<'a> = (&'a str, Option<Duration>);

pub struct Bench {
    criterion: Criterion,
    engines: [Engine; 2],
    ratios: Vec<String>,
}

impl Bench {
    pub fn new() -> Result<Self> {
        let criterion = Criterion::default()
            .sample_size(10)
            .warm_up_time(Duration::from_secs(1))
            .measurement_time(Duration::from_secs(3))
            .configure_from_args();
        Ok(Self { criterion, engines: [Engine::cpu(), Engine::gpu()?], ratios: Vec::new() })
    }

    pub fn engines(&self) -> [Engine; 2] {
        self.engines.clone()
    }

    /// Runs one benchmark, and returns the median of its iterations unless a filter left it out.
    pub fn measure(&mut self, scene: &str, side: &str, mut run: impl FnMut()) -> Option<Duration> {
        let mut times = Vec::new();
        let mut group = self.criterion.benchmark_group(scene);
        group.sampling_mode(SamplingMode::Flat).bench_function(side, |bencher| {
            bencher.iter(|| {
                let start = Instant::now();
                run();
                times.push(start.elapsed());
            });
        });
        group.finish();
        times.sort();
        times.get(times.len() / 2).copied()
    }

    pub fn compare(&mut self, engine: &Engine, (name, time): Timed<'_>, (other, other_time): Timed<'_>) {
        if let Some((time, other_time)) = time.zip(other_time) {
            let (ratio, device) = (time.div_duration_f64(other_time), engine.device_name());
            self.ratios.push(format!(
                "{name:13} {time:8.1?} is {ratio:.3} of {other:8} {other_time:8.1?} on {device}"
            ));
        }
    }

    pub fn finish(self) {
        self.criterion.final_summary();
        println!("Medians:\n{}", self.ratios.join("\n"));
    }
}
