//! Records sampled frames, by either method of docs/sampling.md.

pub(crate) mod blocks;
pub(crate) mod pairs;
