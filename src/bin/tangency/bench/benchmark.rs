//! One implementation on one workload: its result is checked, and then it is timed.

use std::time::Instant;

use tangency::{
    BodyId, ContactQuery, Contacts, HitQuery, Hits, Sampler, Scene, Stats, SweepQuery, UpdatePolicy, verify,
};

use super::implementation::{Implementation, Mode};
use super::measurement::{Hash, Measurement, Run, Runs};
use super::memory::Memory;
use super::motion::Motion;
use super::resident::Resident;
use super::workload::Workload;
use super::{Args, Query};
use crate::failure::{Failure, agreement};
use crate::report::{Report, milliseconds};
use crate::timing::Times;

pub struct Benchmark<'a> {
    implementation: &'a Implementation,
    workload: &'a Workload,
    args: &'a Args,
    scene: Scene,
    body: BodyId,
    resident: Option<Resident<'a>>,
    /// Of the first frame.
    output: Output,
    memory: Memory,
}

#[expect(clippy::large_enum_variant, reason = "there is one for each benchmark")]
enum Output {
    Pairs(Contacts),
    Hits(Hits),
}

impl<'a> Benchmark<'a> {
    /// Runs the first frame, which also compiles the kernels and grows the buffers.
    pub fn start(
        implementation: &'a Implementation,
        workload: &'a Workload,
        args: &'a Args,
    ) -> Result<Self, Failure> {
        let (engine, mut scene) = (&implementation.engine, implementation.engine.scene());
        let (output, before) = (Output::Pairs(scene.contacts(&ContactQuery::new())?), Memory::now(engine));
        let is_coherent = args.coherent || args.motion.is_some();
        scene.set_update_policy(if is_coherent { UpdatePolicy::Auto } else { UpdatePolicy::Rebuild });
        let body = workload.input.add_to(&mut scene)?;
        let mut benchmark =
            Self { implementation, workload, args, scene, body, resident: None, output, memory: before };
        if is_coherent {
            benchmark.scene.warm_up(|miniature| query(miniature, workload, args, args.safe_step))?;
        }
        benchmark.output = benchmark.readback_frame(workload.input.frames(), false)?.0;
        if implementation.mode == Mode::Resident {
            benchmark.make_resident()?;
        }
        benchmark.memory = Memory::now(engine).since(before);
        Ok(benchmark)
    }

    /// It must not have run since `start`, so that its scene still holds the first frame.
    pub fn check_against(&mut self, other: &mut Self) -> Result<(), Failure> {
        agreement(match (&self.output, &other.output) {
            (Output::Pairs(ours), Output::Pairs(theirs)) if self.workload.query == Query::Sweeps => {
                let results = [(&self.implementation.engine, ours), (&other.implementation.engine, theirs)];
                verify::sweeps(&self.scene, &sweep_query(self.workload, self.args), results)
            }
            (Output::Pairs(ours), Output::Pairs(theirs)) => {
                verify::contacts(&self.scene, &contact_query(self.workload, self.args), [ours, theirs])
            }
            (Output::Hits(ours), Output::Hits(theirs)) => {
                other.scene.set_positions(other.body, self.workload.input.frames()[0])?;
                let results = [(&mut self.scene, ours), (&mut other.scene, theirs)];
                verify::casts(&self.workload.rays, &HitQuery::first(), results)
            }
            _ => unreachable!("both ran the same query"),
        })
    }

    pub fn measure(&mut self) -> Result<Measurement, Failure> {
        let mut measurement = match self.args.motion {
            Some(motion) => self.measure_loop(motion)?,
            None => self.measure_frames()?,
        };
        if self.args.kernels {
            measurement.kernels = self.time_kernels()?;
        }
        Ok(measurement)
    }

