//! The store of bodies, which knows no backend: topology, filters, poses and validation.

mod adjacency;
mod body;
mod boundary;
pub(crate) mod boxes;
mod cells;
mod components;
mod cover;
mod data;
mod disabled;
mod edits;
mod elements;
mod enabled_part;
mod exclusions;
mod export;
mod extent;
mod filter;
mod images;
mod incidence;
mod modal;
mod motion;
mod names;
mod numbering;
mod part;
mod periodic;
mod pose;
mod posed;
mod removal;
mod rest_shape;
mod rigid;
mod rings;
mod selection;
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
pub(crate) use elements::Elements;
pub use filter::{Detection, Filter};
pub(crate) use images::Reach;
pub(crate) use names::{FeatureName, NameTag};
pub(crate) use numbering::Numbering;
pub(crate) use part::{Renumbering, Share};
pub use periodic::PeriodicBox;
pub use pose::{Pose, RigidMotion};
pub(crate) use posed::{Configuration, Posed};
pub(crate) use rest_shape::RestShape;
pub(crate) use selection::{Marks, Selection};
pub(crate) use source::{Images, Source};
pub(crate) use store::{BodyState, BodyStore};
pub(crate) use topology::Topology;
pub use view::BodyView;

/// Fewer items than this are not worth a second thread.
pub(crate) const COPY_BLOCK: usize = 1 << 15;
/// A body with fewer vertices than this is not worth a lazy tree.
pub(crate) const LARGE_BODY: usize = 1 << 10;
