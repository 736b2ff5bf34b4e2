//! Recall and time of sampled frames, beside the exact query with refit on the same frames.
//!
//! Arguments pick the scenes and backends whose names contain them all. `TANGENCY_DATA` adds cloth-ball and the dress.
//! `TANGENCY_BENCH_COUNT` sets the number of spheres, a million by default. The fold has a fifth as many triangles.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{BodyData, BodyId, ContactQuery, Contacts, Engine, Sampler, Scene, Stage, UpdatePolicy, io};

/// Of the exact query's pair tests. The last is enough for the exact answer.
const SHARES: [f64; 6] = [0.02, 0.1, 0.25, 0.5, 0.9, 2.0];
const FRAMES: u32 = 24;
/// A software adapter takes seconds for each.
const SOFTWARE_FRAMES: usize = 12;
/// The frames that a sampler is given to settle.
const SETTLED: usize = 10;
const BVH_STAGES: [Stage; 5] = [Stage::Upload, Stage::Bounds, Stage::Keys, Stage::Sort, Stage::Tree];

struct Animation {
    name: &'static str,
    body: BodyData,
    frames: Vec<Vec<[f32; 3]>>,
    margin: f32,
}

#[derive(Clone, Copy)]
struct Frame {
    time: Duration,
    /// Taking in the positions, and updating the BVHs.
    fixed: Duration,
    contacts: usize,
    pair_tests: u64,
    is_rebuilt: bool,
}

struct Player {
    scene: Scene,
    body: BodyId,
}

fn generated(name: &'static str, generator: Generator, edges: f32) -> tangency::Result<Animation> {
    let frames = (0..FRAMES).map(|frame| Ok(generator.frame(frame)?.positions().to_vec()));
    let margin = edges * generator.edge_length().unwrap_or(0.0);
    Ok(Animation {
        name,
        body: generator.frame(0)?,
        frames: frames.collect::<tangency::Result<_>>()?,
        margin,
    })
}

/// Goes from one file to the other in equal steps.
fn between(
    name: &'static str,
    folder: &Path,
    files: [&str; 2],
    margin: f32,
) -> Result<Animation, Box<dyn Error>> {
    let [body, end] = [io::read_body(folder.join(files[0]))?, io::read_body(folder.join(files[1]))?];
    let frame = |frame: u32| {
        let ends = body.positions().iter().zip(end.positions());
        ends.map(|(&from, &to)| Vec3::from(from).lerp(to.into(), frame as f32 / (FRAMES - 1) as f32).into())
            .collect()
    };
    Ok(Animation { name, frames: (0..FRAMES).map(frame).collect(), body, margin })
}

impl Player {
    fn new(engine: &Engine, animation: &Animation) -> tangency::Result<Self> {
        let (mut scene, query) = (engine.scene(), ContactQuery::new());
        scene.set_update_policy(UpdatePolicy::Refit);
        let body = scene.add(animation.body.body(0.0))?;
        scene.warm_up(|scene| scene.contacts(&query))?;
        scene.warm_up_sampling(&query)?;
        Ok(Self { scene, body })
    }

    fn play(
        &mut self,
        positions: &[[f32; 3]],
        query: impl FnOnce(&mut Scene) -> tangency::Result<Contacts>,
    ) -> tangency::Result<Frame> {
        let start = Instant::now();
        self.scene.set_positions(self.body, positions)?;
        let taken_in = start.elapsed();
        let contacts = query(&mut self.scene)?;
        let (time, stats) = (start.elapsed(), contacts.stats());
        let fixed = taken_in + BVH_STAGES.iter().filter_map(|&stage| stats.time(stage)).sum();
        let (pair_tests, is_rebuilt) = (stats.pair_tests(), stats.features_rebuilt() > 0);
        let frame = Frame { time, fixed, contacts: contacts.len(), pair_tests, is_rebuilt };
        self.scene.recycle(contacts);
        Ok(frame)
    }
}

