//! Predicated dispatches, which run only if an earlier kernel of the same recording has said so.
//!
//! WebGPU has no predication, so each becomes an indirect dispatch. The host writes its width and height, with a depth of 0,
//! and `shaders/shared/predicate.wgsl` sets every depth to 1. Each predicate has its own buffer, since a dispatch cannot write
//! the one that it is read from.

use std::collections::HashMap;

use wgpu::BufferUsages;

use super::buffer::{GrowableBuffer, STORAGE};
use super::device::Device;
use crate::types::Stats;

/// A recording has dispatches of fewer than half so many sizes: about ten for each BVH, and two for each traversal.
pub(crate) const PREDICATE_SLOTS: usize = 512;
const SLOT_SIZE: usize = size_of::<[u32; 3]>();

/// The pair cache's, as bits of [`Status::predicates`](crate::gpu::layout::Status::predicates): some vertices are fast; the list
/// must be filled anew; and that is tried with a skin, or done without one.
pub(crate) const IF_FAST: u32 = 1;
pub(crate) const IF_STALE: u32 = 2;
pub(crate) const IF_WIDE: u32 = 4;
pub(crate) const IF_NARROW: u32 = 8;
const PREDICATES: usize = 4;

/// How many of a recording's dispatches depend on each predicate.
#[derive(Clone, Copy, Default)]
pub(crate) struct PredicatedCounts([u64; PREDICATES]);

impl PredicatedCounts {
    /// `set` has a bit for each predicate that the device set.
    pub fn skipped(self, set: u32) -> u64 {
        (0..PREDICATES).filter(|bit| set >> bit & 1 == 0).map(|bit| self.0[bit]).sum()
    }
}

#[derive(Default)]
pub(super) struct Predicates {
    /// The arguments with no predicate set. A slot is never written over, so recordings can share a submit.
    unset: GrowableBuffer,
    slots: HashMap<[u32; 2], usize>,
    arguments: [GrowableBuffer; PREDICATES],
    /// That of the dispatches which are being recorded.
    pub current: Option<u32>,
    pub counts: PredicatedCounts,
}

impl Predicates {
    /// Comes before a recording's first use of any.
    pub fn clear(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder, stats: &mut Stats) {
        if self.slots.len() > PREDICATE_SLOTS / 2 {
            (self.unset, self.slots) = Default::default();
        }
        let size = (PREDICATE_SLOTS * SLOT_SIZE) as u64;
        self.unset.fit(device, stats, size, STORAGE);
        for arguments in &mut self.arguments {
            arguments.fit(device, stats, size, STORAGE | BufferUsages::INDIRECT);
            encoder.copy_buffer_to_buffer(self.unset.get(), 0, arguments.get(), 0, size);
        }
    }

    /// For the kernel that sets it.
    pub fn buffer(&self, predicate: u32) -> &GrowableBuffer {
        &self.arguments[predicate.ilog2() as usize]
    }

    /// Takes note of a dispatch, whose arguments may be indirect already.
    pub fn count_dispatch(&mut self) {
        if let Some(predicate) = self.current {
            self.counts.0[predicate.ilog2() as usize] += 1;
        }
    }

    /// Where the arguments of a dispatch of these workgroups lie, if there is a current predicate.
    pub fn arguments(&mut self, device: &Device, groups: [u32; 2]) -> Option<(&GrowableBuffer, usize)> {
        let (predicate, next) = (self.current?, self.slots.len());
        let offset = *self.slots.entry(groups).or_insert(next) * SLOT_SIZE;
        if self.slots.len() > next {
            device.queue.write_buffer(self.unset.get(), offset as u64, bytemuck::bytes_of(&groups));
        }
        Some((self.buffer(predicate), offset))
    }
}
