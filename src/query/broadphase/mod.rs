//! The BVH and its overlap traversal, on the caller's own AABBs.

mod pairs;

use std::fmt;
use std::sync::Arc;

pub use pairs::Pairs;

use super::contacts::PairQuery;
use crate::bodies::validate;
use crate::geometry::aabb::Aabb;
use crate::job::{Changes, Input, Job, Output, PrimitiveClass, PrimitiveSet, Shape, Tables, Traversal, Work};
use crate::runner::{Launch, Runner, no_host_step};
use crate::types::{ContactKind, Pending, Result, Revision, memory};

/// Finds which axis-aligned boxes touch or overlap. Each box is its lower corner, then its upper.
///
/// Boxes are compared exactly. Keep a broadphase between frames to reuse its memory.
///
/// ```
/// use tangency::{Engine, PairQuery};
///
/// let boxes = [[[0.0; 3], [1.0; 3]], [[5.0; 3], [6.0; 3]], [[1.0; 3], [2.0; 3]]];
/// let pairs = Engine::cpu().broadphase().pairs(&boxes, &PairQuery::new())?;
/// assert_eq!(pairs.as_slice(), [[0, 2]]);
/// # Ok::<(), tangency::Error>(())
/// ```
#[doc(alias("aabb", "bvh", "broad_phase"))]
pub struct Broadphase {
    runner: Runner,
    boxes: Arc<Vec<Aabb>>,
}

impl Broadphase {
    pub(crate) fn new(runner: Runner) -> Self {
        Self { runner, boxes: Arc::default() }
    }

    /// The pairs within one set, each once.
    ///
    /// # Errors
    /// If a box is inverted, not finite or out of range, the boxes are too many for the device,
    /// there are more pairs than the query's limit, or the device fails.
    pub fn pairs(&mut self, boxes: &[[[f32; 3]; 2]], query: &PairQuery) -> Result<Pairs> {
        self.launch(Launch::Blocking, &[boxes], query).wait()
    }

    /// The pairs with one box from each set.
    ///
    /// # Errors
    /// As for [`pairs`](Self::pairs).
    pub fn pairs_between(
        &mut self,
        first: &[[[f32; 3]; 2]],
        second: &[[[f32; 3]; 2]],
        query: &PairQuery,
    ) -> Result<Pairs> {
        self.launch(Launch::Blocking, &[first, second], query).wait()
    }

    /// Starts [`pairs`](Self::pairs) on a copy of the boxes, without waiting for it.
    pub fn start_pairs(&mut self, boxes: &[[[f32; 3]; 2]], query: &PairQuery) -> Pending<Pairs> {
        self.launch(Launch::Background, &[boxes], query)
    }

    /// Starts [`pairs_between`](Self::pairs_between) on a copy of the boxes, without waiting for it.
    pub fn start_pairs_between(
        &mut self,
        first: &[[[f32; 3]; 2]],
        second: &[[[f32; 3]; 2]],
        query: &PairQuery,
    ) -> Pending<Pairs> {
        self.launch(Launch::Background, &[first, second], query)
    }

    /// Hands back a result, so that the next query can reuse its memory.
    pub fn recycle(&mut self, pairs: Pairs) {
        self.runner.recycle(pairs.found);
    }

    fn launch(&mut self, launch: Launch, sets: &[&[Aabb]], query: &PairQuery) -> Pending<Pairs> {
        // A job numbers its boxes through both sets.
        let second_set = if let [first, _] = sets { first.len() as u32 } else { 0 };
        let job = self.job(sets, query);
        self.runner.launch(launch, job, no_host_step).map(move |found| Pairs::unpack(found, second_set))
    }

    fn job(&mut self, sets: &[&[Aabb]], query: &PairQuery) -> Result<Job> {
        let count = sets.iter().map(|boxes| boxes.len()).sum();
        self.runner.limits().check(Shape::Aabb, "boxes", count)?;
        for (set, boxes) in sets.iter().enumerate() {
            validate::boxes(set, boxes)?;
        }

        // A query in flight keeps the old copy.
        let mut copy = Arc::into_inner(std::mem::take(&mut self.boxes)).unwrap_or_default();
        copy.clear();
        memory::reserve(&mut copy, count)?;
        sets.iter().for_each(|boxes| copy.extend_from_slice(boxes));
        self.boxes = Arc::new(copy);
        Ok(job_over(Arc::clone(&self.boxes), sets.len(), sets[0].len(), query.output))
    }
}

/// `boxes` holds one set or two, and the first has `first_count` of them.
pub(crate) fn job_over(boxes: Arc<Vec<Aabb>>, sets: usize, first_count: usize, output: Output) -> Job {
    let (split, count) = (first_count as u32, boxes.len() as u32);
    let sets: Vec<_> = [0..split, split..count]
        .into_iter()
        .take(sets)
        .map(|ids| PrimitiveSet::new(PrimitiveClass::Aabbs, ids))
        .collect();
    if sets.iter().any(|set| set.count == 0) {
        return Job::empty();
    }
    let traversal = Traversal::new(0, sets.len() - 1, ContactKind::VertexVertex);
    let input = Input {
        tables: Arc::new(Tables { counts: [count, 0, 0, 0], ..Tables::default() }),
        changes: Arc::new(Changes::new(vec![(0..size_of_val(&boxes[..]), Revision::next())])),
        aabbs: boxes,
        ..Input::default()
    };
    Job {
        output: Output { geometry: false, ..output },
        ..Job::new(input, sets, Work::Discrete(vec![traversal]))
    }
}

impl fmt::Debug for Broadphase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broadphase").finish_non_exhaustive()
    }
}
