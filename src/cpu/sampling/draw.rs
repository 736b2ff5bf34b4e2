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
        let own = ticket.first + set_bit(meeting.lanes[0], rank / width);
        let other = meeting.first + set_bit(meeting.lanes[1], rank % width);

        let Side { walk, reversed } = self.sides[ticket.side as usize];
        let (a, b) =
            (self.trees[walk.queries].ids[own as usize], self.trees[walk.targets].ids[other as usize]);
        let key = if reversed { ContactKey::of(walk.kind, b, a) } else { ContactKey::of(walk.kind, a, b) };
        // A leaf that meets itself holds each pair twice.
        let is_double = self.sampling.parts.hierarchy
            && (walk.queries, ticket.first) == (walk.targets, meeting.first)
            && own > other;
        Trial::new(key, (!is_double && self.job.input.tables.allows(key)).into())
    }
}

fn set_bit(bits: u8, rank: u32) -> u32 {
    (LANE_LISTS[usize::from(bits)] >> (8 * rank)) as u32 % 8
}
