//! Periodic cells of any shape.

mod contacts;
mod limits;
mod resident;
mod sweeps;
pub mod system;
mod walls;
