//! Block sampling, as far as both backends share it: which blocks a frame searches, and what that says of the rest.
//!
//! Every choice is made here, on the host, from the input and from counts that all devices agree on.

mod anchor;
mod batch;
mod crowding;
mod estimate;
mod forecast;
mod growth;
mod history;
mod neighbours;
mod partition;
mod retests;
mod round_robin;
mod selection;
mod subsample;

use std::sync::Arc;

pub(crate) use anchor::Anchor;
pub(crate) use batch::Batch;
pub(crate) use history::History;
pub(crate) use partition::{BuiltBvh, Partition};
pub(crate) use retests::PairRuns;
pub(crate) use selection::Selection;
pub(crate) use subsample::{Draw, Stride};

/// One frame.
#[derive(Clone)]
pub(crate) struct BlockSampling {
    pub budget: u64,
    pub seed: [u32; 2],
    pub frame: u64,
    pub anchor: Arc<Anchor>,
    pub history: Option<Arc<History>>,
    /// The last frame's contacts that were kept, and that the filters still allow.
    pub earlier_pairs: Arc<PairRuns>,
}
