//! Stage times and work counts.

use std::time::{Duration, Instant};

/// A step of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Copying the input to the GPU's queue.
    Upload,
    /// Fitting a grid to the scene.
    Bounds,
    /// Computing Morton keys.
    Keys,
    /// Sorting the keys.
    Sort,
    /// Building the BVHs' leaves, hierarchy and AABBs, or refitting them.
    Tree,
    /// Traversing the BVHs or checking the pair cache, testing pairs and compacting the contacts.
    Traversal,
    /// Drawing, following and testing pairs within a budget.
    Sampling,
    /// Sorting the contacts.
    Order,
    /// Computing gaps, normals and times of impact.
    Geometry,
    /// Copying results from the GPU, settling borderline pairs and merging pages.
    Readback,
    /// The `f64` fallback for a sweep's unresolved pairs and a GPU's borderline hits, on the host.
    Referee,
    /// Merging contacts that share their closest features.
    Merge,
}

const STAGES: [Stage; 12] = [
    Stage::Upload,
    Stage::Bounds,
    Stage::Keys,
    Stage::Sort,
    Stage::Tree,
    Stage::Traversal,
    Stage::Sampling,
    Stage::Order,
    Stage::Geometry,
    Stage::Readback,
    Stage::Referee,
    Stage::Merge,
];

impl Stage {
    /// Every stage, in the order in which they run.
    pub fn all() -> impl Iterator<Item = Self> {
        STAGES.into_iter()
    }

    /// The name in lower case, as JSON output has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Upload => "upload",
            Self::Bounds => "bounds",
            Self::Keys => "keys",
            Self::Sort => "sort",
            Self::Tree => "tree",
            Self::Traversal => "traversal",
            Self::Sampling => "sampling",
            Self::Order => "order",
            Self::Geometry => "geometry",
            Self::Readback => "readback",
            Self::Referee => "referee",
            Self::Merge => "merge",
        }
    }
}

/// The time and work that a query took.
///
/// Times, dispatches, waits and bytes include attempts that were repeated with larger buffers.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    times: [Duration; STAGES.len()],
    /// Set on a GPU without timestamp queries.
    pub(crate) kernels_untimed: bool,
    kernel_times: Vec<(String, Duration)>,
    pub(crate) nodes_visited: u64,
    pub(crate) pair_tests: u64,
    pub(crate) pairs_reused: u64,
    pub(crate) borderline_pairs: u64,
    pub(crate) features_rebuilt: u64,
    pub(crate) features_refitted: u64,
    pub(crate) dispatches: u64,
    pub(crate) dispatches_skipped: u64,
    pub(crate) device_waits: u64,
    pub(crate) bytes_uploaded: u64,
    pub(crate) bytes_read_back: u64,
    pub(crate) buffers_allocated: u64,
    pub(crate) pages: u64,
}

impl Stats {
    /// How long a stage took: zero if it did not run, and `None` if it ran on a GPU that offers no
    /// timestamp queries.
    pub fn time(&self, stage: Stage) -> Option<Duration> {
        let timed = !self.kernels_untimed
            || matches!(stage, Stage::Upload | Stage::Readback | Stage::Referee | Stage::Merge);
        timed.then_some(self.times[stage as usize])
    }

    /// Each GPU kernel's name and its time over all its dispatches, in the order in which they first ran. It is
    /// empty without [`Scene::set_kernel_timing`](crate::Scene::set_kernel_timing) or timestamp queries. The names
    /// are for people, and may change between releases.
    pub fn kernel_times(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.kernel_times.iter().map(|(name, time)| (name.as_str(), *time))
    }

    /// BVH nodes that traversals fetched. A GPU traversal carries one leaf, and a CPU traversal a packet of sixteen.
    pub fn nodes_visited(&self) -> u64 {
        self.nodes_visited
    }

