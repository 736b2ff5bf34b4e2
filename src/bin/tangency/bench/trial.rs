//! One contender on one subject: its answer, and then its times.

use std::time::Instant;

use serde_json::Value;
use tangency::wgpu::{self, util::DeviceExt};
use tangency::{
    BodyId, ContactQuery, Contacts, HitQuery, Hits, PositionBuffer, ResidentContacts, Sampler, Scene, Stats,
    UpdatePolicy,
};

use super::contender::{Contender, Way};
use super::memory::Memory;
use super::subject::Subject;
use super::{Args, Query};
use crate::failure::Failure;
use crate::options::{Proximity, Reach};
use crate::report::{Work, milliseconds};
use crate::sweep::Sweeping;
use crate::task::Goal;
use crate::timing::Times;
use crate::verify;

pub struct Trial<'a> {
    contender: &'a Contender,
    subject: &'a Subject,
    args: &'a Args,
    scene: Scene,
    body: BodyId,
    /// With the positions of both frames.
    resident: Option<(ResidentContacts, [wgpu::Buffer; 2])>,
    /// To the first frame.
    answer: Answer,
    memory: Memory,
}

enum Answer {
    Pairs(Contacts),
    Hits(Hits),
}

pub struct Measurement {
    /// The least, the median and the most, in milliseconds.
    pub times: [f64; 3],
    pub rows: usize,
    pub hash: String,
    pub memory: Memory,
    /// The keys that the other commands print, with the median frame's times.
    pub work: Value,
    /// With `--kernels`, each one's median in milliseconds.
    pub kernels: Vec<(String, f64)>,
}

impl<'a> Trial<'a> {
    /// Runs the first frame, which also compiles the kernels and grows the buffers.
    pub fn start(contender: &'a Contender, subject: &'a Subject, args: &'a Args) -> Result<Self, Failure> {
        let (engine, mut scene) = (&contender.engine, contender.engine.scene());
        let (answer, before) = (Answer::Pairs(scene.contacts(&ContactQuery::new())?), Memory::now(engine));
        scene.set_update_policy(if args.coherent { UpdatePolicy::Auto } else { UpdatePolicy::Rebuild });
        let body = subject.input.add_to(&mut scene)?;
        let mut trial =
            Self { contender, subject, args, scene, body, resident: None, answer, memory: before };
        trial.answer = trial.hosted_frame(0)?.0;
        if let (Way::Resident, Some((device, _))) = (contender.way, engine.wgpu()) {
            trial.take_up_residence(device)?;
        }
        trial.memory = Memory::now(engine).less(before);
        Ok(trial)
    }

    pub fn check_against(&mut self, other: &mut Self) -> Result<(), Failure> {
        let (inputs, reach) = (std::slice::from_ref(&self.subject.input), self.reach());
        match (&self.answer, &other.answer) {
            (Answer::Pairs(ours), Answer::Pairs(theirs)) => {
                let (sweeping, proximity) = (Sweeping::plain(reach.clone()), Proximity::plain(reach));
                let goal = if self.subject.query == Query::Sweeps {
                    Goal::Sweep(&sweeping)
                } else {
                    Goal::Contacts(&proximity)
                };
                verify::compare(
                    goal,
                    inputs,
                    [(&self.contender.engine, ours), (&other.contender.engine, theirs)],
                )
            }
            (Answer::Hits(ours), Answer::Hits(theirs)) => {
                other.scene.set_positions(other.body, inputs[0].frames()[0])?;
                verify::cast::compare(
                    inputs,
                    &self.subject.rays,
                    false,
                    [(&mut self.scene, ours), (&mut other.scene, theirs)],
                )
            }
            _ => unreachable!("both ran the same query"),
        }
    }

    /// The two frames take turns, after one more to warm up.
    pub fn measure(&mut self) -> Result<Measurement, Failure> {
        let mut runs = (0..=self.args.repeat as usize)
            .map(|run| self.timed_frame(1 - run % 2))
            .collect::<Result<Vec<_>, _>>()?;
        runs.remove(0);
        // The counts are those of the frame that was checked.
        let stats = &runs[0].0.clone();
        runs.sort_by_key(|(_, times)| times.total);
        let (rows, hash) = match &self.answer {
            Answer::Pairs(contacts) => (
                contacts.len(),
                hash(contacts.keys().iter().map(|key| [key.kind() as u32, key.a(), key.b()])),
            ),
            Answer::Hits(hits) => {
                (hits.len(), hash(hits.iter().map(|hit| [hit.query() as u32, hit.feature().index()])))
            }
        };
        let (times, inputs) = (&runs[runs.len() / 2].1, std::slice::from_ref(&self.subject.input));
        let work = Work {
            engine: &self.contender.engine,
            inputs,
            rows: ("", rows),
            stats,
            times,
            verified_on: None,
        };
        let times = [0, runs.len() / 2, runs.len() - 1].map(|run| milliseconds(runs[run].1.total));
        let mut work = work.json();
        if self.resident.is_some() {
            let found = self.answer.stats();
            (work["pair_tests"], work["nodes_visited"]) =
                (found.pair_tests().into(), found.nodes_visited().into());
            work["borderline_pairs"] = found.borderline_pairs().into();
        }
        let kernels = if self.args.kernels { self.time_kernels()? } else { Vec::new() };
        Ok(Measurement { times, rows, hash, memory: self.memory, work, kernels })
    }

