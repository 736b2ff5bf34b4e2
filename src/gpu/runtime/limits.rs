//! How much fits in a device's bindings, and the least that the kernels need of it.

use crate::gpu::kernels::constants::{SCAN_BLOCK, WIDE_WORKGROUP};
use crate::job::{Limits, Shape};
use crate::types::{Error, Result};

/// The most primitives, pairs in a page or work items on any device. It keeps a scan to one row of
/// workgroups, a dispatch within its rows, and the ranking of a bucket within the loop budget.
pub(crate) const MAX_ITEMS: u64 = 1 << 27;
const _: () = assert!(MAX_ITEMS / (SCAN_BLOCK as u64) < 65_535);

/// Holds the smallest scan buffers and a recording's parameters.
const MIN_BINDING: u64 = 1 << 17;

pub(crate) fn binding_limit(limits: &wgpu::Limits) -> u64 {
    // Shaders find a buffer's length in 32 bits.
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) / 256 * 256
}

pub(crate) fn max_primitives(limits: &wgpu::Limits, shape: Shape) -> u64 {
    (binding_limit(limits) / shape.primitive_size()).min(MAX_ITEMS)
}

pub(crate) fn max_table_words(limits: &wgpu::Limits) -> u64 {
    binding_limit(limits) / size_of::<u32>() as u64
}

pub(crate) fn input_limits(limits: &wgpu::Limits) -> Limits {
    let primitives = [Shape::Sphere, Shape::Aabb].map(|shape| max_primitives(limits, shape));
    Limits { primitives, table_words: max_table_words(limits) }
}

pub(crate) fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    let needs = [
        ("bytes in a storage binding", binding_limit(limits), MIN_BINDING),
        ("storage buffers a stage", limits.max_storage_buffers_per_shader_stage.into(), 8),
        (
            "invocations a workgroup",
            limits.max_compute_invocations_per_workgroup.into(),
            WIDE_WORKGROUP.into(),
        ),
        ("invocations along a workgroup", limits.max_compute_workgroup_size_x.into(), WIDE_WORKGROUP.into()),
        ("bytes of workgroup memory", limits.max_compute_workgroup_storage_size.into(), 16_384),
        ("workgroups a dimension", limits.max_compute_workgroups_per_dimension.into(), 65_535),
    ];
    match needs.into_iter().find(|(_, offered, needed)| offered < needed) {
        Some((what, offered, needed)) => {
            Err(Error::Device { reason: format!("it allows {offered} {what}, and {needed} are needed") })
        }
        None => Ok(()),
    }
}
