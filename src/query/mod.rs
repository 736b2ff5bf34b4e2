//! A folder for each query, with its options, its result, its job and its steps on the host.

pub(crate) mod broadphase;
pub(crate) mod cast;
pub(crate) mod ccd;
pub(crate) mod contacts;
mod context;
pub(crate) mod events;
pub(crate) mod lazy;
pub(crate) mod limit;
pub(crate) mod resident;
pub(crate) mod sampling;
mod search_frames;
pub(crate) mod solids;
mod support;
pub(crate) mod touch;

pub(crate) use context::QueryContext;
