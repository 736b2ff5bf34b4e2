//! What a sampled frame knows of the contacts that it missed.

/// The true number of contacts, as far as a sampled frame can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    pub(crate) contacts: u64,
    pub(crate) low: u64,
    pub(crate) high: u64,
    pub(crate) is_exact: bool,
}

impl Estimate {
    pub(crate) fn exact(contacts: usize) -> Self {
        let contacts = contacts as u64;
        Self { contacts, low: contacts, high: contacts, is_exact: true }
    }

    /// Those found, and an unbiased estimate of those missed.
    pub fn contacts(&self) -> u64 {
        self.contacts
    }

    /// The lower end of a 95% interval. It is never below the number found.
    pub fn low(&self) -> u64 {
        self.low
    }

    /// The upper end of that interval. Unless the frame is exact, it is above the number found.
    pub fn high(&self) -> u64 {
        self.high
    }

    /// Whether the exact answer fitted in the budget, so that nothing was missed.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }
}
