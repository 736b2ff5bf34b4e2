//! Turns a number into one of a ticket's pairs.

use super::Context;
use super::tickets::Meetings;
use crate::ContactKey;
use crate::cpu::queue::LANE_LISTS;
use crate::job::sampling::{Side, Ticket, Trial};

impl Context<'_> {
    /// The trial has a step, to itself, if the pair may be tested.
    pub(super) fn draw(&self, ticket: &Ticket, meetings: &Meetings, number: u32) -> Trial {
        let meeting = meetings[meetings.partition_point(|meeting| u32::from(meeting.end) <= number)];
        let (rank, width) = (u32::from(meeting.end) - 1 - number, meeting.lanes[1].count_ones());
        let Side { walk, reversed } = self.sides[ticket.side as usize];
        let is_itself =
            self.sampling.parts.hierarchy && (walk.queries, ticket.first) == (walk.targets, meeting.first);
        // Within one leaf, each element is paired with those up to half way round from it.
        let ours = if is_itself { (rank + rank / width + 1) % width } else { rank / width };
        let a = self.trees[walk.queries].ids[(ticket.first + set_bit(meeting.lanes[0], ours)) as usize];
        let b =
            self.trees[walk.targets].ids[(meeting.first + set_bit(meeting.lanes[1], rank % width)) as usize];
        let key = if reversed { ContactKey::of(walk.kind, b, a) } else { ContactKey::of(walk.kind, a, b) };
        Trial::new(key, self.job.input.tables.allows(key).into())
    }
}

fn set_bit(bits: u8, rank: u32) -> u32 {
    (LANE_LISTS[usize::from(bits)] >> (8 * rank)) as u32 % 8
}