    /// Pairs that pass the filters, share no vertex, and whose own AABBs come within the margin.
    /// In a sweep those AABBs hold the whole motion. In a sampled frame, the pairs that were searched, retested
    /// or stepped to. A step that uses the pair cache counts the cached pairs that it has to test.
    pub fn pair_tests(&self) -> u64 {
        self.pair_tests
    }

    /// Pairs that were retested from the pair cache of an earlier query. See [`Scene::set_skin`](crate::Scene::set_skin).
    pub fn pairs_reused(&self) -> u64 {
        self.pairs_reused
    }

    /// Pairs that `f32` could not decide, and that were settled in `f64`.
    pub fn borderline_pairs(&self) -> u64 {
        self.borderline_pairs
    }

    /// Vertices, edges and faces in the BVHs that were built anew.
    pub fn features_rebuilt(&self) -> u64 {
        self.features_rebuilt
    }

    /// Vertices, edges and faces in the BVHs that kept their shape and got new AABBs.
    pub fn features_refitted(&self) -> u64 {
        self.features_refitted
    }

    /// Kernel dispatches recorded, those that turned out to have no work included. 0 on the CPU.
    pub fn dispatches(&self) -> u64 {
        self.dispatches
    }

    /// How many of those [dispatches](Self::dispatches) the GPU skipped, because the pair cache had no need of them.
    pub fn dispatches_skipped(&self) -> u64 {
        self.dispatches_skipped
    }

    /// How often the host waited for the GPU.
    pub fn device_waits(&self) -> u64 {
        self.device_waits
    }

    /// Bytes of vertices, boxes, topology and listed pairs that were copied to the GPU.
    pub fn bytes_uploaded(&self) -> u64 {
        self.bytes_uploaded
    }

    /// Bytes copied from the GPU to the host.
    pub fn bytes_read_back(&self) -> u64 {
        self.bytes_read_back
    }

    /// GPU buffers created. 0 once a scene's buffers have grown to fit it.
    pub fn buffers_allocated(&self) -> u64 {
        self.buffers_allocated
    }

    /// How many pages the GPU's output came in. 0 on the CPU.
    pub fn pages(&self) -> u64 {
        self.pages
    }

    /// Adds the time and work of another part of the same query.
    pub(crate) fn add(&mut self, other: &Self) {
        self.times.iter_mut().zip(other.times).for_each(|(time, more)| *time += more);
        self.kernels_untimed |= other.kernels_untimed;
        other.kernel_times().for_each(|(name, time)| self.add_kernel_time(name, time));
        self.nodes_visited += other.nodes_visited;
        self.pair_tests += other.pair_tests;
        self.pairs_reused += other.pairs_reused;
        self.borderline_pairs += other.borderline_pairs;
        self.features_rebuilt += other.features_rebuilt;
        self.features_refitted += other.features_refitted;
        self.dispatches += other.dispatches;
        self.dispatches_skipped += other.dispatches_skipped;
        self.device_waits += other.device_waits;
        self.bytes_uploaded += other.bytes_uploaded;
        self.bytes_read_back += other.bytes_read_back;
        self.buffers_allocated += other.buffers_allocated;
        self.pages += other.pages;
    }

    /// Keeps what an attempt cost, and drops what it found.
    pub(crate) fn of_failed_attempt(self) -> Self {
        Self { nodes_visited: 0, pair_tests: 0, pairs_reused: 0, borderline_pairs: 0, pages: 0, ..self }
    }

    pub(crate) fn add_time(&mut self, stage: Stage, time: Duration) {
        self.times[stage as usize] += time;
    }

    pub(crate) fn add_kernel_time(&mut self, kernel: &str, time: Duration) {
        match self.kernel_times.iter_mut().find(|(name, _)| name == kernel) {
            Some((_, total)) => *total += time,
            None => self.kernel_times.push((kernel.into(), time)),
        }
    }

    pub(crate) fn timed<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add_time(stage, start.elapsed());
        result
    }
}
