//! Keeps one of each group of contacts that share their closest features.

use rayon::prelude::*;

use crate::cpu::{ClosestFeatures, NO_VERTEX, find_closest_features};
use crate::job::{Found, Input};
use crate::types::{ContactKey, Result, memory};

/// Contacts whose closest features are held at once.
const RUN: usize = 512;

/// Names the two smallest features that hold a contact's closest points, in either order.
type Signature = [u64; 2];

pub(crate) fn merge(input: &Input, found: &mut Found) -> Result<()> {
    let (keys, mut signed, mut is_kept) = (&found.keys, Vec::<(Signature, usize)>::new(), Vec::new());
    memory::resize_for_overwrite(&mut signed, keys.len())?;
    memory::extend(&mut is_kept, std::iter::repeat_n(false, keys.len()))?;
    let runs = signed.par_chunks_mut(RUN).zip(keys.par_chunks(RUN)).enumerate();
    runs.for_each(|(run, (signed, keys))| sign(input, keys, run * RUN, signed));
    signed.par_sort_unstable_by_key(|&([high, low], _)| u128::from(high) << 64 | u128::from(low));

    let image =
        |&(_, place): &(Signature, usize)| input.split_image(keys[place]).1.map(|image| image.to_array());
    let mut keep_lowest = |group: &[(Signature, usize)]| {
        let lowest = group.iter().map(|&(_, place)| place).min_by_key(|&place| keys[place]);
        is_kept[lowest.expect("a group has a member")] = true;
    };
    for group in signed.chunk_by_mut(|a, b| a.0 == b.0) {
        if input.periodic.is_some() {
            group.sort_unstable_by_key(image);
            group.chunk_by(|a, b| image(a) == image(b)).for_each(&mut keep_lowest);
        } else {
            keep_lowest(group);
        }
    }
    found.retain(|place, _| is_kept[place]);
    Ok(())
}

/// Gives each key's signature and its place, counted from `first`.
fn sign(input: &Input, keys: &[ContactKey], first: usize, signed: &mut [(Signature, usize)]) {
    let (mut rows, mut closest) = (signed.iter_mut().zip(first..), [[0; 5]; RUN]);
    for keys in keys.chunk_by(|a, b| a.kind_bits() == b.kind_bits()) {
        let kind = keys[0].kind();
        if !kind.has_box() {
            find_closest_features(input, kind, keys, &mut closest[..keys.len()]);
        }
        for ((&key, &features), (row, place)) in keys.iter().zip(&closest).zip(&mut rows) {
            // No two share an OBB's feature, and no other signature starts with padding.
            *row =
                (if kind.has_box() { [u64::MAX, bytemuck::cast(key)] } else { signature(features) }, place);
        }
    }
}

fn signature([a0, a1, b0, b1, b2]: ClosestFeatures) -> Signature {
    let (a, b) = (in_order([a0, a1, NO_VERTEX]), in_order([b0, b1, b2]));
    // The one with fewer vertices comes first. Together they have at most four.
    let rank = |[lowest, second, third]: [u32; 3]| {
        (u64::from(second != NO_VERTEX) + u64::from(third != NO_VERTEX)) << 32 | u64::from(lowest)
    };
    let ([a0, a1, _], [b0, b1, b2]) = std::hint::select_unpredictable(rank(b) < rank(a), (b, a), (a, b));
    // The top bit, which no vertex has, tells a face's third vertex from an edge's second.
    let spare = if b2 == NO_VERTEX { a1 } else { b2 | 1 << 31 };
    bytemuck::cast([b0, a0, b1, spare])
}

/// Sorted, and each once.
fn in_order(mut vertices: [u32; 3]) -> [u32; 3] {
    for (corner, earlier) in [(2, 1), (2, 0), (1, 0)] {
        if vertices[corner] == vertices[earlier] {
            vertices[corner] = NO_VERTEX;
        }
    }
    for (low, high) in [(0, 1), (1, 2), (0, 1)] {
        (vertices[low], vertices[high]) =
            (vertices[low].min(vertices[high]), vertices[low].max(vertices[high]));
    }
    vertices
}
