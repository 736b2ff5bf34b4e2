//! Keeps one of each group of contacts that share their closest features.

use rayon::prelude::*;

use crate::geometry::referee;
use crate::job::{Found, Input};
use crate::{ContactKey, ContactKind, Result, memory};

/// A weight below this is rounding: the closest point is on the rest of the feature.
const NO_WEIGHT: f64 = 1e-12;
/// Pads a list of vertices.
const NONE: u32 = u32::MAX;

pub(crate) fn merge(input: &Input, found: &mut Found) -> Result<()> {
    let (mut signed, mut is_kept) = (Vec::new(), Vec::new());
    memory::reserve(&mut signed, found.keys.len())?;
    memory::reserve(&mut is_kept, found.keys.len())?;
    let keys = &found.keys;
    signed.par_extend(keys.par_iter().enumerate().map(|(place, &key)| (signature(input, key), place)));
    signed.par_sort_unstable_by_key(|&(signature, _)| signature);

    is_kept.resize(keys.len(), false);
    for group in signed.chunk_by(|a, b| a.0 == b.0) {
        let lowest = group.iter().map(|&(_, place)| place).min_by_key(|&place| keys[place]);
        is_kept[lowest.expect("a group has a member")] = true;
    }
    found.retain_from(0, |place, key| is_kept[place].then_some(key));
    Ok(())
}

/// Names the two smallest features that hold the closest points, in either order.
fn signature(input: &Input, key: ContactKey) -> [u64; 2] {
    let kind = key.kind();
    if kind.has_box() {
        // No two share a box's feature, and no other signature starts with padding.
        return [u64::MAX, bytemuck::cast(key)];
    }
    let along = match kind {
        ContactKind::VertexVertex => [0.0; 2],
        _ => referee::closest(kind, input.corners(key)).0.along,
    };
    let [a0, a1, b0, b1, b2] = input.tables.corners(kind, key.a(), key.b());
    let [a_weights, b_weights] = kind.weights(along);
    let mut sides = [support([a0, a1, a1], a_weights), support([b0, b1, b2], b_weights)];
    // The one with fewer vertices comes first. Together they have at most four.
    sides.sort_unstable_by_key(|side| (side[2] != NONE, side[1] != NONE, side[0]));
    let [[a0, a1, _], [b0, b1, b2]] = sides;
    // The top bit, which no vertex has, tells a face's third vertex from an edge's second.
    let spare = if b2 == NONE { a1 } else { b2 | 1 << 31 };
    bytemuck::cast([a0, b0, b1, spare])
}

/// The vertices that carry weight, in order and each once.
fn support(vertices: [u32; 3], weights: [f64; 3]) -> [u32; 3] {
    let mut support =
        [0, 1, 2].map(|corner| if weights[corner] > NO_WEIGHT { vertices[corner] } else { NONE });
    for (corner, earlier) in [(2, 1), (2, 0), (1, 0)] {
        if support[corner] == support[earlier] {
            support[corner] = NONE;
        }
    }
    support.sort_unstable();
    support
}
