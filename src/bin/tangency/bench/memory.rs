//! How much memory is held, on the host's heap and on a device.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tangency::{Engine, wgpu};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// In bytes.
#[derive(Clone, Copy)]
pub struct Memory {
    pub host: u64,
    /// `None` for the CPU, and for an API that does not tell.
    pub device: Option<u64>,
}

impl Memory {
    pub fn now(engine: &Engine) -> Self {
        let device = engine.wgpu().and_then(|(device, _)| {
            // Buffers that were dropped are freed only now.
            device.poll(wgpu::PollType::wait_indefinitely()).ok()?;
            Some(device.generate_allocator_report()?.total_allocated_bytes)
        });
        let heap = HEAP.stats();
        Self { host: heap.bytes_allocated.wrapping_sub(heap.bytes_deallocated) as u64, device }
    }

    pub fn since(self, other: Self) -> Self {
        let device = self.device.zip(other.device).map(|(own, other)| own.saturating_sub(other));
        Self { host: self.host.saturating_sub(other.host), device }
    }
}
