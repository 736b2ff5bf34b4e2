//! Hands jobs to a backend, and keeps their working memory for the next.

#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

use worker::Worker;

use crate::cpu;
use crate::gpu;
use crate::job::{Found, Job, Limits};
use crate::types::{Baseline, Error, MAX_FEATURES, Pending, Pool, Result};

/// Where the CPU backend runs a job. A GPU is started at once either way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Launch {
    /// On the calling thread, which keeps the work in the caller's rayon pool.
    Blocking,
    Background,
}

/// What a query does on the host with either backend's results.
pub(crate) type HostStep = fn(&Job, &mut Found) -> Result<()>;

/// For a query that has none.
pub(crate) fn no_host_step(_: &Job, _: &mut Found) -> Result<()> {
    Ok(())
}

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

    /// One on the same device, with BVHs of its own.
    pub fn sibling(&self) -> Self {
        Self::new(self.device(), self.baseline)
    }

    pub fn device(&self) -> Option<Arc<gpu::Device>> {
        match &self.workspaces {
            Workspaces::Cpu(..) => None,
            Workspaces::Gpu(device, _) => Some(Arc::clone(device)),
        }
    }

    pub fn limits(&self) -> Limits {
        match &self.workspaces {
            Workspaces::Cpu(..) => Limits { primitives: [MAX_FEATURES; 2], table_words: u32::MAX.into() },
            Workspaces::Gpu(device, _) => gpu::input_limits(&device.limits),
        }
    }

    pub fn recycle(&mut self, found: Found) {
        self.recycled = found.reset();
    }

    /// An error or an empty job is answered at once.
    pub fn launch(&mut self, launch: Launch, job: Result<Job>, host_step: HostStep) -> Pending<Found> {
        let job = match job {
            Ok(job) if !job.is_empty() => job,
            settled => return Pending::ready(settled.map(|_| Found::default())),
        };
        // Casts and inside tests have no use for the memory of contacts.
        let recycled = if job.finds_pairs() { std::mem::take(&mut self.recycled) } else { Found::default() };
        let baseline = self.baseline;
        match &self.workspaces {
            Workspaces::Cpu(_, pool) if launch == Launch::Blocking => {
                Pending::ready(run_on_cpu(pool, baseline, &job, recycled, host_step))
            }
            Workspaces::Cpu(worker, pool) => {
                let pool = pool.clone();
                Pending::start(Arc::clone(worker).run(move |cancellation| {
                    run_on_cpu(&pool, baseline, &Job { cancellation, ..job }, recycled, host_step)
                }))
            }
            Workspaces::Gpu(device, pool) => {
                let (device, pool) = (Arc::clone(device), pool.clone());
                Pending::start(async move {
                    let mut workspace = pool.take();
                    let found = gpu::run(&device, &mut workspace, &job, recycled).await;
                    if keeps_workspace(&job, &found) {
                        pool.put(workspace);
                    }
                    finish(&job, found?, host_step)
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
    host_step: HostStep,
) -> Result<Found> {
    let mut workspace = pool.take();
    let found = cpu::run(&mut workspace, baseline, job, recycled);
    if keeps_workspace(job, &found) {
        pool.put(workspace);
    }
    finish(job, found?, host_step)
}

/// After a failure it may hold invalid buffers, and after a cancelled or mistaken query its memory is better freed.
fn keeps_workspace(job: &Job, found: &Result<Found>) -> bool {
    found.is_ok() || job.output.stops_at_first() && matches!(found, Err(Error::TooManyContacts { .. }))
}

fn finish(job: &Job, mut found: Found, host_step: HostStep) -> Result<Found> {
    host_step(job, &mut found)?;
    job.input.unpack_images(&mut found).map(|()| found)
}
