//! The pipeline's stages as WGSL kernels.
//!
//! The core (`forest`, `build`, `search`, `sampling`, `order`) only records into an encoder: it never waits, and never sees the
//! host's positions. `resident` hands it to the caller, and `query` and `nearest` wrap it with uploads, retries, paging and readback.

pub(crate) mod adapter;
mod bind_groups;
mod buffer;
mod build;
mod capacity;
mod device;
mod forest;
mod kernels;
mod layout;
mod nearest;
mod order;
mod pages;
mod params;
mod poller;
mod query;
mod readback;
mod recorder;
pub(crate) mod resident;
mod room;
mod sampling;
mod scan;
mod search;
#[cfg(test)]
mod shader_tests;
#[cfg(test)]
pub(crate) mod tests;
mod timestamps;
mod upload;

pub(crate) use capacity::{max_elements, max_table_words};
pub(crate) use device::Device;
pub(crate) use query::{Workspace, run};
