//! Chooses the retests and the heat from the last frame's pairs.

use crate::job::Tables;
use crate::job::sampling::pairs::{CERTAIN, PairSample, RECENT, Sampling};
use crate::types::{FeatureKind, Result, memory};

/// Of a search's budget, in tenths: the most that retests may take, and the most if they are not all contacts.
const CONTACT_TENTHS: usize = 8;
const NEAR_TENTHS: usize = 3;

impl Sampling {
    /// Fits the frame to a scene, and takes the retests and the heat from the last frame's pairs.
    pub fn follow(&mut self, pair_samples: &[PairSample], tables: &Tables) -> Result<()> {
        self.has_faces = tables.counts[FeatureKind::Face as usize] > 0;
        let recent_hits = || {
            pair_samples
                .iter()
                .filter(|pair_sample| pair_sample.state & (CERTAIN | RECENT) == CERTAIN | RECENT)
        };
        if self.parts.bias && recent_hits().next().is_some() {
            let words = tables.counts.iter().sum::<u32>().div_ceil(u32::BITS);
            memory::extend(&mut self.heat, (0..words).map(|_| 0))?;
            for &PairSample { key, .. } in recent_hits() {
                for (kind, id) in key.kind().features().into_iter().zip([key.a(), key.b()]) {
                    let bit = tables.first_of(kind) + id;
                    self.heat[bit as usize / 32] |= 1 << (bit % 32);
                }
            }
        }
        if self.parts.active_pairs {
            let count = pair_samples.iter().filter(|pair_sample| pair_sample.state & CERTAIN != 0).count();
            let tenths = |tenths: usize| self.search_budget as usize * tenths / 10;
            self.retests = nearest(pair_samples, count.clamp(tenths(NEAR_TENTHS), tenths(CONTACT_TENTHS)))?;
        }
        Ok(())
    }
}

/// Contacts before others and the deepest first, but in their own order.
fn nearest(pair_samples: &[PairSample], count: usize) -> Result<Vec<PairSample>> {
    if pair_samples.len() <= count {
        return memory::copy(pair_samples);
    }
    let rank = |(place, pair_sample): (usize, &PairSample)| {
        let bits = pair_sample.excess.to_bits();
        let excess = if pair_sample.excess < 0.0 { !bits } else { bits | 1 << 31 };
        u64::from(pair_sample.state & CERTAIN == 0) << 63 | u64::from(excess) << 31 | place as u64
    };
    let (mut ranks, mut kept) = (Vec::new(), Vec::new());
    memory::extend(&mut ranks, pair_samples.iter().enumerate().map(rank))?;
    memory::reserve(&mut kept, count)?;
    let cut = *ranks.select_nth_unstable(count).1;
    kept.extend(
        pair_samples
            .iter()
            .enumerate()
            .filter(|&pair_sample| rank(pair_sample) < cut)
            .map(|(_, &pair_sample)| pair_sample),
    );
    Ok(kept)
}
