//! Periodic cells of any shape.

mod contacts;
mod limits;
mod resident;
mod sweeps;
mod system;
mod walls;
