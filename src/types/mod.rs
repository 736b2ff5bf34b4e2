//! What every layer speaks in: ids, kinds, packed results, errors, statistics and large allocations.

mod backend;
mod error;
mod estimate;
mod ids;
mod impact;
mod kind;
pub(crate) mod memory;
mod packed;
mod pending;
mod pool;
mod random;
mod revision;
mod stats;

pub use backend::{Backend, Baseline};
pub use error::{Element, Error, Result};
pub use estimate::Estimate;
pub(crate) use estimate::Missed;
pub use ids::{BodyId, BodyKind, Feature};
pub(crate) use impact::{CUT_SHORT, STUCK, UNSETTLED};
pub use impact::{Impact, ImpactStatus};
pub use kind::{ContactKind, FeatureKind};
pub(crate) use packed::{
    BORDERLINE_FLAG, DUPLICATE_FLAG, FEATURE_BITS, FLAG_BITS, MAX_FEATURES, UNSAVED_FLAG,
};
pub use packed::{ContactGeometry, ContactKey, CrossingGeometry};
pub use pending::Pending;
pub(crate) use pool::Pool;
pub(crate) use random::Random;
pub(crate) use revision::Revision;
pub use stats::{Stage, Stats};

/// The largest size of a coordinate, radius or margin. Squared distances then stay finite in `f32`.
pub const MAX_COORDINATE: f32 = 1e18;
