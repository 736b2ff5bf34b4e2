//! Lazy trees beside placing every vertex, the search for any crossing beside the list of all, and the estimate beside both.
//!
//! It runs the parts that its arguments name, or all. `TANGENCY_DATA` adds those on public meshes.
//! `TANGENCY_BENCH_COUNT` sets the number of triangles, a million by default.

mod deforming;
#[path = "../loops/drum.rs"]
mod drum;
mod rigid_sweep;
mod touching;

use std::error::Error;
use std::time::Instant;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// With its time in milliseconds.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Outcome {
    let count: usize = std::env::var("TANGENCY_BENCH_COUNT").map_or(Ok(1_000_000), |count| count.parse())?;
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    type Part = (&'static str, fn(usize) -> Outcome);
    let parts: [Part; 6] = [
        ("modal", deforming::modal),
        ("hybrid", deforming::hybrid),
        ("uploads", deforming::uploads),
        ("rigid-sweep", rigid_sweep::run),
        ("any-crossing", touching::any_crossing),
        ("estimate", touching::estimate),
    ];
    let mut parts =
        parts.into_iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name));
    parts.try_for_each(|(_, run)| run(count))
}
