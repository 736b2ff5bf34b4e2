//! What each block is likely to cost and to yield. A poor forecast costs recall and precision, and causes no bias.

use super::crowding::Block;
use super::history::Record;
use super::partition::Blocks;

/// For each unit of a block's mass, until a search has shown better.
const GUESSED_TESTS: f32 = 4.0;
/// The frames in which a patch of contacts is taken to be renewed, and in which one may turn up anywhere.
const PATCH_FRAMES: f32 = 8.0;
const SCENE_FRAMES: f32 = 256.0;
/// The least share of an average block's contacts that any is given.
const MIN_CHANCE: f32 = 1.0 / 32.0;
/// The share of a neighbour's contacts that may spread to a block.
const SPREAD: f32 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Forecast {
    /// Those that no retest would find.
    pub new_contacts: f32,
    pub tests: f32,
}

/// Contacts and pair tests for each unit of mass, among the blocks that have been searched.
fn rates(blocks: &Blocks, records: &[Record]) -> Option<[f32; 2]> {
    let searched = records.iter().zip(&blocks.list).filter(|(record, _)| record.frame.is_some());
    let [contacts, tests, mass] =
        searched.fold([0.0; 3], |[contacts, tests, mass]: [f64; 3], (record, block)| {
            [
                contacts + f64::from(record.contacts),
                tests + f64::from(record.tests),
                mass + f64::from(block.mass),
            ]
        });
    (mass > 0.0).then(|| [contacts, tests].map(|sum| (sum.max(1.0) / mass) as f32))
}

/// About what the exact query has.
#[derive(Clone, Copy)]
pub(super) struct Totals {
    pub contacts: f64,
    pub tests: f64,
}

impl Totals {
    /// Infinite if no block has been searched.
    pub fn new(blocks: &Blocks, records: &[Record]) -> Self {
        let rates = rates(blocks, records).unwrap_or([f32::INFINITY; 2]);
        let of_block = |(record, block): (&Record, &Block)| match record.frame {
            Some(_) => [record.contacts, record.tests],
            None => rates.map(|rate| rate * block.mass),
        };
        let add = |all: Self, [contacts, tests]: [f32; 2]| Self {
            contacts: all.contacts + f64::from(contacts),
            tests: all.tests + f64::from(tests),
        };
        records.iter().zip(&blocks.list).map(of_block).fold(Self { contacts: 0.0, tests: 0.0 }, add)
    }
}

/// `retests` are how many of each block's earlier contacts are kept in this `frame`.
pub(super) fn forecast(blocks: &Blocks, records: &[Record], retests: &[u32], frame: u64) -> Vec<Forecast> {
    let [contact_rate, test_rate] = rates(blocks, records).unwrap_or([1.0, GUESSED_TESTS]);
    let held: Vec<_> =
        records.iter().zip(retests).map(|(record, &retests)| record.contacts.max(retests as f32)).collect();
    let nearby = spread(blocks, records, &held);
    let of_block = |block: usize| {
        let (record, retests, mass) = (records[block], retests[block] as f32, blocks.list[block].mass);
        let average = contact_rate * mass;
        let Some(searched) = record.frame else {
            return Forecast {
                new_contacts: average.max(nearby[block]),
                tests: (test_rate * mass).max(retests),
            };
        };
        let age = frame.saturating_sub(searched) as f32;
        // Where many AABBs meet, a contact is nearer.
        let average = 0.5 * (average + contact_rate / test_rate * record.tests);
        let new_contacts = held[block] - retests
            + nearby[block] * (age / PATCH_FRAMES).min(1.0)
            + average * (age / SCENE_FRAMES).clamp(MIN_CHANCE, 1.0);
        Forecast { new_contacts, tests: record.tests.max(retests) }
    };
    (0..records.len()).map(of_block).collect()
}

/// Each block's contacts, or those that may spread to it if they are more.
fn spread(blocks: &Blocks, records: &[Record], held: &[f32]) -> Vec<f32> {
    let (mut nearby, hot) = (held.to_vec(), held.iter().filter(|&&contacts| contacts > 0.0).count());
    let cold = records
        .iter()
        .zip(held)
        .filter(|(record, contacts)| record.frame.is_some() && **contacts == 0.0)
        .count();
    // Where nearly every block has contacts, its neighbours tell nothing.
    if hot > 0 && 4 * cold > hot {
        for (neighbours, &contacts) in
            blocks.neighbours().iter().zip(held).filter(|&(_, &contacts)| contacts > 0.0)
        {
            neighbours
                .iter()
                .for_each(|&other| nearby[other as usize] = nearby[other as usize].max(SPREAD * contacts));
        }
    }
    nearby
}
