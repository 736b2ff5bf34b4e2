//! What a sampled frame knows of the contacts that it missed.

/// The true number of contacts, as far as a sampled frame can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    pub(crate) contacts: u64,
    pub(crate) low: u64,
    pub(crate) high: u64,
    pub(crate) is_exact: bool,
    pub(crate) max_wait: Option<u64>,
}

/// The normal quantile of a two-sided 95% interval.
const SPREAD: f64 = 1.96;

/// An unbiased estimate of the contacts that a frame missed: a sum of hits, each over its probability.
#[derive(Clone, Copy, Default)]
pub(crate) struct Missed {
    pub total: f64,
    pub variance: f64,
    /// The most that one hit could have counted for.
    pub heaviest: f64,
}

impl Missed {
    fn low(&self) -> f64 {
        if self.total > 0.0 { gamma_quantile(self.total, self.variance, -SPREAD) } else { 0.0 }
    }

    /// As if one more hit had come, of the heaviest kind. This keeps the interval wide when hits are few.
    fn high(&self) -> f64 {
        gamma_quantile(self.total + self.heaviest, self.variance + self.heaviest * self.heaviest, SPREAD)
    }
}

/// A quantile of the gamma distribution by Wilson and Hilferty's approximation, at a normal quantile.
fn gamma_quantile(mean: f64, variance: f64, normal: f64) -> f64 {
    // The approximation turns back beyond this.
    let ninth = (variance / (9.0 * mean * mean)).min(1.0);
    let root = (1.0 - ninth + normal * ninth.sqrt()).max(0.0);
    mean * root * root * root
}

impl Estimate {
    pub(crate) fn exact(contacts: usize) -> Self {
        let contacts = contacts as u64;
        Self { contacts, low: contacts, high: contacts, is_exact: true, max_wait: Some(1) }
    }

    /// Of a scene with at most `all_pairs` contacts. `missed` is `None` if nothing is known of them.
    pub(crate) fn new(found: usize, missed: Option<Missed>, all_pairs: u64) -> Self {
        let in_all = |missed: f64| (found as u64).saturating_add(missed as u64);
        let high = in_all(missed.map_or(f64::INFINITY, |missed| missed.high().ceil())).min(all_pairs);
        let missed = missed.unwrap_or_default();
        // In a pile it may exceed all pairs. Cutting it to those would bias it.
        let contacts = in_all(missed.total.round());
        let (low, high) = (in_all(missed.low()).min(all_pairs), high.max(contacts).max(found as u64 + 1));
        Self { contacts, low, high, is_exact: false, max_wait: None }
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

    /// A contact that begins after this frame, and lasts so many frames, is found in at least one of them.
    ///
    /// That holds while the budget and the exact query's pair tests stay about the same, and the scene is
    /// neither edited nor thoroughly mixed. It is `None` until every block has been searched once, and wherever else
    /// the sampler can promise no such number.
    pub fn found_within_frames(&self) -> Option<u64> {
        self.max_wait
    }
}
