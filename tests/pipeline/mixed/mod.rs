//! Meshes, strands and particles together, with filters and updates.

mod adjacent;
mod exact;
mod filters;
mod hard_cases;
mod model;
mod periodic;
mod random_scenes;
mod sampling;
mod strategies;
mod sweeps;
mod updates;
mod verify;
