//! Casts, closest points and overlaps: what is asked, and what is found.

mod hits;
mod seekers;

pub use hits::{Hit, HitIter, Hits};
pub use seekers::{Cast, HitQuery, Probe};
