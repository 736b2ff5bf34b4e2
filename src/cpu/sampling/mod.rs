//! Sampled detection, by either method of docs/sampling.md.

pub(super) mod blocks;
pub(super) mod pairs;
