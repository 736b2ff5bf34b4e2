//! `--shard`: one run's share of the frames.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Shard {
    /// From 1.
    number: u64,
    of: u64,
}

impl Shard {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, of)| Some((number.parse::<u32>().ok()?, of.parse::<u32>().ok()?)));
        let shard = numbers.map(|(number, of)| Self { number: number.into(), of: of.into() });
        shard
            .filter(|shard| (1..=shard.of).contains(&shard.number))
            .ok_or("must be I/N with I from 1 to N, as in 1/4")
    }

    /// Consecutive frames, so that the BVHs can be refitted and the shards' outputs can be joined in order.
    pub fn frames(self, frames: u32) -> Range<u32> {
        let start = |number: u64| (number * u64::from(frames) / self.of) as u32;
        start(self.number - 1)..start(self.number)
    }
}
