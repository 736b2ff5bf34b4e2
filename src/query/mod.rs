//! Each query's options and results.

mod contact;
mod contacts;
mod events;
mod kind;
pub(crate) mod merge;
mod options;
mod packed;
mod pairs;
mod pending;
mod probing;
pub(crate) mod sampling;
mod stats;
pub(crate) mod sweep;

pub use contact::{Contact, ContactId, Feature};
pub(crate) use contacts::Detail;
pub use contacts::{ContactIter, Contacts};
pub use events::{BodyEvents, Events, Tracker};
pub use kind::{ContactKind, FeatureKind};
pub use options::{ContactQuery, CrossingQuery, PairQuery};
pub(crate) use packed::{BORDERLINE_FLAG, FEATURE_BITS, FLAG_BITS, MAX_FEATURES};
pub use packed::{ContactGeometry, ContactKey, CrossingGeometry};
pub use pairs::Pairs;
pub use pending::Pending;
pub use probing::{Cast, Hit, HitIter, HitQuery, Hits, Probe};
pub(crate) use sampling::Active;
pub use sampling::{Estimate, Sampler};
pub use stats::{Stage, Stats};
pub use sweep::{Impact, ImpactStatus, SafeStep, SpeculativeQuery, SweepQuery};
