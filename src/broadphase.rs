//! The tree and its walk, on the caller's own boxes.

use std::fmt;
use std::sync::Arc;

use crate::geometry::aabb::Aabb;
use crate::job::{Class, Found, Input, Job, Output, Set, Shape, Stamp, Tables, Walk};
use crate::runner::Runner;
use crate::scene::validate;
use crate::{ContactKind, PairQuery, Pairs, Pending, Result, memory};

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
        let job = self.job(&[boxes], query);
        self.runner.run(job).map(unpacker(&[]))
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
        let job = self.job(&[first, second], query);
        self.runner.run(job).map(unpacker(first))
    }

    /// Starts [`pairs`](Self::pairs) on a copy of the boxes, without waiting for it.
    pub fn start_pairs(&mut self, boxes: &[[[f32; 3]; 2]], query: &PairQuery) -> Pending<Pairs> {
        let job = self.job(&[boxes], query);
        self.runner.start(job).map(unpacker(&[]))
    }

    /// Starts [`pairs_between`](Self::pairs_between) on a copy of the boxes, without waiting for it.
    pub fn start_pairs_between(
        &mut self,
        first: &[[[f32; 3]; 2]],
        second: &[[[f32; 3]; 2]],
        query: &PairQuery,
    ) -> Pending<Pairs> {
        let job = self.job(&[first, second], query);
        self.runner.start(job).map(unpacker(first))
    }

    /// Hands back a result, so that the next query can reuse its memory.
    pub fn recycle(&mut self, pairs: Pairs) {
        self.runner.recycle(pairs.found);
    }

    fn job(&mut self, sets: &[&[Aabb]], query: &PairQuery) -> Result<Job> {
        let count = sets.iter().map(|boxes| boxes.len()).sum();
        self.runner.check_fits(Shape::Boxes, "boxes", count)?;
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
    let sets: Vec<_> =
        [0..split, split..count].into_iter().take(sets).map(|ids| Set::new(Class::Boxes, ids)).collect();
    let walk = Walk::new(0, sets.len() - 1, ContactKind::VertexVertex);
    let input = Input {
        tables: Arc::new(Tables { counts: [count, 0, 0, 0], ..Tables::default() }),
        changes: vec![(0..size_of_val(&boxes[..]), Stamp::now())],
        boxes,
        ..Input::default()
    };
    let walks = sets.iter().all(|set| set.count > 0).then_some(walk).into_iter().collect();
    Job { input, sets, walks, output: Output { geometry: false, ..output }, ..Job::default() }
}

/// A job numbers its boxes through both sets, so `before_second` are taken off again.
fn unpacker(before_second: &[Aabb]) -> impl FnOnce(Found) -> Pairs + use<> {
    let second_set = before_second.len() as u32;
    move |found| Pairs::unpack(found, second_set)
}

impl fmt::Debug for Broadphase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broadphase").finish_non_exhaustive()
    }
}
