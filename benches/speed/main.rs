//! Both backends beside parry3d, and awkward scenes beside ordinary ones, with the ratios at the end.
//!
//! `TANGENCY_BENCH_COUNT` sets the number of spheres, a million by default. The awkward scenes have
//! an eighth as many.

mod cells;
mod harness;
mod parry;
mod particles;
mod rays;

use harness::Bench;
use tangency::generate::Preset;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count: usize = std::env::var("TANGENCY_BENCH_COUNT").map_or(Ok(1_000_000), |count| count.parse())?;
    let mut bench = Bench::new()?;
    for preset in [Preset::Uniform, Preset::Mixed, Preset::Clustered] {
        particles::against_parry(&mut bench, preset, count)?;
    }
    particles::next_frame(&mut bench, count)?;
    particles::worlds(&mut bench, count.next_power_of_two())?;
    particles::awkward_scenes(&mut bench, (count as f64 / 8.0).cbrt().round() as usize)?;
    cells::against_square(&mut bench, count)?;
    rays::against_parry(&mut bench, count)?;
    bench.finish();
    Ok(())
}