    /// Alternates between the two frames, after one warm-up run.
    fn measure_frames(&mut self) -> Result<Measurement, Failure> {
        let runs = (0..=self.args.repeat as usize).map(|run| self.timed_frame(1 - run % 2));
        let runs = runs.collect::<Result<Vec<_>, _>>()?.split_off(1);
        // The counts are those of the frame that was checked.
        let (first, runs, mut hash) = (runs[0].clone(), Runs::new(runs), Hash::new());
        self.output.add_to(&mut hash);
        Ok(self.measurement(&runs, &Run { times: runs.median().times.clone(), ..first }, &hash))
    }

    /// It starts with no BVH and no cached pair.
    fn measure_loop(&mut self, motion: Motion) -> Result<Measurement, Failure> {
        self.scene.rebuild();
        let (mut runs, mut hash, mut from) = (Vec::new(), Hash::new(), motion.positions(self.workload, 0)?);
        for step in 1..=self.args.repeat as usize {
            let to = motion.positions(self.workload, step)?;
            runs.push(self.timed_step([&from, &to], Some(&mut hash))?);
            from = to;
        }
        let runs = Runs::new(runs);
        let measurement =
            self.measurement(&runs, &Run { times: runs.mean(), ..runs.median().clone() }, &hash);
        Ok(Measurement { steps: Some(runs.steps()), ..measurement })
    }

    fn measurement(&self, runs: &Runs, typical @ Run { stats, times, .. }: &Run, hash: &Hash) -> Measurement {
        let (rows, inputs) = (self.output.len(), std::slice::from_ref(&self.workload.input));
        let (engine, work) = (&self.implementation.engine, typical.work());
        let mut report = Report { engine, inputs, rows: ("", rows), stats, times, verified_on: None }.json();
        for (key, count) in [
            ("pair_tests", work.pair_tests()),
            ("pairs_reused", work.pairs_reused()),
            ("nodes_visited", work.nodes_visited()),
            ("borderline_pairs", work.borderline_pairs()),
            ("dispatches_skipped", work.dispatches_skipped()),
        ] {
            report[key] = count.into();
        }
        Measurement {
            times: runs.spread_around(times),
            rows,
            hash: hash.text(),
            memory: self.memory,
            report,
            kernels: Vec::new(),
            steps: None,
        }
    }

    /// In frames of its own, since timing each kernel slows a frame.
    fn time_kernels(&mut self) -> Result<Vec<(String, f64)>, Failure> {
        let mut kernels: Vec<(String, Vec<f64>)> = Vec::new();
        self.scene.set_kernel_timing(true);
        for run in (0..self.args.repeat as usize).filter(|_| self.implementation.engine.adapter().is_some()) {
            let run = match self.args.motion {
                Some(motion) => {
                    let [from, to] = [run, run + 1]
                        .map(|step| motion.positions(self.workload, self.args.repeat as usize + step));
                    self.timed_step([&from?, &to?], None)?
                }
                None => self.timed_frame(run % 2)?,
            };
            for (kernel, time) in run.work().kernel_times() {
                match kernels.iter_mut().find(|(name, _)| name == kernel) {
                    Some((_, times)) => times.push(milliseconds(time)),
                    None => kernels.push((kernel.into(), vec![milliseconds(time)])),
                }
            }
        }
        self.scene.set_kernel_timing(false);
        let median = |(name, mut times): (String, Vec<f64>)| {
            times.sort_by(f64::total_cmp);
            (name, times[times.len() / 2])
        };
        Ok(kernels.into_iter().map(median).collect())
    }

    fn timed_frame(&mut self, frame: usize) -> Result<Run, Failure> {
        let frames = self.workload.input.frames();
        self.timed_step([frames[frame], frames[1 - frame]], None)
    }

