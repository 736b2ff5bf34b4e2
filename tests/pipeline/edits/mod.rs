//! Bodies that gain, lose and rejoin their features.

mod cases;
mod model;
mod random_scenes;
