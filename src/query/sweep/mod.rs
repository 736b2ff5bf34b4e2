//! The options and results of the queries on moving bodies.

mod impact;
mod options;
mod settle;
mod step;

pub(crate) use impact::{CUT_SHORT, STUCK, UNSETTLED};
pub use impact::{Impact, ImpactStatus};
pub(crate) use options::MAX_RESTING_FRACTION;
pub use options::{SpeculativeQuery, SweepQuery};
pub(crate) use settle::settle;
pub use step::SafeStep;
