//! Carries seekers through the nearest-first walk, in batches whose hits and work items fit.

use std::ops::Range;
use std::time::Instant;

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::buffer::{Growing, STORAGE};
use super::forest::{Forest, TreeSpec};
use super::kernels::Kernel;
use super::layout::{NearestParams, PAIRS, Searched, Status, Subtree, UNFINISHED};
use super::query::{Core, Query, cut_short};
use super::readback::Parcel;
use super::recorder::{Recorder, Size};
use crate::job::probing::{HitTest, PackedHit, Probing, Seeker, Wanted};
use crate::job::{Found, Job, check_limit};
use crate::{Result, Stage, memory};

/// An invocation appends under 2^11 hits, so no count wraps.
const MAX_BATCH: usize = 1 << 20;
/// That of an invocation's 1,024 turns, as [`SUBMIT_WORK`](super::recorder::SUBMIT_WORK) counts it.
const MAX_WORK: u64 = 1 << 14;

#[derive(Default)]
pub(super) struct NearestBuffers {
    seekers: Growing,
    /// The room for new items, and then those that a batch resumes.
    items: Growing,
    hits: Growing,
    /// How many hits and new items the last batches needed room for.
    needed: [u32; 2],
}

/// The invocations of one dispatch.
enum Batch {
    Seekers(Range<usize>),
    Items(Vec<Subtree>),
}

impl Batch {
    fn len(&self) -> usize {
        match self {
            Self::Seekers(seekers) => seekers.len(),
            Self::Items(items) => items.len(),
        }
    }

    /// What one invocation appends fits anywhere, so halving comes to an end.
    fn halves(self) -> [Self; 2] {
        let half = self.len() / 2;
        match self {
            Self::Seekers(Range { start, end }) => {
                [start..start + half, start + half..end].map(Self::Seekers)
            }
            Self::Items(mut items) => [items.split_off(half), items].map(Self::Items),
        }
    }
}

impl Query<'_> {
    pub(super) async fn probe(&mut self, probing: &Probing) -> Result<()> {
        let at_once = MAX_BATCH.min(self.bytes_each() as usize / size_of::<Seeker>());
        for seekers in probing.seekers.chunks(at_once) {
            let (Self { device, workspace, found, .. }, start) = (&mut *self, Instant::now());
            device.guarded(|| {
                let buffer = &mut workspace.core.nearest.seekers;
                buffer.fit(device, &mut found.stats, size_of_val(seekers) as u64, STORAGE);
                device.queue.write_buffer(buffer.get(), 0, cast_slice(seekers));
            })?;
            found.stats.add_time(Stage::Upload, start.elapsed());
            let mut waiting = vec![Batch::Seekers(0..seekers.len())];
            while let Some(batch) = waiting.pop() {
                waiting.extend(self.run_batch(probing, seekers, batch, at_once).await?);
            }
        }
        Ok(())
    }

    /// The most that each of a batch's buffers may take.
    fn bytes_each(&self) -> u64 {
        self.workspace.budget.bytes_for_casts(&self.device.limits)
    }

    /// Returns the batches that are left to do in its place, of at most `at_once` each. `seekers` are those on the device.
    async fn run_batch(
        &mut self,
        probing: &Probing,
        seekers: &[Seeker],
        batch: Batch,
        at_once: usize,
    ) -> Result<Vec<Batch>> {
        let (job, count, bytes) = (self.job, batch.len() as u32, self.bytes_each());
        let most =
            [size_of::<PackedHit>(), 2 * size_of::<Subtree>()].map(|size| (bytes / size as u64) as u32);
        let [hits, work] = self.workspace.core.nearest.needed;
        let room = [hits.max(count + 1024).min(most[0]), work.max(1024).min(most[1])];
        let values =
            NearestParams { capacities: [room[0], 0], work_capacity: room[1], ..job_values(job, probing) };
        let (encoder, specs) = self.record(|recorder, core, forest, trees| {
            let values = NearestParams { searched: searched(job, probing, trees), ..values };
            record(recorder, core, forest, values, probing, &batch);
        })?;
        let (status, trees) = self.submit(encoder).await?;
        if !self.review_trees(&specs, &status, &trees) {
            return Ok(vec![batch]);
        }
        if status.flags & UNFINISHED != 0 {
            return Err(cut_short());
        }
        let needed = [status.appended[PAIRS], status.work[0]];
        let (first, limit) =
            (self.found.hits.len(), if probing.wanted == Wanted::All { job.output.limit } else { u64::MAX });
        check_limit(first as u64 + u64::from(needed[0] - status.borderline), limit)?;
        if needed[0] > room[0] || needed[1] > room[1] {
            self.workspace.core.nearest.needed = [0, 1].map(|at| room[at].max(needed[at] + needed[at] / 4));
            return Ok(if needed[0] > most[0] || needed[1] > most[1] {
                batch.halves().into()
            } else {
                vec![batch]
            });
        }
        let items = self.read_hits(&status).await?;
        if status.borderline > 0 {
            let Found { hits, stats, .. } = &mut self.found;
            stats.timed(Stage::Referee, || settle_borderline(job, probing, seekers, hits, first))?;
            check_limit(hits.len() as u64, limit)?;
        }
        Ok(items.chunks(at_once).map(|items| Batch::Items(items.to_vec())).collect())
    }

    async fn read_hits(&mut self, status: &Status) -> Result<Vec<Subtree>> {
        let (Self { device, workspace, found, .. }, start, mut items) = (self, Instant::now(), Vec::new());
        found.stats.pages += 1;
        found.stats.nodes_visited += status.nodes_visited;
        found.stats.pair_tests += status.pair_tests;
        found.stats.borderline_pairs += u64::from(status.borderline);
        if status.appended[PAIRS] + status.work[0] > 0 {
            let buffers = &workspace.core.nearest;
            let parcels = vec![
                Parcel::new(&buffers.hits, status.appended[PAIRS], &mut found.hits),
                Parcel::new(&buffers.items, status.work[0], &mut items),
            ];
            workspace.page_staging.deliver(device, parcels, &mut found.stats).await?;
            found.stats.add_time(Stage::Readback, start.elapsed());
        }
        Ok(items)
    }
}

