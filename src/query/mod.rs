//! Each query's options and results.

mod contacts;
mod job;
mod options;
mod packed;
mod pairs;
mod pending;
mod stats;

pub use contacts::{Contact, ContactIter, Contacts, Feature};
pub(crate) use job::{Elements, Found, Job, Output, Shape};
pub use options::{ContactQuery, PairQuery};
pub(crate) use packed::{BORDERLINE_FLAG, FLAG_BITS, MAX_FEATURES};
pub use packed::{ContactGeometry, ContactKey, ContactKind};
pub use pairs::Pairs;
pub use pending::Pending;
pub use stats::{Stage, Stats};
