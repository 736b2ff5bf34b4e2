//! Chooses an instruction set at run time, loads lanes, and reads masks.

use fearless_simd::{f32x16, prelude::*};

use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::Vector;
use crate::job::bvh::MAX_LEAF_SIZE;

/// A leaf has one primitive in each SIMD lane.
pub(crate) const LANES: usize = MAX_LEAF_SIZE;

/// As `fearless_simd::dispatch`, but with SSE4.2 taken as SSE2. Few processors have it without AVX2, and
/// each copy of the geometry is slow to compile.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    (@with $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[cfg_attr(optimized, inline(always))] || $body)
    }};
    ($level:expr, $simd:pat => $body:expr) => {{
        let level: fearless_simd::Level = $level;
        if let Some(token) = level.as_avx512() {
            dispatch!(@with token, $simd => $body)
        } else if let Some(token) = level.as_avx2() {
            dispatch!(@with token, $simd => $body)
        } else {
            let token = level.as_sse2().expect("x86-64 has SSE2");
            dispatch!(@with token, $simd => $body)
        }
    }};
}

#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;

/// The centres and the radii, with one sphere to a lane.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn transpose<V: Simd>(simd: V, rows: &[Sphere; LANES]) -> (Vector<f32x16<V>>, f32x16<V>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2().filter(|_| V::f32s::LEN == 8) {
        let [x, y, z, radius] = super::bvh::shapes::load(simd, &transpose_avx2(avx2, rows));
        return (Vector::new(x, y, z), radius);
    }
    let [first, second, third, fourth]: &[[f32; LANES]; 4] = bytemuck::cast_ref(rows);
    let (low_xz, low_yw) =
        f32x16::load_array_ref(simd, first).deinterleave(f32x16::load_array_ref(simd, second));
    let (high_xz, high_yw) =
        f32x16::load_array_ref(simd, third).deinterleave(f32x16::load_array_ref(simd, fourth));
    let ((x, z), (y, radius)) = (low_xz.deinterleave(high_xz), low_yw.deinterleave(high_yw));
    (Vector::new(x, y, z), radius)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// Half the shuffles of the portable form, and none across the halves of a register, which AVX2 does slowly.
    #[inline(always)]
    fn transpose_avx2(_avx2: Avx2, rows: &[Sphere; LANES]) -> [[f32; LANES]; 4] {
        use std::arch::x86_64::*;

        let mut columns = [[_mm256_setzero_ps(); 2]; 4];
        for (half, rows) in rows.as_chunks::<8>().0.iter().enumerate() {
            let two = |row: usize| _mm256_setr_m128(bytemuck::cast(rows[row]), bytemuck::cast(rows[row + 4]));
            let (a, b, c, d) = (two(0), two(1), two(2), two(3));
            let (low_xy, high_xy) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let (low_zw, high_zw) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            columns[0][half] = _mm256_shuffle_ps::<0x44>(low_xy, high_xy);
            columns[1][half] = _mm256_shuffle_ps::<0xee>(low_xy, high_xy);
            columns[2][half] = _mm256_shuffle_ps::<0x44>(low_zw, high_zw);
            columns[3][half] = _mm256_shuffle_ps::<0xee>(low_zw, high_zw);
        }
        bytemuck::cast(columns)
    }
);

/// The reverse of [`transpose`].
#[cfg_attr(optimized, inline(always))]
pub(crate) fn rows_of<V: Simd>([x, y, z, w]: [f32x16<V>; 4]) -> [[f32; 4]; LANES] {
    let ((low_xz, high_xz), (low_yw, high_yw)) = (x.interleave(z), y.interleave(w));
    let ((first, second), (third, fourth)) = (low_xz.interleave(low_yw), high_xz.interleave(high_yw));
    bytemuck::cast([first.to_array(), second.to_array(), third.to_array(), fourth.to_array()])
}

/// Sixteen values from `first`, padded at the end.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn row<T: Copy + Default>(values: &[T], first: usize) -> [T; LANES] {
    if let Some(&whole) = values[first..].first_chunk() {
        return whole;
    }
    let mut row = [T::default(); LANES];
    row[..values.len() - first].copy_from_slice(&values[first..]);
    row
}

/// The lanes of a mask, from the lowest.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
