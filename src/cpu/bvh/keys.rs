//! 60-bit Morton codes, computed from the bits of the positions with integers alone, so that all devices agree.

use bytemuck::Zeroable;
use fearless_simd::Level;
use rayon::prelude::*;

use super::primitives::Primitives;
use super::shapes::BoundingVolume;
use crate::cpu::BLOCK;
use crate::cpu::simd::dispatch;
use crate::job::bvh::{AXIS_BITS, Grid};

/// Divides every sample count.
pub(crate) const RUN: usize = 64;

/// A primitive's key and its id.
#[repr(C, packed(4))]
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Keyed {
    pub key: u64,
    pub id: u32,
}

/// Where a stretch of an axis starts, the size of its cells, and what makes their numbers follow on.
#[derive(Clone, Copy)]
pub(crate) struct Breakpoint {
    pub at: i32,
    pub cell: i32,
    pub offset: u32,
}

pub(crate) fn compute<const W: usize, S: BoundingVolume<W>>(
    level: Level,
    grid: &Grid,
    breakpoints: &[Vec<Breakpoint>; 3],
    primitives: Primitives<'_>,
    keyed: &mut [Keyed],
) {
    keyed.par_chunks_mut(BLOCK).enumerate().for_each(|(block, keyed)| {
        dispatch!(level, _ => compute_block::<W, S>(*grid, breakpoints, primitives, (block * BLOCK) as u32, keyed));
    });
}

#[cfg_attr(optimized, inline(always))]
fn compute_block<const W: usize, S: BoundingVolume<W>>(
    grid: Grid,
    breakpoints: &[Vec<Breakpoint>; 3],
    primitives: Primitives<'_>,
    first: u32,
    keyed: &mut [Keyed],
) {
    let mut ids = [0; RUN];
    for (keyed, first) in keyed.chunks_mut(RUN).zip((first..).step_by(RUN)) {
        for (id, index) in ids.iter_mut().zip(first..first + keyed.len() as u32) {
            *id = primitives.id(index);
        }
        let keys = morton_keys::<W, S>(&grid, breakpoints, &primitives, &ids);
        for ((keyed, key), id) in keyed.iter_mut().zip(keys).zip(ids) {
            *keyed = Keyed { key, id };
        }
    }
}

/// Each primitive's world and then the Morton code of its centre's cell, in the leading `grid.key_bits` bits.
/// It takes one axis at a time, so that the compiler vectorises over primitives.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn morton_keys<const W: usize, S: BoundingVolume<W>>(
    grid: &Grid,
    breakpoints: &[Vec<Breakpoint>; 3],
    primitives: &Primitives<'_>,
    ids: &[u32; RUN],
) -> [u64; RUN] {
    const HALF: u32 = AXIS_BITS / 2;
    let (mut coarse, mut fine) = ([0; RUN], [0; RUN]);
    let (mut lo, mut hi) = ([[0.0; RUN]; 3], [[0.0; RUN]; 3]);
    for (i, &id) in ids.iter().enumerate() {
        [[lo[0][i], lo[1][i], lo[2][i]], [hi[0][i], hi[1][i], hi[2][i]]] = S::corners(primitives, id);
    }
    for axis in 0..3 {
        let low = cells_on_axis(grid, &breakpoints[axis], axis, &lo[axis]);
        let high =
            if S::CORNERS_COINCIDE { low } else { cells_on_axis(grid, &breakpoints[axis], axis, &hi[axis]) };
        for i in 0..RUN {
            let cell = (low[i] + high[i]) / 2;
            coarse[i] = coarse[i] << 1 | spread(cell >> HALF);
            fine[i] = fine[i] << 1 | spread(cell & ((1 << HALF) - 1));
        }
    }
    let mut keys = [0; RUN];
    if grid.world_bits > 0 {
        for (key, &id) in keys.iter_mut().zip(ids) {
            *key = u64::from(primitives.world(id)) << (u64::BITS - grid.world_bits);
        }
    }
    for (key, (coarse, fine)) in keys.iter_mut().zip(coarse.into_iter().zip(fine)) {
        let code = (u64::from(coarse) << (3 * HALF) | u64::from(fine)) << (u64::BITS - 3 * AXIS_BITS);
        *key = (*key | code >> grid.world_bits) & u64::MAX << (u64::BITS - grid.key_bits);
    }
    keys
}

#[cfg_attr(optimized, inline(always))]
fn cells_on_axis(grid: &Grid, breakpoints: &[Breakpoint], axis: usize, positions: &[f32; RUN]) -> [u32; RUN] {
    const LAST: u32 = (1 << AXIS_BITS) - 1;
    let (lo, hi) = (grid.lo[axis], grid.hi[axis]);
    let mut cells = [0; RUN];
    if breakpoints.is_empty() {
        for (cell, &position) in cells.iter_mut().zip(positions) {
            let clamped = ordered(position).max(lo).min(hi);
            *cell = fixed_point(clamped, grid.cell).wrapping_sub(fixed_point(lo, grid.cell)).min(LAST);
        }
    } else {
        for (cell, &position) in cells.iter_mut().zip(positions) {
            let clamped = ordered(position).max(lo).min(hi);
            let breakpoint =
                breakpoints[breakpoints.partition_point(|breakpoint| breakpoint.at <= clamped) - 1];
            *cell = fixed_point(clamped, breakpoint.cell).wrapping_add(breakpoint.offset).min(LAST);
        }
    }
    cells
}

/// An integer that compares as the float does. Its magnitude is the float's bits without the sign.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn ordered(value: f32) -> i32 {
    let size = value.abs().to_bits() as i32;
    if value.is_sign_negative() { -size } else { size }
}

/// The exponent field of an [`ordered`] float; subnormals share that of the least normal number.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn exponent(value: i32) -> i32 {
    (value.abs() >> 23).max(1)
}

/// An [`ordered`] float in whole cells, modulo 2^32: differences are right however far from zero.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn fixed_point(value: i32, cell: i32) -> u32 {
    let mantissa = (value.abs() - ((exponent(value) - 1) << 23)) as u32;
    let shift = exponent(value) - cell;
    let size = mantissa.unbounded_shl(shift.max(0) as u32).unbounded_shr((-shift).max(0) as u32);
    if value < 0 { size.wrapping_neg() } else { size }
}

/// Moves each of ten bits to three times its place.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn spread(mut bits: u32) -> u32 {
    bits = (bits | bits << 16) & 0x0300_00ff;
    bits = (bits | bits << 8) & 0x0300_f00f;
    bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}
