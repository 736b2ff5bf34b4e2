//! A process-wide counter that orders changes, by which caches know that they are current.

use std::sync::atomic::{AtomicU64, Ordering};

/// When something changed. Later revisions compare higher, and the default is before them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Revision(u64);

impl Revision {
    pub fn next() -> Self {
        static CLOCK: AtomicU64 = AtomicU64::new(1);
        Self(CLOCK.fetch_add(1, Ordering::Relaxed))
    }
}
