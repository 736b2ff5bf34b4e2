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
mod many_rays;
mod nearest;
mod oracle;
mod resident;
mod shapes;
mod sliding;
mod slow_scenes;
mod solids;
#[path = "../pipeline/engines.rs"]
mod support;
mod surface;
