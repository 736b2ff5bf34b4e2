//! The store of bodies, which knows no backend: topology, filters, poses and validation.

mod adjacency;
mod body;
mod boundary;
pub(crate) mod boxes;
mod cells;
mod components;
mod data;
mod disabled;
mod edits;
mod enabled_part;
mod exclusions;
mod export;
mod extent;
mod filter;
mod images;
mod incidence;
mod motion;
mod names;
mod numbering;
mod periodic;
mod pose;
mod removal;
mod rigid;
mod rings;
pub(crate) mod sets;
mod snapshot;
pub(crate) mod solids;
mod source;
mod store;
mod tables;
mod topology;
mod updates;
pub(crate) mod validate;
mod view;
mod walls;

pub use body::{Body, Boxes, Mesh, Particles, Strands};
pub use boxes::OrientedBox;
pub use data::BodyData;
pub use filter::{Detection, Filter};
pub(crate) use images::Reach;
pub(crate) use names::{FeatureName, NameTag};
pub(crate) use numbering::Numbering;
pub use periodic::PeriodicBox;
pub use pose::{Pose, RigidMotion};
pub(crate) use rigid::RestShape;
pub(crate) use source::{Images, Source};
pub(crate) use store::{BodyState, BodyStore};
pub use view::BodyView;

/// Fewer items than this are not worth a second thread.
pub(crate) const COPY_BLOCK: usize = 1 << 15;
