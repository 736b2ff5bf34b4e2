//! Working memory that is kept for the next query.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Enough for queries that overlap in pairs. What a burst of them needed beyond that is freed.
const MAX_IDLE: usize = 2;

/// Idle workspaces, the latest used last.
#[derive(Default)]
pub(crate) struct Pool<W>(Arc<Mutex<Vec<W>>>);

impl<W: Default> Pool<W> {
    pub fn take(&self) -> W {
        self.idle().pop().unwrap_or_default()
    }

    pub fn put(&self, workspace: W) {
        let mut idle = self.idle();
        idle.push(workspace);
        let oldest = (idle.len() > MAX_IDLE).then(|| idle.remove(0));
        // Freeing a workspace may wait for a thread, so it is done outside the lock.
        drop(idle);
        drop(oldest);
    }

    fn idle(&self) -> MutexGuard<'_, Vec<W>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<W> Clone for Pool<W> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_burst_of_workspaces_only_the_last_two_are_kept() {
        let pool = Pool::default();
        (1..=40).for_each(|workspace| pool.put(workspace));
        assert_eq!([(); 3].map(|()| pool.take()), [40, 39, 0]);
    }
}