    /// In frames of its own, since timing each kernel slows a frame.
    fn time_kernels(&mut self) -> Result<Vec<(String, f64)>, Failure> {
        let mut kernels: Vec<(String, Vec<f64>)> = Vec::new();
        self.scene.set_kernel_timing(true);
        for run in (0..self.args.repeat as usize).filter(|_| self.contender.engine.adapter().is_some()) {
            let mut stats = self.timed_frame(run % 2)?.0;
            if let Some((contacts, _)) = &self.resident {
                stats = contacts.start_contacts().wait()?.stats().clone();
            }
            for (kernel, time) in stats.kernel_times() {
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

    fn reach(&self) -> Reach {
        Reach { radius: self.subject.input.radius, margin: self.subject.margin }
    }

    fn contact_query(&self) -> ContactQuery {
        ContactQuery::new().margin(self.subject.margin).geometry(!self.args.pairs)
    }

    fn timed_frame(&mut self, frame: usize) -> Result<(Stats, Times), Failure> {
        if self.resident.is_some() {
            return self.resident_frame(frame);
        }
        let (answer, times) = self.hosted_frame(frame)?;
        let stats = answer.stats().clone();
        if let Answer::Pairs(contacts) = answer {
            self.scene.recycle(contacts);
        }
        Ok((stats, times))
    }

    fn hosted_frame(&mut self, frame: usize) -> Result<(Answer, Times), Failure> {
        let (Subject { query, input, budget, rays, .. }, start) = (self.subject, Instant::now());
        match query {
            Query::Sweeps => {
                self.scene.set_motion(self.body, input.frames()[frame], input.frames()[1 - frame])?
            }
            _ => self.scene.set_positions(self.body, input.frames()[frame])?,
        }
        let (loading, contacts, sweeping) =
            (start.elapsed(), self.contact_query(), Sweeping::plain(self.reach()));
        let answer = match query {
            Query::Contacts => Answer::Pairs(self.scene.contacts(&contacts)?),
            Query::Sampling => Answer::Pairs(self.scene.sample(&contacts, &mut Sampler::new(*budget))?),
            Query::Sweeps => Answer::Pairs(sweeping.query(&mut self.scene, !self.args.pairs, None)?),
            Query::Rays => Answer::Hits(self.scene.cast(rays, &HitQuery::first())?),
        };
        let times = Times::new(answer.stats(), loading, start.elapsed());
        Ok((answer, times))
    }

    /// Starts afresh, with room for the contacts that were read back.
    fn take_up_residence(&mut self, device: &wgpu::Device) -> Result<(), Failure> {
        let Answer::Pairs(hosted) = &self.answer else {
            unreachable!("only contacts stay on the GPU");
        };
        let mut scene = self.contender.engine.scene();
        scene.set_update_policy(if self.args.coherent { UpdatePolicy::Refit } else { UpdatePolicy::Rebuild });
        self.body = self.subject.input.add_to(&mut scene)?;
        let contacts = scene.resident_contacts(&self.contact_query(), hosted.len() as u64)?;
        let frames = self.subject.input.frames().map(|positions| {
            let (contents, usage) = (bytemuck::cast_slice(positions), wgpu::BufferUsages::STORAGE);
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        });
        (self.scene, self.resident) = (scene, Some((contacts, frames)));
        self.resident_frame(1)?;
        self.resident_frame(0)?;
        if let Some((contacts, _)) = &self.resident {
            self.answer = Answer::Pairs(contacts.start_contacts().wait()?);
        }
        Ok(())
    }

    /// Until the status is back on the host. A frame that lacks room is repeated.
    fn resident_frame(&mut self, frame: usize) -> Result<(Stats, Times), Failure> {
        let ((contacts, frames), (device, queue)) =
            self.resident.as_mut().zip(self.contender.engine.wgpu()).expect("it has taken up residence");
        contacts.set_positions(
            self.body,
            PositionBuffer::new(&frames[frame]).stride(size_of::<[f32; 3]>() as u64),
        );
        let mut attempts = 0..8;
        loop {
            let (start, mut encoder) = (Instant::now(), device.create_command_encoder(&Default::default()));
            let stats = self.scene.record(&mut encoder, contacts)?;
            queue.submit([encoder.finish()]);
            let status = contacts.start_status().wait()?;
            let times = Times::new(&stats, Default::default(), start.elapsed());
            if status.is_complete() || attempts.next().is_none() {
                return Ok(status.check().map(|()| (stats, times))?);
            }
            contacts.make_room(&status)?;
        }
    }
}

impl Answer {
    fn stats(&self) -> &Stats {
        match self {
            Self::Pairs(contacts) => contacts.stats(),
            Self::Hits(hits) => hits.stats(),
        }
    }
}

/// FNV-1a over whole words, so that it is the same on every machine.
fn hash<const N: usize>(rows: impl Iterator<Item = [u32; N]>) -> String {
    let hash = rows
        .flatten()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}
