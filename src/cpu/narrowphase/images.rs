//! Loads pairs in a periodic scene into lanes. Each is placed in `f64` with its particle at the origin, and then rounded,
//! which is the one rounding that the tests allow for their local frame.

use fearless_simd::{f32x16, prelude::*};

use crate::cpu::bvh::shapes::load;
use crate::cpu::simd::LANES;
use crate::geometry::distance::features::Pair;
use crate::geometry::real::Vector;
use crate::job::Input;
use crate::types::ContactKey;

/// The three corners of `b`, and then the radii.
type Columns = [[f32; LANES]; 10];

/// At most sixteen pairs at their start and, with `N` of 2, at their [end](Input::path). Spare lanes repeat the last.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn gather<V: Simd, const N: usize>(
    simd: V,
    input: &Input,
    keys: &[ContactKey],
) -> [Pair<f32x16<V>>; N] {
    let zero = f32x16::splat(simd, 0.0);
    let origin = Vector::new(zero, zero, zero);
    let mut pairs = [Pair { corners: [origin; 5], radii: zero }; N];
    for (pair, columns) in pairs.iter_mut().zip(&columns::<N>(input, keys)) {
        let [x0, y0, z0, x1, y1, z1, x2, y2, z2, radii] = load(simd, columns);
        let corners =
            [origin, origin, Vector::new(x0, y0, z0), Vector::new(x1, y1, z1), Vector::new(x2, y2, z2)];
        *pair = Pair { corners, radii };
    }
    pairs
}

#[inline(never)]
fn columns<const N: usize>(input: &Input, keys: &[ContactKey]) -> [Columns; N] {
    let mut all = [[[0.0; LANES]; 10]; N];
    for lane in 0..LANES {
        let placement = input.placement(keys[lane.min(keys.len() - 1)]);
        let pairs =
            if N == 2 { input.path(&placement) } else { [input.pair(&input.vertices, &placement); 2] };
        for (columns, Pair { corners: [_, _, b0, b1, b2], radii }) in all.iter_mut().zip(pairs) {
            let values = [b0.x, b0.y, b0.z, b1.x, b1.y, b1.z, b2.x, b2.y, b2.z, radii];
            columns.iter_mut().zip(values).for_each(|(column, value)| column[lane] = value as f32);
        }
    }
    all
}

/// As [`admit`](super::admit).
#[inline(never)]
pub(crate) fn admit(input: &Input, keys: &mut [ContactKey], corners: &mut [[u32; 5]]) -> usize {
    let mut admitted = 0;
    for place in 0..keys.len() {
        (keys[admitted], corners[admitted]) = (keys[place], corners_of(input, keys[place]));
        admitted += usize::from(input.admits_image(keys[admitted]));
    }
    admitted
}

pub(crate) fn corners_of(input: &Input, key: ContactKey) -> [u32; 5] {
    let (key, _) = input.split_image(key);
    input.tables.corners(key.kind(), key.a(), key.b())
}
