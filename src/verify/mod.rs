//! Checks that two backends gave the same result, within the documented tolerances.
//!
//! Each function returns the first [`Difference`], or `None` if the results agree. The results must be ordered, and
//! the scenes must still be as they were for the query.
//!
//! | Results | Must have |
//! |---|---|
//! | [`contacts`], [`crossings`] | The same pairs in the same order, and geometry within the tolerance |
//! | [`sweeps`], [`speculative_contacts`], [`casts`] | The same, except for grazes within the tolerance |

mod cast;
mod contact;
mod difference;
mod geometry;
mod sweep;

pub use cast::casts;
pub use contact::{contacts, crossings};
pub use difference::Difference;
pub use sweep::{speculative_contacts, sweeps};

/// The tolerance of docs/library.md for all but two particles, relative to the pair's size.
const FEATURE_TOLERANCE: f64 = 1e-5;
/// The absolute part of each tolerance there.
const ABSOLUTE_TOLERANCE: f64 = 2e-30;
