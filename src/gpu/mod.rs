//! The pipeline's stages as WGSL kernels.
//!
//! The core (`tree`, `search`) only records into an encoder: it never waits, and never sees the
//! host's positions. `query` wraps it with uploads, retries, paging and readback.

pub(crate) mod adapter;
mod buffer;
mod capacity;
mod device;
mod kernels;
mod layout;
mod pages;
mod poller;
mod query;
mod readback;
mod recorder;
mod scan;
mod search;
#[cfg(test)]
mod shader_tests;
#[cfg(test)]
pub(crate) mod tests;
mod tree;

pub(crate) use capacity::max_elements;
pub(crate) use device::Device;
pub(crate) use query::{Workspace, run};