/// Replaces the borderline hits from `first` on by those of them that the host finds, and that may be wanted.
fn settle_borderline(
    job: &Job,
    probing: &Probing,
    seekers: &[Seeker],
    hits: &mut Vec<PackedHit>,
    first: usize,
) -> Result<()> {
    let mut borderline = Vec::new();
    memory::reserve(&mut borderline, hits.len() - first)?;
    borderline.extend(hits.extract_if(first.., |hit| hit.is_borderline()));
    let settled = memory::collect(borderline.par_iter().with_min_len(256).map(|hit| {
        let (seeker, (kind, id), is_cast) = (&seekers[hit.query as usize], hit.feature(), probing.are_cast);
        let ray = seeker.ray(is_cast);
        HitTest { input: &job.input, seeker, ray: ray.as_ref(), is_cast }.hit(kind, id, None, seeker.reach)
    }))?;
    borderline.clear();
    borderline.extend(settled.into_iter().flatten());
    if probing.wanted != Wanted::All {
        borderline.par_sort_unstable_by_key(PackedHit::rank);
        borderline.dedup_by_key(|hit| hit.query);
    }
    hits.append(&mut borderline);
    Ok(())
}

fn job_values(job: &Job, probing: &Probing) -> NearestParams {
    NearestParams {
        at: job.input.tables.at,
        sets: probing.sets.len() as u32,
        solids: job.input.solids_at(),
        wanted: probing.wanted as u32,
        ..NearestParams::default()
    }
}

fn searched<const N: usize>(job: &Job, probing: &Probing, trees: &[TreeSpec]) -> [Searched; N] {
    std::array::from_fn(|place| {
        let describe = |&set: &usize| Searched {
            base: trees[set].base,
            feature: job.sets[set].class.feature() as u32,
            world_starts: job.sets[set].world_starts,
            ..Searched::default()
        };
        probing.sets.get(place).map(describe).unwrap_or_default()
    })
}

fn record(
    recorder: &mut Recorder<'_>,
    core: &mut Core,
    forest: &Forest,
    values: NearestParams,
    probing: &Probing,
    batch: &Batch,
) {
    let (Core { nearest: NearestBuffers { seekers, items, hits, .. }, uploaded, search, .. }, count) =
        (core, batch.len() as u32);
    let (first, resumed) = match batch {
        Batch::Seekers(seekers) => (seekers.start as u32, &[][..]),
        Batch::Items(items) => (0, &items[..]),
    };
    recorder.fit::<PackedHit>(hits, values.capacities[PAIRS]);
    recorder.fit::<Subtree>(items, values.work_capacity + resumed.len() as u32);
    let offset = u64::from(values.work_capacity) * size_of::<Subtree>() as u64;
    recorder.device.queue.write_buffer(items.get(), offset, cast_slice(resumed));
    let whole = NearestParams { resumes: (!resumed.is_empty()).into(), ..values };
    let parts = recorder.parts(Size::Threads(count), count, MAX_WORK, |skipped| {
        let mut part = whole;
        (part.first, part.count) = (first + skipped, count - skipped);
        part
    });
    let Forest { trees, nodes, ids, .. } = forest;
    recorder.stage(Stage::Traversal).dispatch_parts(
        Kernel::Nearest { are_cast: probing.are_cast },
        &parts,
        &[trees, nodes, ids, &uploaded.input, &uploaded.tables, seekers, &search.status, items, hits],
    );
}
