//! Fits the Morton grid to a sample of the scene, leaving outliers aside.

use super::keys::{Breakpoint, RUN, exponent, fixed_point, morton_keys, ordered};
use super::primitives::Primitives;
use super::shapes::BoundingVolume;
use crate::job::bvh::{
    AXIS_BITS, DIGIT_BITS, Grid, MAX_CROWDED_SAMPLES, STRETCH_BITS, sample_count, unsampled_bits,
};
use crate::job::hash::mix;

/// An octave is a base-2 exponent. That of a span of zero is below that of any two distinct floats.
const NO_SPAN: i32 = -64;

/// Returns the grid, and its breakpoints along each axis if it has any.
pub(crate) fn fit_grid<const W: usize, S: BoundingVolume<W>>(
    primitives: &Primitives<'_>,
) -> (Grid, [Vec<Breakpoint>; 3]) {
    let (count, world_bits) = (primitives.set.count, primitives.tables.at.world_bits);
    let ids: Vec<_> =
        (0..sample_count(count as usize)).map(|sample| primitives.id(hash(sample) % count)).collect();
    let samples: Vec<_> = ids.iter().map(|&id| S::corners(primitives, id)).collect();
    let sorted: [Vec<i32>; 3] = std::array::from_fn(|axis| {
        let mut values: Vec<_> =
            samples.iter().enumerate().map(|(sample, corners)| ordered(corners[sample % 2][axis])).collect();
        values.sort_unstable();
        values
    });
    let [lo, hi] = [1, samples.len() - 2].map(|rank| sorted.each_ref().map(|values| values[rank]));
    let cell = widest_octave(lo, hi) - AXIS_BITS as i32;
    let grid = Grid { lo, hi, cell, key_bits: u64::BITS, world_bits, ..Grid::default() };

    let keys = ids
        .as_chunks::<RUN>()
        .0
        .iter()
        .flat_map(|run| morton_keys::<W, S>(&grid, &Default::default(), primitives, run));
    let mut keys: Vec<_> = keys.zip(0..).collect();
    keys.sort_unstable();
    let place = |sample: usize| samples[sample][0].map(ordered);
    let crowded: Vec<_> = keys
        .windows(2)
        .filter(|pair| pair[0].0 == pair[1].0)
        .map(|pair| widest_octave(place(pair[0].1), place(pair[1].1)))
        .filter(|&octave| octave != NO_SPAN)
        .collect();
    if crowded.len() > MAX_CROWDED_SAMPLES {
        let cell = crowded.into_iter().fold(i32::MAX, i32::min) - STRETCH_BITS;
        let [lo, hi] = [0, samples.len() - 1].map(|rank| sorted.each_ref().map(|values| values[rank]));
        let grid = Grid { lo, hi, cell, breakpoints: samples.len() as u32, ..grid };
        return (grid, sorted.each_ref().map(|values| breakpoints(values, cell)));
    }

    // Bits that tell all samples apart leave about one primitive to a cell in the whole scene.
    let differences = keys.windows(2).map(|pair| pair[0].0 ^ pair[1].0).filter(|&bits| bits != 0);
    let shared = differences.map(u64::leading_zeros).fold(world_bits, u32::max);
    let key_bits = (shared + 1 + unsampled_bits(count as usize)).next_multiple_of(DIGIT_BITS).min(u64::BITS);
    (Grid { key_bits, ..grid }, Default::default())
}

fn breakpoints(values: &[i32], finest: i32) -> Vec<Breakpoint> {
    let mut start = 0u32;
    let breakpoint = |rank: usize| {
        let (at, next) = (values[rank], values[(rank + 1).min(values.len() - 1)]);
        let cell = finest.max(span_octave(at, next) - STRETCH_BITS);
        let offset = start.wrapping_sub(fixed_point(at, cell));
        start = offset.wrapping_add(fixed_point(next, cell));
        Breakpoint { at, cell, offset }
    };
    (0..values.len()).map(breakpoint).collect()
}

fn widest_octave(a: [i32; 3], b: [i32; 3]) -> i32 {
    a.into_iter().zip(b).map(|(a, b)| span_octave(a.min(b), a.max(b))).fold(NO_SPAN, i32::max)
}

/// The least cell size, on the scale of [`Grid::cell`], that exceeds the span from `lo` to `hi`.
fn span_octave(lo: i32, hi: i32) -> i32 {
    // 24 bits of mantissa and 6 more leave room for the sign.
    let cell = exponent(lo).max(exponent(hi)) - 6;
    match fixed_point(hi, cell).wrapping_sub(fixed_point(lo, cell)) {
        0 => NO_SPAN,
        span => cell + 1 + span.ilog2() as i32,
    }
}

fn hash(counter: u32) -> u32 {
    mix(counter.wrapping_add(1).wrapping_mul(0x9e37_79b9))
}
