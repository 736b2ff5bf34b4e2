//! Casts, closest points and overlaps.

mod far_away;
mod hard_cases;
mod random_scenes;
