//! The tree and its walk, on the caller's own boxes.

use std::fmt;
use std::sync::Arc;

use crate::geometry::aabb::Aabb;
use crate::query::{Elements, Job, Shape};
use crate::runner::Runner;
use crate::scene::validate;
use crate::{PairQuery, Pairs, Pending, Result, memory};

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
        self.runner.run(job).map(Pairs::unpack)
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
        self.runner.run(job).map(Pairs::unpack)
    }

    /// Starts [`pairs`](Self::pairs) on a copy of the boxes, without waiting for it.
    pub fn start_pairs(&mut self, boxes: &[[[f32; 3]; 2]], query: &PairQuery) -> Pending<Pairs> {
        let job = self.job(&[boxes], query);
        self.runner.start(job).map(Pairs::unpack)
    }

    /// Starts [`pairs_between`](Self::pairs_between) on a copy of the boxes, without waiting for it.
    pub fn start_pairs_between(
        &mut self,
        first: &[[[f32; 3]; 2]],
        second: &[[[f32; 3]; 2]],
        query: &PairQuery,
    ) -> Pending<Pairs> {
        let job = self.job(&[first, second], query);
        self.runner.start(job).map(Pairs::unpack)
    }

    /// Hands back a result, so that the next query can reuse its memory.
    pub fn recycle(&mut self, pairs: Pairs) {
        self.runner.recycle(pairs.found);
    }

    fn job(&mut self, sets: &[&[Aabb]], query: &PairQuery) -> Result<Job> {
        let sizes = sets.iter().map(|boxes| boxes.len());
        let count = sizes.clone().sum();
        self.runner.check_fits(Shape::Boxes, count)?;
        for (set, boxes) in sets.iter().enumerate() {
            validate::boxes(set, boxes)?;
        }

        // A query in flight keeps the old copy.
        let mut copy = Arc::into_inner(std::mem::take(&mut self.boxes)).unwrap_or_default();
        copy.clear();
        memory::reserve(&mut copy, count)?;
        sets.iter().for_each(|boxes| copy.extend_from_slice(boxes));
        self.boxes = Arc::new(copy);
        Ok(Job {
            elements: Elements::Boxes(Arc::clone(&self.boxes)),
            sets: Job::consecutive_sets(sizes),
            margin: 0.0,
            geometry: false,
            output: query.output,
        })
    }
}

impl fmt::Debug for Broadphase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broadphase").finish_non_exhaustive()
    }
}
