//! The GPU backend: each stage of the pipeline as WGSL kernels.
//!
//! The stage folders, and `pipeline`, which strings them together, only record into an encoder: they
//! never wait, and never see the host's positions. `resident` records into the caller's encoder.
//! `readback` adds uploads, submits, retries with larger buffers, paging and the copy to the host.

mod broadphase;
mod bvh;
mod cast;
mod ccd;
mod kernels;
mod layout;
mod narrowphase;
mod pipeline;
mod readback;
pub(crate) mod resident;
mod runtime;
mod sampling;
mod stage;
#[cfg(test)]
pub(crate) mod tests;
mod winding;

pub(crate) use readback::{Workspace, run};
pub(crate) use runtime::adapter;
pub use runtime::adapter_info::AdapterInfo;
pub(crate) use runtime::adapter_info::is_software;
pub(crate) use runtime::device::Device;
pub(crate) use runtime::limits::input_limits;
