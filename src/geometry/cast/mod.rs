//! Ray casts, shape casts and closest points against one feature.

pub(crate) mod ray;
pub(crate) mod shape;
