//! Times a build and the k nearest points of each probe, with kiddo and then with Tangency. `scripts/nearest.py` builds it.
//!
//! It takes a file of `f32` coordinates, half of them the probes', and k. It prints both times in milliseconds.

use std::error::Error;
use std::num::NonZero;
use std::time::Instant;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use tangency::{Engine, Particles, Probe};

/// Each side gives its time, and the sum of its distances.
type Timed = Result<(f64, f64), Box<dyn Error>>;

fn kiddo(points: &[[f32; 3]], probes: &[[f32; 3]], count: NonZero<usize>) -> Timed {
    let start = Instant::now();
    let tree = ImmutableKdTree::<f32, 3>::new_from_slice_parallel(points)?;
    let root = |squared: f32| f64::from(squared).sqrt();
    if count.get() == 1 {
        let found = tree.query_batch(probes).nearest_one::<SquaredEuclidean<f32>>().execute();
        return Ok((start.elapsed().as_secs_f64(), found.iter().map(|hit| root(hit.distance)).sum()));
    }
    let found = tree.query_batch(probes).nearest_n::<SquaredEuclidean<f32>>(count).execute();
    Ok((start.elapsed().as_secs_f64(), found.iter().flatten().map(|hit| root(hit.distance)).sum()))
}

fn tangency(points: &[[f32; 3]], probes: &[[f32; 3]], count: NonZero<usize>) -> Timed {
    let start = Instant::now();
    let (mut scene, probes) = (Engine::cpu().scene(), probes.iter().copied().map(Probe::point));
    scene.add(Particles::new(points))?;
    let found = scene.nearest_features(&probes.collect::<Vec<_>>(), count.get().try_into()?)?;
    Ok((start.elapsed().as_secs_f64(), found.iter().map(|hit| f64::from(hit.distance())).sum()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, count] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: nearest FILE K".into());
    };
    let bytes = std::fs::read(path)?;
    let coordinates: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect();
    let (points, probes) = coordinates.as_chunks().0.split_at(coordinates.len() / 6);
    let (theirs, ours) = (kiddo(points, probes, count.parse()?)?, tangency(points, probes, count.parse()?)?);
    if (ours.1 / theirs.1 - 1.0).abs() > 1e-6 {
        return Err("kiddo and Tangency disagree".into());
    }
    println!("{} {}", 1e3 * theirs.0, 1e3 * ours.0);
    Ok(())
}
