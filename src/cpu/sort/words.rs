//! Sorts words within the cache. One counting pass leaves about a word to a digit, and an odd-even transposition sort, which
//! takes no branch, orders the words that share one.

use super::LOCAL_LIMIT;

/// The transposition sort needs a phase for each word of a run, so longer runs go to a comparison sort.
const MAX_RUN: u16 = 48;

#[derive(Default)]
pub(super) struct WordSort {
    /// Where each digit's run ends.
    ends: Vec<u16>,
    words: Vec<u32>,
    /// Those at even places and at odd ones, which the compiler can compare in SIMD lanes.
    even: Vec<u32>,
    odd: Vec<u32>,
}

impl WordSort {
    /// Takes at most [`LOCAL_LIMIT`] words of `bits` bits.
    #[cfg_attr(optimized, inline(always))]
    pub fn sort(&mut self, words: &[u32], bits: u32) -> &[u32] {
        debug_assert!(words.len() <= LOCAL_LIMIT);
        let digit_bits = words.len().max(2).ilog2().min(bits);
        let shift = bits - digit_bits;
        self.ends.clear();
        self.ends.resize(1 << digit_bits, 0);
        self.words.resize(words.len().next_multiple_of(2), 0);
        self.words[words.len()..].fill(u32::MAX);
        let (ends, dealt) = (&mut self.ends[..], &mut self.words[..]);
        for word in words {
            ends[(word >> shift) as usize] += 1;
        }
        let mut longest = ends.iter().copied().fold(0, u16::max);
        ends.iter_mut().fold(0, |total, place| total + std::mem::replace(place, total));
        for &word in words {
            let place = &mut ends[(word >> shift) as usize];
            dealt[usize::from(*place)] = word;
            *place += 1;
        }
        if longest > MAX_RUN {
            longest = sort_long_runs(dealt, ends);
        }

        let pairs = dealt.as_chunks_mut::<2>().0;
        self.even.resize(pairs.len(), 0);
        self.odd.resize(pairs.len(), 0);
        let (even, odd) = (&mut self.even[..], &mut self.odd[..]);
        for ((even, odd), &[first, second]) in even.iter_mut().zip(&mut *odd).zip(&*pairs) {
            (*even, *odd) = (first.min(second), first.max(second));
        }
        for phase in 1..longest {
            let (lower, upper) =
                if phase % 2 == 0 { (&mut *even, &mut *odd) } else { (&mut *odd, &mut even[1..]) };
            for (lower, upper) in lower.iter_mut().zip(upper) {
                (*lower, *upper) = ((*lower).min(*upper), (*lower).max(*upper));
            }
        }
        for ((&even, &odd), pair) in even.iter().zip(&*odd).zip(pairs) {
            *pair = [even, odd];
        }
        &self.words[..words.len()]
    }
}

/// Returns the length of the longest run that is left.
fn sort_long_runs(words: &mut [u32], ends: &[u16]) -> u16 {
    let (mut start, mut longest) = (0, 0);
    for &end in ends {
        if end - start > MAX_RUN {
            words[start.into()..end.into()].sort_unstable();
        } else {
            longest = longest.max(end - start);
        }
        start = end;
    }
    longest
}
