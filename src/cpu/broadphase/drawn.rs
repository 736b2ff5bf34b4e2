//! What a traversal does differently for the drawn blocks of a sampled frame: it counts each one's pair tests, and
//! notes whose each pair is. `shaders/broadphase/starts/drawn.wgsl` and `shaders/sampling/charge.wgsl` are the twins.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use super::packet::Packet;
use crate::cpu::simd::LANES;
use crate::geometry::aabb;
use crate::job::sampling::blocks::{Batch, Stride};
use crate::job::{Job, Traversal};
use crate::types::{ContactKey, ContactKind, Result, memory};

/// Fewer query leaves than this are not worth a task of their own.
const MIN_TASK_LEAVES: usize = 2 * LANES;
const TASKS_PER_THREAD: usize = 32;

/// The draws of a batch that are among one traversal's queries.
pub(crate) struct Drawn<'a> {
    pub batch: &'a Batch,
    pub numbers: Range<usize>,
    /// For each block.
    pub leaves: &'a [Range<u32>],
    /// For each draw of the batch.
    pub counts: &'a [AtomicU32],
}

/// What one task found: contacts of spheres, or else candidates.
#[derive(Default)]
pub(crate) struct Held {
    pub keys: Vec<ContactKey>,
    /// Each one's draw.
    pub draws: Vec<u32>,
}

impl Drawn<'_> {
    fn leaves_of(&self, draw: usize) -> Range<usize> {
        let Range { start, end } = self.leaves[self.batch.draws[draw].block as usize];
        start as usize..end as usize
    }

    /// The draws of each task.
    pub fn tasks(&self) -> Vec<Range<usize>> {
        let leaves: usize = self.numbers.clone().map(|draw| self.leaves_of(draw).len()).sum();
        let wanted = (leaves / (TASKS_PER_THREAD * rayon::current_num_threads())).max(MIN_TASK_LEAVES);
        let (mut tasks, mut first, mut size) = (Vec::new(), self.numbers.start, 0);
        for draw in self.numbers.clone() {
            size += self.leaves_of(draw).len();
            if size >= wanted || draw + 1 == self.numbers.end {
                tasks.push(first..draw + 1);
                (first, size) = (draw + 1, 0);
            }
        }
        tasks
    }

    /// The runs of leaves of some draws. Neighbours are joined to fill packets, unless they have different targets.
    pub fn runs(&self, draws: Range<usize>) -> Vec<Range<usize>> {
        let (mut runs, mut stride) = (Vec::<Range<usize>>::new(), Stride::default());
        for draw in draws {
            let (leaves, own) = (self.leaves_of(draw), self.batch.draws[draw].stride);
            match runs.last_mut() {
                Some(last) if last.end == leaves.start && own == stride => last.end = leaves.end,
                _ => runs.push(leaves),
            }
            stride = own;
        }
        runs
    }
}

/// Counts one task's pair tests, packet after packet.
pub(crate) struct Meter<'a> {
    job: &'a Job,
    drawn: &'a Drawn<'a>,
    /// That of the last leaf.
    draw: usize,
    /// Whether the narrowphase would turn some candidates away.
    checks_topology: bool,
    /// For each leaf of the packet: its draw, the tests that are yet to be added to that, and its [`aabb::rounding_size`].
    draws: [u32; LANES],
    pub counts: [u32; LANES],
    pub sizes: [f32; LANES],
    /// The leaves whose every pair needs a closer look.
    pub picky: u32,
    /// The draw of each pair that has been stored.
    owners: &'a mut Vec<u32>,
}

impl<'a> Meter<'a> {
    /// For the draws from `first` on.
    pub fn new(
        job: &'a Job,
        traversal: Traversal,
        drawn: &'a Drawn<'a>,
        first: usize,
        owners: &'a mut Vec<u32>,
    ) -> Self {
        let may_be_excluded = job.input.tables.at.has_exclusions != 0 || job.input.periodic.is_some();
        let checks_topology =
            traversal.finds_candidates && may_be_excluded || traversal.kind == ContactKind::VertexEdge;
        let (draws, counts, sizes) = Default::default();
        Self { job, drawn, draw: first, checks_topology, draws, counts, sizes, picky: 0, owners }
    }

    /// Returns the targets that the packet takes.
    pub fn start_packet(&mut self, packet: &Packet, leaves: Range<usize>) -> Stride {
        self.picky = 0;
        for lane in 0..LANES {
            while self.drawn.leaves_of(self.draw).end <= (leaves.start + lane).min(leaves.end - 1) {
                self.draw += 1;
            }
            (self.draws[lane], self.sizes[lane]) = (self.draw as u32, aabb::rounding_size(packet.aabb(lane)));
            self.picky |=
                u32::from(self.checks_topology || self.drawn.batch.draws[self.draw].max_hash < u32::MAX)
                    << lane;
        }
        self.drawn.batch.draws[self.draw].stride
    }

    /// Takes the leaf of each pair that is stored.
    #[cfg_attr(optimized, inline(always))]
    pub fn note_owners(&mut self, leaves: impl ExactSizeIterator<Item = usize>) -> Result<()> {
        memory::extend(self.owners, leaves.map(|leaf| self.draws[leaf]))
    }

    /// Those of a leaf's `near` lanes that are pair tests of this frame. The host's test decides the `doubtful` ones.
    #[cold]
    pub fn admitted(&self, leaf: usize, near: u32, doubtful: u32, key: impl Fn(usize) -> ContactKey) -> u32 {
        let (batch, input) = (self.drawn.batch, &self.job.input);
        let (mut admitted, mut unchecked) = (near, if self.picky >> leaf & 1 == 1 { near } else { doubtful });
        while unchecked != 0 {
            let lane = unchecked.trailing_zeros();
            let key = key(lane as usize);
            let is_admitted = batch.draws[self.draws[leaf] as usize].keeps(key, batch.salt)
                && (!self.checks_topology || input.admits(key))
                && (doubtful >> lane & 1 == 0 || self.job.exact().is_pair_test(key));
            admitted ^= u32::from(!is_admitted) << lane;
            unchecked &= unchecked - 1;
        }
        admitted
    }

    /// Adds the counts to their draws', and returns the leaves whose draws are still within their limits.
    pub fn flush(&mut self) -> u32 {
        let (mut within, mut first) = (0, 0);
        for lanes in self.draws.chunk_by(|a, b| a == b) {
            let (draw, count) = (lanes[0] as usize, self.counts[first..first + lanes.len()].iter().sum());
            let total = self.drawn.counts[draw].fetch_add(count, Ordering::Relaxed) + count;
            within |=
                (u32::from(total <= self.drawn.batch.draws[draw].limit) * ((1 << lanes.len()) - 1)) << first;
            first += lanes.len();
        }
        self.counts = [0; LANES];
        within
    }
}
