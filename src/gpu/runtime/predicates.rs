//! Predicated dispatches, which run only if an earlier kernel of the same recording has said so.
//!
//! WebGPU has no predication, so each becomes an indirect dispatch. The host writes its width and height, with a depth of 0,
//! and `shaders/shared/predicate.wgsl` sets every depth to 1. Each predicate has its own buffer, since a dispatch cannot write
//! the one that it is read from.

use std::collections::HashMap;

use wgpu::BufferUsages;

use super::buffer::{GrowableBuffer, STORAGE};
use super::commands::{Command, Workgroups};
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
/// A refit has left a BVH in need of a rebuild: one of the scene's, of the pair cache's, or of the solid meshes'.
pub(crate) const IF_GROWN: u32 = 16;
pub(crate) const IF_LIST_GROWN: u32 = 32;
pub(crate) const IF_SOLID_GROWN: u32 = 64;
const PREDICATES: usize = 7;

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
    /// A bit for each that this recording has unset.
    in_use: u32,
    /// That of the dispatches which are being recorded.
    pub current: Option<u32>,
    pub counts: PredicatedCounts,
}

impl Predicates {
    pub fn start(&mut self) {
        (self.in_use, self.counts) = Default::default();
        if self.slots.len() > PREDICATE_SLOTS / 2 {
            (self.unset, self.slots) = Default::default();
        }
    }

    /// A predicate's arguments. Its first use in a recording unsets it.
    pub fn buffer(
        &mut self,
        predicate: u32,
        device: &Device,
        commands: &mut Vec<Command>,
        stats: &mut Stats,
    ) -> &GrowableBuffer {
        let (arguments, size) =
            (&mut self.arguments[predicate.ilog2() as usize], (PREDICATE_SLOTS * SLOT_SIZE) as u64);
        if self.in_use & predicate == 0 {
            self.in_use |= predicate;
            self.unset.fit(device, stats, size, STORAGE);
            arguments.fit(device, stats, size, STORAGE | BufferUsages::INDIRECT);
            commands.push(Command::Copy {
                from: (self.unset.get().clone(), 0),
                to: (arguments.get().clone(), 0),
                size,
            });
        }
        arguments
    }

    /// Takes note of a dispatch, whose arguments may be indirect already.
    pub fn count_dispatch(&mut self) {
        if let Some(predicate) = self.current {
            self.counts.0[predicate.ilog2() as usize] += 1;
        }
    }

    /// A dispatch of so many, which is indirect if there is a current predicate.
    pub fn workgroups(&mut self, device: &Device, groups: [u32; 2]) -> Workgroups {
        let (Some(predicate), next) = (self.current, self.slots.len()) else {
            return Workgroups::Direct(groups);
        };
        let offset = (*self.slots.entry(groups).or_insert(next) * SLOT_SIZE) as u64;
        if self.slots.len() > next {
            device.queue.write_buffer(self.unset.get(), offset, bytemuck::bytes_of(&groups));
        }
        Workgroups::Indirect((self.arguments[predicate.ilog2() as usize].get().clone(), offset))
    }
}
