//! Finds which of a contact's vertices hold its closest points, in `f64` and eight contacts at a time.

use fearless_simd::{Level, f64x8, prelude::*};

use super::images;
use crate::cpu::simd::dispatch;
use crate::geometry::distance::barycentric::pair_weights;
use crate::geometry::distance::features::{LocalFrame, Pair};
use crate::geometry::real::Vector;
use crate::job::Input;
use crate::types::{ContactKey, ContactKind};

const LANES: usize = 8;
/// A weight below this is rounding: the closest point is on the rest of the feature.
const NO_WEIGHT: f64 = 1e-12;
pub(crate) const NO_VERTEX: u32 = u32::MAX;

/// Laid out as by [`Tables::corners`](crate::job::Tables::corners), with [`NO_VERTEX`] for those that carry no weight.
pub(crate) type ClosestFeatures = [u32; 5];

/// Takes keys of one kind, without an OBB.
pub(crate) fn find_closest_features(
    input: &Input,
    kind: ContactKind,
    keys: &[ContactKey],
    closest: &mut [ClosestFeatures],
) {
    find_closest_features_at(Level::new(), input, kind, keys, closest);
}

pub(crate) fn find_closest_features_at(
    level: Level,
    input: &Input,
    kind: ContactKind,
    keys: &[ContactKey],
    closest: &mut [ClosestFeatures],
) {
    dispatch!(level, simd => {
        for (keys, closest) in keys.chunks(LANES).zip(closest.chunks_mut(LANES)) {
            find_in_lanes(simd, input, kind, keys, closest);
        }
    });
}

#[cfg_attr(optimized, inline(always))]
fn find_in_lanes<V: Simd>(
    simd: V,
    input: &Input,
    kind: ContactKind,
    keys: &[ContactKey],
    closest: &mut [ClosestFeatures],
) {
    let mut columns = [[[0.0; LANES]; 3]; 5];
    for (lane, (key, features)) in keys.iter().zip(&mut *closest).enumerate() {
        if input.periodic.is_some() {
            *features = images::corners_of(input, *key);
            for ([x, y, z], corner) in
                columns.iter_mut().zip(input.pair(&input.vertices, &input.placement(*key)).corners)
            {
                (x[lane], y[lane], z[lane]) = (corner.x, corner.y, corner.z);
            }
            continue;
        }
        *features = input.tables.corners(kind, key.a(), key.b());
        for ([x, y, z], &vertex) in columns.iter_mut().zip(&*features) {
            let [vx, vy, vz, _] = input.vertices[vertex as usize];
            (x[lane], y[lane], z[lane]) = (f64::from(vx), f64::from(vy), f64::from(vz));
        }
    }
    let zero = f64x8::splat(simd, 0.0);
    let mut pair = Pair { corners: [Vector::new(zero, zero, zero); 5], radii: zero };
    for (corner, [x, y, z]) in pair.corners.iter_mut().zip(&columns) {
        *corner =
            Vector::new(f64x8::from_slice(simd, x), f64x8::from_slice(simd, y), f64x8::from_slice(simd, z));
    }
    let [[a0, a1, _], [b0, b1, b2]] =
        pair_weights(kind, LocalFrame::new(&pair, zero).closest(kind).barycentric);
    for (corner, weights) in [a0, a1, b0, b1, b2].into_iter().enumerate() {
        let carry = weights.simd_gt(NO_WEIGHT).to_bitmask();
        for (lane, features) in closest.iter_mut().enumerate() {
            features[corner] =
                std::hint::select_unpredictable(carry >> lane & 1 == 1, features[corner], NO_VERTEX);
        }
    }
}
