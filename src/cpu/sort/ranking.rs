//! Orders a bucket in one counting pass, with about an item to a digit. An item's place is then found by counting the lower
//! ones among its neighbours, which takes no branch.

use fearless_simd::{Level, i64x8, prelude::*};

use super::LOCAL_LIMIT;
use crate::cpu::simd::dispatch;

/// A word has an item's rank above its place, so no two are equal and the order is stable.
const PLACE_BITS: u32 = LOCAL_LIMIT.ilog2();
/// Words that are ranked together.
const LANES: usize = 8;
/// If an item shares its digit with more than this on average, further passes cost less.
const MAX_MEAN_RUN: usize = 64;

#[derive(Default)]
pub(super) struct Ranking {
    ranks: Vec<u64>,
    /// The words in the order of their digits, and where each digit's run starts and the last ends.
    dealt: Vec<i64>,
    starts: Vec<u16>,
    order: Vec<u16>,
}

impl Ranking {
    /// Takes from one to [`LOCAL_LIMIT`] items, and returns the bits in which their ranks differ.
    #[inline]
    pub fn load<T>(&mut self, items: &[T], rank: impl Fn(&T) -> u64) -> u64 {
        self.ranks.resize(items.len(), 0);
        let (first, mut varying) = (rank(&items[0]), 0);
        for (own, item) in self.ranks.iter_mut().zip(items) {
            *own = rank(item);
            varying |= *own ^ first;
        }
        varying
    }

    /// The items' places, in the order of the low `bits` of their ranks. `None` if those are too many, or bunch on few digits.
    pub fn order(&mut self, bits: u32) -> Option<&[u16]> {
        if bits + PLACE_BITS >= i64::BITS - 1 {
            return None;
        }
        let (len, digit_bits) = (self.ranks.len(), self.ranks.len().ilog2().min(bits));
        let (shift, mask) = (bits - digit_bits, (1 << bits) - 1);
        self.starts.clear();
        self.starts.resize((1 << digit_bits) + 1, 0);
        let next = &mut self.starts[1..];
        for rank in &self.ranks {
            next[((rank & mask) >> shift) as usize] += 1;
        }
        if next.iter().map(|&count| u32::from(count).pow(2)).sum::<u32>() as usize > MAX_MEAN_RUN * len {
            return None;
        }
        next.iter_mut().fold(0, |total, place| total + std::mem::replace(place, total));
        self.dealt.resize(len + LANES, 0);
        self.dealt[len..].fill(i64::MAX);
        self.order.resize(len, 0);
        let (dealt, order) = (&mut self.dealt[..], &mut self.order[..]);
        for (rank, place) in self.ranks.iter().zip(0..) {
            let next = &mut next[((rank & mask) >> shift) as usize];
            dealt[usize::from(*next)] = ((rank & mask) << PLACE_BITS | place) as i64;
            *next += 1;
        }
        let starts = &self.starts[..];
        dispatch!(Level::new(), simd => rank_words(simd, dealt, starts, shift + PLACE_BITS, order));
        Some(&self.order)
    }
}

/// A word's digit is what `shift` leaves of it. The words are padded with ones above all others.
#[cfg_attr(optimized, inline(always))]
fn rank_words<V: Simd>(simd: V, words: &[i64], starts: &[u16], shift: u32, order: &mut [u16]) {
    for (own, first) in words[..order.len()].chunks(LANES).zip((0..).step_by(LANES)) {
        let start = usize::from(starts[(own[0] >> shift) as usize]);
        let end = usize::from(starts[(own[own.len() - 1] >> shift) as usize + 1]);
        let (lanes, mut places) =
            (i64x8::from_slice(simd, &words[first..first + LANES]), i64x8::splat(simd, start as i64));
        for others in words[start..][..(end - start).next_multiple_of(4)].as_chunks::<4>().0 {
            for &other in others {
                places -= lanes.simd_gt(other).to_vector();
            }
        }
        for (&word, place) in own.iter().zip(places.to_array()) {
            order[place as usize] = word as u16 % LOCAL_LIMIT as u16;
        }
    }
}
