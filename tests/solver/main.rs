//! What a solver needs beyond pairs: surface contacts, solid meshes, a safe step for each vertex, and finer filters.
//! Tests run on both backends, and fail without a GPU adapter.

#[path = "../pipeline/resident/caller.rs"]
mod caller;
mod close_layers;
mod filters;
mod freezing;
mod inside;
mod lazy;
mod limits;
mod nearest;
mod oracle;
mod resident;
mod shapes;
mod sliding;
mod solids;
#[path = "../pipeline/engines.rs"]
mod support;
mod surface;
