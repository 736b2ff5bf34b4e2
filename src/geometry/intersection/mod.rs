//! Whether an edge meets a triangle.

pub(crate) mod adjacent;
pub(crate) mod crossing;
pub(crate) mod exact;
