//! The limit on what compression and instancing make of a file, which keeps the cost of reading linear in its size.

use std::io;

const FREE_BYTES: u64 = 64 << 20;
/// Deflate reaches 1,032 on a run of one byte. Simulation data stays far below this, even on a lattice.
const MAX_RATIO: u64 = 200;

/// The bytes that a file may still expand to.
pub(super) struct Budget(u64);

impl Budget {
    pub fn new(stored: u64) -> Self {
        let mut budget = Self(FREE_BYTES);
        budget.add_stored(stored);
        budget
    }

    pub fn add_stored(&mut self, stored: u64) {
        self.0 = self.0.saturating_add(stored.saturating_mul(MAX_RATIO));
    }

    /// To be called before the memory is taken. `advice` says how to read a genuine file that is beyond the limit.
    pub fn spend(&mut self, bytes: u64, advice: &str) -> io::Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            io::Error::other(format!(
                "the file expands beyond the limit of {} MiB plus {MAX_RATIO} times its size: {advice}",
                FREE_BYTES >> 20
            ))
        })?;
        Ok(())
    }
}
