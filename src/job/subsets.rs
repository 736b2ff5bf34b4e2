//! A sweep of only the features whose motion has changed, against all the others.

use std::sync::Arc;

use rayon::prelude::*;

use super::sets::{FIXED_SETS, PrimitiveSet, Traversal};
use super::{Changes, Job, Work};
use crate::geometry::distance::sphere::Sphere;
use crate::types::{Result, Revision, memory};

/// The moving particles, vertices, edges and faces. Their subsets take the places of the moving boxes' sets, which follow them.
const SUBSETS: usize = 4;

impl Job {
    /// This sweep with other `ends`, for the pairs that have a vertex that is changed. A pair may come twice.
    /// No box may move.
    pub fn with_changed_ends(&self, ends: &Arc<Vec<Sphere>>, is_changed: &[bool]) -> Result<Self> {
        let (mut tables, mut sets, now) = ((*self.input.tables).clone(), self.sets.clone(), Revision::next());
        for number in FIXED_SETS..FIXED_SETS + SUBSETS {
            let (whole, kind) = (&self.sets[number], self.sets[number].class.feature());
            let has_changed =
                |&id: &u32| tables.vertices(kind, id).iter().any(|&vertex| is_changed[vertex as usize]);
            let ids =
                (0..whole.count).into_par_iter().with_min_len(1 << 14).map(|index| tables.id(whole, index));
            let ids: Vec<_> = ids.filter(has_changed).collect();
            let mut world_starts = vec![0; (1 << tables.at.world_bits) + 1];
            for &id in ids.iter().filter(|_| tables.at.world_bits > 0) {
                world_starts[tables.label(kind, id).world as usize + 1] += 1;
            }
            (1..world_starts.len()).for_each(|world| world_starts[world] += world_starts[world - 1]);
            let (first, count) = (tables.words.len() as u32, ids.len() as u32);
            sets[number + SUBSETS] = PrimitiveSet {
                count,
                first,
                listed: true,
                world_starts: first + count,
                formed: now,
                moved: now,
                ..*whole
            };
            memory::extend(&mut tables.words, ids.into_iter())?;
            memory::extend(&mut tables.words, world_starts.into_iter())?;
        }
        tables.made = now;

        let subset =
            |set: usize| Some(set + SUBSETS).filter(|&subset| set >= FIXED_SETS && sets[subset].count > 0);
        let restricted = |&whole @ Traversal { queries, targets, .. }: &Traversal| {
            let of_targets =
                subset(targets).filter(|_| queries != targets).map(|targets| Traversal { targets, ..whole });
            subset(queries).map(|queries| Traversal { queries, ..whole }).into_iter().chain(of_targets)
        };
        let work = Work::Swept(
            self.traversals().iter().flat_map(restricted).collect(),
            self.sweep().expect("a sweep"),
        );
        if work.is_empty() {
            return Ok(Self::empty());
        }
        let mut job = Self { sets, ..self.with_work(work) };
        let changes = Arc::new(Changes::new(vec![(0..size_of_val(&ends[..]), now)]));
        (job.input.tables, job.input.ends, job.input.changes) = (Arc::new(tables), Arc::clone(ends), changes);
        job.settings.updates.skips_pair_cache = true;
        Ok(job)
    }
}
