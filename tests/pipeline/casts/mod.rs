//! Casts, closest points and overlaps.

mod hard_cases;
mod random_scenes;
