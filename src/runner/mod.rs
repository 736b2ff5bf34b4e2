//! Hands jobs to a backend, and keeps their working memory for the next.

mod pool;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;
use std::time::Instant;

pub(crate) use pool::Pool;
use worker::Worker;

use crate::job::{Found, Job, Shape};
use crate::query::{MAX_FEATURES, merge, sampling, sweep};
use crate::{Baseline, Error, Pending, Result, Stage, cpu, gpu};

/// [`Runner::start`] or [`Runner::run_now`].
pub(crate) type Launch = fn(&mut Runner, Result<Job>) -> Pending<Found>;

pub(crate) struct Runner {
    workspaces: Workspaces,
    baseline: Option<Baseline>,
    recycled: Found,
}

enum Workspaces {
    Cpu(Arc<Worker>, Pool<cpu::Workspace>),
    Gpu(Arc<gpu::Device>, Pool<gpu::Workspace>),
}

impl Runner {
    pub fn new(device: Option<Arc<gpu::Device>>, baseline: Option<Baseline>) -> Self {
        let workspaces = match device {
            Some(device) => Workspaces::Gpu(device, Pool::default()),
            None => Workspaces::Cpu(Arc::default(), Pool::default()),
        };
        Self { workspaces, baseline, recycled: Found::default() }
    }

    /// One on the same device, with trees of its own.
    pub fn sibling(&self) -> Self {
        Self::new(self.device(), self.baseline)
    }

    pub fn device(&self) -> Option<Arc<gpu::Device>> {
        match &self.workspaces {
            Workspaces::Cpu(..) => None,
            Workspaces::Gpu(device, _) => Some(Arc::clone(device)),
        }
    }

    pub fn check_fits(&self, shape: Shape, what: &'static str, count: usize) -> Result<()> {
        let limit = match &self.workspaces {
            Workspaces::Cpu(..) => MAX_FEATURES,
            Workspaces::Gpu(device, _) => gpu::max_elements(&device.limits, shape),
        };
        if count as u64 > limit {
            return Err(Error::TooLarge { what, needed: count as u64, limit });
        }
        Ok(())
    }

    pub fn max_table_words(&self) -> u64 {
        match &self.workspaces {
            Workspaces::Cpu(..) => u32::MAX.into(),
            Workspaces::Gpu(device, _) => gpu::max_table_words(&device.limits),
        }
    }

    pub fn recycle(&mut self, found: Found) {
        self.recycled = found.reset();
    }

    /// Casts have no use for the memory of contacts.
    fn lend(&mut self, job: &Job) -> Found {
        if job.probing.is_some() { Found::default() } else { std::mem::take(&mut self.recycled) }
    }

    pub fn run(&mut self, job: Result<Job>) -> Result<Found> {
        match (&self.workspaces, job) {
            // Staying on this thread keeps the work in the caller's rayon pool.
            (Workspaces::Cpu(_, pool), Ok(job)) if !job.is_empty() => {
                run_on_cpu(&pool.clone(), self.baseline, &job, self.lend(&job))
            }
            (_, job) => self.start(job).wait(),
        }
    }

    pub fn run_now(&mut self, job: Result<Job>) -> Pending<Found> {
        Pending::ready(self.run(job))
    }

    pub fn start(&mut self, job: Result<Job>) -> Pending<Found> {
        let job = match job {
            Ok(job) if !job.is_empty() => job,
            settled => return Pending::ready(settled.map(|_| Found::default())),
        };
        let recycled = self.lend(&job);
        match &self.workspaces {
            Workspaces::Cpu(worker, pool) => {
                let (pool, baseline) = (pool.clone(), self.baseline);
                Pending::start(Arc::clone(worker).run(move |cancellation| {
                    run_on_cpu(&pool, baseline, &Job { cancellation, ..job }, recycled)
                }))
            }
            Workspaces::Gpu(device, pool) => {
                let (device, pool) = (Arc::clone(device), pool.clone());
                Pending::start(async move {
                    let mut workspace = pool.take();
                    // After a failure the workspace may hold invalid buffers, so it is dropped.
                    let found = gpu::run(&device, &mut workspace, &job, recycled).await?;
                    pool.put(workspace);
                    finish(&job, found)
                })
            }
        }
    }
}

fn run_on_cpu(
    pool: &Pool<cpu::Workspace>,
    baseline: Option<Baseline>,
    job: &Job,
    recycled: Found,
) -> Result<Found> {
    let mut workspace = pool.take();
    // A cancelled job leaves here, so its workspace is freed.
    let found = cpu::run(&mut workspace, baseline, job, recycled)?;
    pool.put(workspace);
    finish(job, found)
}

/// The steps that the backends share.
fn finish(job: &Job, mut found: Found) -> Result<Found> {
    if let Some(frame) = &job.sampling {
        let start = Instant::now();
        sampling::review(job, frame, &mut found)?;
        found.stats.add_time(Stage::Sampling, start.elapsed());
    }
    if let Some(sweep) = job.sweep.filter(|_| job.has_impacts()) {
        let start = Instant::now();
        sweep::settle(job, sweep, &mut found)?;
        found.stats.add_time(Stage::Referee, start.elapsed());
    }
    if job.output.merged {
        job.cancellation.check()?;
        let mut stats = std::mem::take(&mut found.stats);
        stats.timed(Stage::Merge, || merge::merge(&job.input, &mut found))?;
        found.stats = stats;
    }
    Ok(found)
}
