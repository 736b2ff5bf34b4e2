//! Chooses an instruction set at run time, and reads masks.

/// As `fearless_simd::dispatch`, but with SSE4.2 taken as SSE2. Few processors have it without AVX2, and
/// each copy of the geometry is slow to compile.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    (@with $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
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
pub(super) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(super) use fearless_simd::dispatch;

/// The lanes of a mask, from the lowest.
#[inline(always)]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
