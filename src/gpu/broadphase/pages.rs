//! Output beyond one binding: how a search is cut into pages, and how they are joined again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use crate::job::{Found, Job};
use crate::types::{Result, memory};

/// The pairs that some of a job's traversals find between a run of query leaves and a run of target leaves.
#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub traversals: Range<usize>,
    pub queries: Range<u32>,
    pub targets: Range<u32>,
}

impl Page {
    pub fn whole(traversals: Range<usize>) -> Self {
        Self { traversals, queries: 0..u32::MAX, targets: 0..u32::MAX }
    }

    /// All of a job's pairs.
    pub fn of(job: &Job) -> Self {
        Self::whole(0..job.traversals().len())
    }

    /// Cuts the page into its traversals, or one traversal into about `parts`. Two leaves' pairs fit
    /// anywhere, so cutting comes to an end.
    pub fn split(&self, parts: u32, query_leaves: u32, target_leaves: u32) -> Vec<Self> {
        let queries = self.queries.start..self.queries.end.min(query_leaves);
        let targets = self.targets.start..self.targets.end.min(target_leaves);
        if self.traversals.len() > 1 {
            self.traversals.clone().map(|traversal| Self::whole(traversal..traversal + 1)).collect()
        } else if queries.len() > 1 {
            cut(queries, parts).map(|queries| Self { queries, ..self.clone() }).collect()
        } else {
            cut(targets, parts)
                .map(|targets| Self { targets, queries: queries.clone(), ..self.clone() })
                .collect()
        }
    }
}

fn cut(run: Range<u32>, parts: u32) -> impl Iterator<Item = Range<u32>> {
    let size = (run.end - run.start).div_ceil(parts);
    run.clone().step_by(size as usize).map(move |start| start..run.end.min(start + size))
}

/// A k-way merge of the sorted `pages` that lie one after the other in `found`.
pub(crate) fn merge(found: &mut Found, pages: &[Range<usize>]) -> Result<()> {
    let (mut keys, mut geometry, mut impacts) = (Vec::new(), Vec::new(), Vec::new());
    memory::reserve(&mut keys, found.keys.len())?;
    memory::reserve(&mut geometry, found.geometry.len())?;
    memory::reserve(&mut impacts, found.impacts.len())?;
    let mut heads: BinaryHeap<_> = pages
        .iter()
        .filter(|page| !page.is_empty())
        .map(|page| Reverse((found.keys[page.start], page.start, page.end)))
        .collect();
    while let Some(mut head) = heads.peek_mut() {
        let Reverse((key, place, end)) = *head;
        keys.push(key);
        geometry.extend(found.geometry.get(place));
        impacts.extend(found.impacts.get(place));
        if place + 1 < end {
            *head = Reverse((found.keys[place + 1], place + 1, end));
        } else {
            PeekMut::pop(head);
        }
    }
    (found.keys, found.geometry, found.impacts) = (keys, geometry, impacts);
    Ok(())
}
