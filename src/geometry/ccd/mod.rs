//! Continuous collision detection (CCD) for vertices that move in straight lines.

pub(crate) mod advancement;
pub(crate) mod exact;
mod turning;
