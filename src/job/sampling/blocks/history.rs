//! What a sampler has learnt of its blocks.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use super::crowding::Block;
use super::forecast::Totals;
use super::partition::Blocks;
use super::retests::PairRuns;
use super::round_robin::RoundRobin;
use crate::job::Input;
use crate::job::update::{DEGRADED_GROWTH, REBUILD_GROWTH};

pub(crate) struct History {
    pub(super) blocks: Arc<Blocks>,
    pub(super) records: Vec<Record>,
    pub(super) round_robin: RoundRobin,
    pub(super) totals: Totals,
    /// The contacts that are worth retesting.
    pub pairs: Arc<PairRuns>,
    /// When the frame's BVHs were ready. What comes before does not depend on the budget.
    pub search_start: Instant,
}

/// What a block's last search found.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    /// `None` if there has been none.
    pub frame: Option<u64>,
    pub contacts: f32,
    pub tests: f32,
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} blocks, {} pairs", self.records.len(), self.pairs.count())
    }
}

impl History {
    /// Whether the features have moved so far that their blocks had better be formed anew. That ends a round, so it
    /// waits for the end if it can.
    pub fn is_worn(&self, input: &Input) -> bool {
        self.blocks.growth(input)
            > if self.round_robin.is_between_rounds() { REBUILD_GROWTH } else { DEGRADED_GROWTH }
    }

    /// The same knowledge for `blocks`, which may be new.
    pub(super) fn carried_to(&self, blocks: &Blocks) -> (Vec<Record>, RoundRobin) {
        if blocks.anchor == self.blocks.anchor {
            return (self.records.clone(), self.round_robin);
        }
        let mut records = vec![Record::default(); blocks.list.len()];
        if blocks.anchor.features == self.blocks.anchor.features {
            let each = |(record, block): (&Record, &Block)| Record {
                contacts: record.contacts / block.count as f32,
                tests: record.tests / block.count as f32,
                ..*record
            };
            let shares: Vec<_> = self.records.iter().zip(&self.blocks.list).map(each).collect();
            records.fill(Record { frame: Some(u64::MAX), ..Record::default() });
            for (new, old) in blocks.overlaps(&self.blocks) {
                let (record, share) = (&mut records[new], shares[old]);
                *record = Record {
                    frame: record.frame.min(share.frame),
                    contacts: record.contacts + share.contacts,
                    tests: record.tests + share.tests,
                };
            }
        }
        (records, self.round_robin.restarted())
    }
}
