//! What every stage needs of wgpu: the device, buffers, recording, timing and readback.

pub(crate) mod adapter;
pub(crate) mod adapter_info;
mod bind_groups;
pub(crate) mod buffer;
mod commands;
pub(crate) mod device;
pub(crate) mod limits;
pub(crate) mod params;
mod poller;
pub(crate) mod predicates;
pub(crate) mod recorder;
pub(crate) mod scan;
pub(crate) mod staging;
pub(crate) mod timestamps;
pub(crate) mod upload;
