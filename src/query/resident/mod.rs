//! Results that stay on the GPU. docs/resident.md shows their use.

mod buffers;
mod contacts;
mod hits;
mod query;
mod solids;
mod sources;
mod status;

use std::sync::Arc;

pub use buffers::{PositionBuffer, ScalarBuffer};
pub use contacts::ResidentContacts;
pub(crate) use hits::HitSearch;
pub use hits::ResidentHits;
pub(crate) use query::PairQuery;
pub use status::ResidentStatus;

use super::context::QueryContext;
use crate::gpu::{Device, resident};
use crate::types::{Error, Result, Revision};

/// WGSL that decodes [`ResidentContacts`]. Put it before your own shader's source.
pub const CONTACTS_WGSL: &str = include_str!("../../../shaders/shared/contacts.wgsl");

/// WGSL that gives a contact's vertices, from [`Scene::topology_buffer`](crate::Scene::topology_buffer). It needs
/// [`CONTACTS_WGSL`] too.
pub const TOPOLOGY_WGSL: &str = include_str!("../../../shaders/shared/topology.wgsl");

/// WGSL that declares rays, and decodes [`ResidentHits`]. It needs [`CONTACTS_WGSL`] too.
pub const HITS_WGSL: &str = include_str!("../../../shaders/shared/hits.wgsl");

pub(crate) fn topology_buffer(context: &mut QueryContext) -> Result<wgpu::Buffer> {
    resident::topology_buffer(&*device_of(context)?, &context.bodies.lay_out()?.tables)
}

fn device_of(context: &QueryContext) -> Result<Arc<Device>> {
    context
        .runner
        .device()
        .ok_or(Error::Unsupported { what: "leaving results on the GPU with the CPU backend" })
}

/// Each tells a scene from every other.
fn check_scene(own: Revision, recorded: Revision) -> Result<()> {
    if own != recorded {
        return Err(Error::Unsupported { what: "recording into the results of another scene" });
    }
    Ok(())
}