    /// Only a sweep goes on to the second positions.
    fn timed_step(&mut self, positions: [&[[f32; 3]]; 2], hash: Option<&mut Hash>) -> Result<Run, Failure> {
        if let Some(resident) = &mut self.resident {
            let run = resident.frame(&mut self.scene, positions[0])?;
            if let Some(hash) = hash {
                Output::Pairs(resident.read()?).add_to(hash);
            }
            return Ok(run);
        }
        let (output, times) = self.readback_frame(positions, self.args.safe_step)?;
        let stats = output.stats().clone();
        hash.into_iter().for_each(|hash| output.add_to(hash));
        if let Output::Pairs(contacts) = output {
            self.scene.recycle(contacts);
        }
        Ok(Run { stats, on_device: None, times })
    }

    fn readback_frame(
        &mut self,
        [from, to]: [&[[f32; 3]]; 2],
        is_safe_step: bool,
    ) -> Result<(Output, Times), Failure> {
        let start = Instant::now();
        match self.workload.query {
            Query::Sweeps => self.scene.set_motion(self.body, from, to)?,
            Query::Contacts | Query::Sampling | Query::Rays => self.scene.set_positions(self.body, from)?,
        }
        let loading = start.elapsed();
        let output = query(&mut self.scene, self.workload, self.args, is_safe_step)?;
        let times = Times::new(output.stats(), loading, start.elapsed());
        Ok((output, times))
    }

    /// Switches to a new scene, with resident capacity for the contacts that were read back.
    fn make_resident(&mut self) -> Result<(), Failure> {
        let (engine, workload, args, rows) =
            (&self.implementation.engine, self.workload, self.args, self.output.len());
        let mut scene = engine.scene();
        scene.set_update_policy(match args.motion {
            Some(_) => UpdatePolicy::Auto,
            None if args.coherent => UpdatePolicy::Refit,
            None => UpdatePolicy::Rebuild,
        });
        let (body, [first, second]) = (workload.input.add_to(&mut scene)?, workload.input.frames());
        let contacts = scene.resident_contacts(&contact_query(workload, args), rows as u64)?;
        let mut resident = Resident::new(engine, contacts, body, first);
        resident.frame(&mut scene, if args.motion.is_some() { first } else { second })?;
        resident.frame(&mut scene, first)?;
        self.output = Output::Pairs(resident.read()?);
        (self.scene, self.body, self.resident) = (scene, body, Some(resident));
        Ok(())
    }
}

fn sweep_query(workload: &Workload, args: &Args) -> SweepQuery {
    SweepQuery::new().margin(workload.margin).geometry(!args.pairs)
}

fn contact_query(workload: &Workload, args: &Args) -> ContactQuery {
    ContactQuery::new().margin(workload.margin).geometry(!args.pairs)
}

fn query(
    scene: &mut Scene,
    workload: &Workload,
    args: &Args,
    is_safe_step: bool,
) -> tangency::Result<Output> {
    let (contacts, sweep) = (contact_query(workload, args), sweep_query(workload, args));
    Ok(match workload.query {
        Query::Contacts => Output::Pairs(scene.contacts(&contacts)?),
        Query::Sampling => Output::Pairs(scene.sample(&contacts, &mut Sampler::new(workload.budget))?),
        Query::Sweeps if is_safe_step => Output::Pairs(scene.safe_step(&sweep)?.pairs().clone()),
        Query::Sweeps => Output::Pairs(scene.sweep(&sweep)?),
        Query::Rays => Output::Hits(scene.cast(&workload.rays, &HitQuery::first())?),
    })
}

impl Output {
    fn len(&self) -> usize {
        match self {
            Self::Pairs(contacts) => contacts.len(),
            Self::Hits(hits) => hits.len(),
        }
    }

    fn stats(&self) -> &Stats {
        match self {
            Self::Pairs(contacts) => contacts.stats(),
            Self::Hits(hits) => hits.stats(),
        }
    }

    fn add_to(&self, hash: &mut Hash) {
        match self {
            Self::Pairs(contacts) => {
                hash.add(contacts.keys().iter().map(|key| [key.kind() as u32, key.a(), key.b()]))
            }
            Self::Hits(hits) => hash.add(hits.iter().map(|hit| [hit.query() as u32, hit.feature().index()])),
        }
    }
}
