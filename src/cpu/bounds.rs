//! Fits the grid to a sample of the scene, leaving outliers aside.

use super::Shape;
use super::keys::{RUN, exponent, fixed_point, morton_keys, ordered};
use crate::structure::{AXIS_BITS, DIGIT_BITS, Grid, OUTLIER_OCTAVES, sample_count, unsampled_bits};

/// The octave of a span of zero: below that of any two distinct floats.
const NO_SPAN: i32 = -64;

pub(super) fn fit_grid<const W: usize, S: Shape<W>>(elements: &[[f32; W]]) -> Grid {
    let samples: Vec<_> = (0..sample_count(elements.len()))
        .map(|sample| elements[hash(sample) as usize % elements.len()])
        .collect();
    let sorted: [Vec<i32>; 3] = std::array::from_fn(|axis| {
        let mut values: Vec<_> = samples
            .iter()
            .enumerate()
            .map(|(sample, element)| ordered(S::corners(element)[sample % 2][axis]))
            .collect();
        values.sort_unstable();
        values
    });

    let trimmed = |trim: usize| {
        let lo = sorted.each_ref().map(|values| values[trim]);
        let hi = sorted.each_ref().map(|values| values[values.len() - 1 - trim]);
        let octave = (0..3).map(|axis| span_octave(lo[axis], hi[axis])).fold(NO_SPAN, i32::max);
        (lo, hi, octave)
    };
    let (.., core) = trimmed(samples.len() / 8);
    let mut trim = 1;
    while core != NO_SPAN && trimmed(trim).2 > core + OUTLIER_OCTAVES {
        trim *= 2;
    }
    let (lo, hi, octave) = trimmed(trim);
    let mut grid = Grid { lo, hi, cell: octave - AXIS_BITS as i32, key_bits: u64::BITS };

    // Bits that tell all samples apart leave about one element to a cell in the whole scene.
    let mut keys: Vec<_> = samples.chunks(RUN).flat_map(|run| morton_keys::<W, S>(&grid, run)).collect();
    keys.sort_unstable();
    let differences = keys.windows(2).map(|pair| pair[0] ^ pair[1]).filter(|&bits| bits != 0);
    let shared = differences.map(u64::leading_zeros).max().unwrap_or(0);
    grid.key_bits = (shared + 1 + unsampled_bits(elements.len())).next_multiple_of(DIGIT_BITS).min(u64::BITS);
    grid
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
    let mut bits = counter.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}
