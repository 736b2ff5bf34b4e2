//! How a job learns that nobody waits for it any more.

use std::sync::{Arc, Weak};

use crate::types::{Error, Result};

/// The default is never cancelled.
#[derive(Clone, Default)]
pub(crate) struct Cancellation(Option<Weak<()>>);

impl Cancellation {
    /// One that is cancelled when the guard is dropped.
    pub fn guarded() -> (Arc<()>, Self) {
        let guard = Arc::new(());
        let cancellation = Self(Some(Arc::downgrade(&guard)));
        (guard, cancellation)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn is_cancelled(&self) -> bool {
        self.0.as_ref().is_some_and(|guard| guard.strong_count() == 0)
    }

    /// The error only unwinds the job: no caller is left to see it.
    #[cfg_attr(optimized, inline(always))]
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }
}

#[cold]
fn cancelled() -> Error {
    Error::Device { reason: "the query was dropped".into() }
}