/// Each frame's exact and sampled query, one right after the other.
fn compare(engine: &Engine, animation: &Animation, share: f64) -> tangency::Result<Vec<[Frame; 2]>> {
    let (mut exact, mut sampled) = (Player::new(engine, animation)?, Player::new(engine, animation)?);
    let (query, mut sampler) = (ContactQuery::new().margin(animation.margin), Sampler::new(0));
    let frame = |positions: &Vec<[f32; 3]>| {
        let all = exact.play(positions, |scene| scene.contacts(&query))?;
        sampler.set_budget((share * all.pair_tests as f64) as u64);
        let some = sampled.play(positions, |scene| scene.sample(&query, &mut sampler))?;
        // Neither side gets fresher BVHs than the other, and each pays for as many builds.
        if some.is_rebuilt && !all.is_rebuilt {
            exact.scene.rebuild();
            return Ok([exact.play(positions, |scene| scene.contacts(&query))?, some]);
        }
        Ok([all, some])
    };
    let is_software = engine.adapter().is_some_and(|adapter| adapter.is_software());
    animation.frames.iter().take(if is_software { SOFTWARE_FRAMES } else { usize::MAX }).map(frame).collect()
}

fn report(share: f64, frames: &[[Frame; 2]]) {
    let recall = |[all, some]: &[Frame; 2]| some.contacts as f64 / all.contacts as f64;
    let least = |frames: &[[Frame; 2]]| 100.0 * frames.iter().map(recall).fold(1.0, f64::min);
    let median = |ratio: &dyn Fn(&[Frame; 2]) -> f64| {
        let mut ratios: Vec<_> = frames[1..].iter().map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        ratios[ratios.len() / 2]
    };
    let allowed = |all: &Frame| all.fixed + all.time.saturating_sub(all.fixed).mul_f64(1.3 * share);
    let total = |side: usize| frames.iter().map(|frame| frame[side].time).sum::<Duration>();
    println!(
        "{:5.0}% {:8.1}% {:8.1}% {:8.1}% {:9.1} {:9.2} {:9.2} {:9.2} {:9.2} {:7}",
        100.0 * share,
        least(&frames[..1]),
        least(frames),
        least(&frames[SETTLED..]),
        median(&|[all, _]| all.time.as_secs_f64() * 1e3),
        median(&|[all, some]| some.time.div_duration_f64(all.time)),
        total(1).div_duration_f64(total(0)),
        frames[0][1].time.div_duration_f64(frames[0][0].time),
        median(&|[all, some]| some.time.div_duration_f64(allowed(all))),
        frames.iter().filter(|[_, some]| some.is_rebuilt).count(),
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let count: usize = std::env::var("TANGENCY_BENCH_COUNT").map_or(Ok(1_000_000), |count| count.parse())?;
    let mut animations = vec![
        generated("fold at 0.16 edges", Generator::new(Preset::Fold, count / 5), 0.16)?,
        generated("fold at 0.6 edges", Generator::new(Preset::Fold, count / 5), 0.6)?,
        generated("uniform", Generator::new(Preset::Uniform, count), 0.0)?,
    ];
    if let Some(folder) = std::env::var_os("TANGENCY_DATA").filter(|folder| !folder.is_empty()) {
        let folder = Path::new(&folder);
        animations.push(between("cloth-ball", folder, ["cloth-ball/92.ply", "cloth-ball/93.ply"], 0.05)?);
        animations.push(between("dress", folder, ["dress/drape.obj"; 2], 0.002)?);
    }
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!(
        "Recall is the least of its frames. Times are over the exact query's, or the aim: its BVHs and 1.3 shares of the rest."
    );
    for engine in [Engine::cpu(), Engine::gpu()?] {
        for animation in &animations {
            let title = format!("{}, {}: {}", animation.name, engine.backend(), engine.device_name());
            if wanted.iter().all(|word| title.contains(word)) {
                println!("\n{title}");
                println!(
                    " share     first       all   settled  exact ms    median      mean     first    to aim  builds"
                );
                for share in SHARES {
                    report(share, &compare(&engine, animation, share)?);
                }
            }
        }
    }
    Ok(())
}
