//! Tests candidate pairs of vertices, edges and faces, sixteen at a time.

pub(crate) mod closest_features;
pub(crate) mod geometry;
pub(crate) mod images;
pub(crate) mod order;
mod surface;

use std::ops::Range;

use fearless_simd::{Level, f32x16, prelude::*};

use super::broadphase::queue::{LANE_LISTS, QUEUE};
use super::counts::Counts;
use super::simd::{LANES, dispatch, transpose};
use crate::geometry::distance::features::{self, Pair};
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::intersection::adjacent;
use crate::geometry::real::{Vector, Verdict};
use crate::geometry::static_kind::{Kind, with_static_kind};
use crate::job::{Input, Job};
use crate::types::{ContactKey, ContactKind};

/// Candidates whose corners are fetched together, and stay in the nearest cache.
const BATCH: usize = 8 * LANES;

/// Moves the contacts among `keys` to the front, and returns how many they are. The keys are all of
/// one kind, and at most a queue's worth.
pub(crate) fn filter_candidates(
    level: Level,
    job: &Job,
    kind: ContactKind,
    keys: &mut [ContactKey],
) -> (usize, Counts) {
    if kind.has_box() || job.output.bounds_only {
        return filter_singly(job, kind, keys);
    }
    let (folds, work) = if job.output.adjacent { find_folds(job, keys) } else { Default::default() };
    let (kept, counts) = with_static_kind!(
        kind => dispatch!(level, simd => filter_in_lanes(simd, job, kind, keys));
        VertexVertex as VertexVertex, VertexEdge as VertexEdge, VertexFace as VertexFace, EdgeEdge as EdgeEdge, EdgeFace as EdgeFace;
        never VertexBox | BoxBox
    );
    keys[kept..kept + folds.len()].copy_from_slice(&folds);
    if let Some(slope) = job.output.crease_slope().filter(|_| kind.can_slide()) {
        return (surface::keep(level, job, slope, kind, &mut keys[..kept]), counts);
    }
    (kept + folds.len(), counts + work)
}

/// The crossings among the pairs that share a vertex, which the other tests leave out.
fn find_folds(job: &Job, keys: &[ContactKey]) -> (Vec<ContactKey>, Counts) {
    let (mut folds, mut counts) = (Vec::new(), Counts::default());
    for (key, vertices) in keys.iter().filter_map(|&key| Some((key, job.exact().adjacent_vertices(key)?))) {
        counts.pair_tests += 1;
        if !adjacent::is_clear(vertices) {
            counts.borderline_pairs += 1;
            folds.extend(adjacent::overlap(vertices).then_some(key));
        }
    }
    (folds, counts)
}

/// These tests branch too much for lanes, or are too short to gain from them.
fn filter_singly(job: &Job, kind: ContactKind, keys: &mut [ContactKey]) -> (usize, Counts) {
    let admitted = admit(&job.input, kind, keys, &mut [[0; 5]; QUEUE + LANES]);
    let mut kept = 0;
    for place in 0..admitted {
        keys[kept] = keys[place];
        kept += usize::from(job.exact().is_contact(keys[place]));
    }
    (kept, Counts { pair_tests: admitted as u64, ..Counts::default() })
}

/// Moves the keys that the topology lets be tested to the front, with their corners, and returns how many they are.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn admit(
    input: &Input,
    kind: ContactKind,
    keys: &mut [ContactKey],
    corners: &mut [[u32; 5]],
) -> usize {
    if input.periodic.is_some() {
        return images::admit(input, keys, corners);
    }
    let tables = &*input.tables;
    // The fetches have a loop of their own, in which no address depends on an earlier one. Mostly all are admitted.
    let mut admits_all = tables.at.has_exclusions == 0;
    for (key, corners) in keys.iter().zip(&mut *corners) {
        *corners = tables.corners(kind, key.a(), key.b());
        admits_all &= tables.is_pair(kind, key.b(), *corners);
    }
    if admits_all {
        return keys.len();
    }
    let mut admitted = 0;
    for place in 0..keys.len() {
        (keys[admitted], corners[admitted]) = (keys[place], corners[place]);
        admitted += usize::from(tables.admits(kind, keys[admitted].b(), corners[admitted]));
    }
    admitted
}

/// Of at most sixteen keys. Spare lanes repeat the last.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn corners_of(input: &Input, kind: ContactKind, keys: &[ContactKey]) -> [[u32; 5]; LANES] {
    let mut corners = [[0; 5]; LANES];
    for (lane, corners) in corners.iter_mut().enumerate() {
        let key = keys[lane.min(keys.len() - 1)];
        *corners = match input.periodic {
            Some(_) => images::corners_of(input, key),
            None => input.tables.corners(kind, key.a(), key.b()),
        };
    }
    corners
}

#[cfg_attr(optimized, inline(always))]
fn filter_in_lanes<V: Simd>(
    simd: V,
    job: &Job,
    static_kind: impl Kind,
    keys: &mut [ContactKey],
) -> (usize, Counts) {
    let (kind, mut corners) = (static_kind.get(), [[0; 5]; BATCH + LANES]);
    let (mut kept, mut counts) = (0, Counts::default());
    for start in (0..keys.len()).step_by(BATCH) {
        let end = keys.len().min(start + BATCH);
        let admitted = admit(&job.input, kind, &mut keys[start..end], &mut corners);
        counts.pair_tests += admitted as u64;
        for first in (start..start + admitted).step_by(LANES) {
            let lanes = LANES.min(start + admitted - first);
            let rows = corners[first - start..].first_chunk().expect("spare rows");
            let pair = gather_start(simd, &job.input, kind, &keys[first..first + lanes], rows);
            let margin = f32x16::splat(simd, job.margin);
            // Only the search that fills a pair cache gives crossings a margin.
            let verdict = if kind == ContactKind::EdgeFace && job.margin > 0.0 {
                let near = features::may_be_near(&pair, margin);
                Verdict { possible: near, certain: near }
            } else {
                features::classify(static_kind, &pair, margin)
            };
            let mut contacts = verdict.certain.to_bitmask() as u32;
            let borderline = verdict.possible.to_bitmask() as u32 & !contacts & ((1 << lanes) - 1);
            if borderline != 0 {
                contacts |= counts.resolve(job, borderline, |lane| keys[first + lane]);
            }
            kept = keep_lanes(keys, kept, first..first + lanes, contacts);
        }
    }
    (kept, counts)
}

/// Moves those of the keys in `lanes` whose bit is set to follow the first `kept`, and returns how many are then kept.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn keep_lanes(keys: &mut [ContactKey], mut kept: usize, lanes: Range<usize>, bits: u32) -> usize {
    if let Ok(row) = <[ContactKey; LANES]>::try_from(&keys[lanes.clone()]) {
        // All eight of a half are written, and only the wanted ones counted. They end no later than that half does.
        for (half, bits) in row.as_chunks::<8>().0.iter().zip(bits.to_le_bytes()) {
            for (key, lane) in
                keys[kept..kept + 8].iter_mut().zip(LANE_LISTS[usize::from(bits)].to_le_bytes())
            {
                *key = half[usize::from(lane) % 8];
            }
            kept += bits.count_ones() as usize;
        }
        return kept;
    }
    for (lane, place) in lanes.enumerate() {
        keys[kept] = keys[place];
        kept += (bits >> lane & 1) as usize;
    }
    kept
}

/// At most sixteen pairs, one to a lane. `corners` are those of the keys.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn gather_start<V: Simd>(
    simd: V,
    input: &Input,
    kind: ContactKind,
    keys: &[ContactKey],
    corners: &[[u32; 5]; LANES],
) -> Pair<f32x16<V>> {
    match input.periodic {
        Some(_) => images::gather::<V, 1>(simd, input, keys)[0],
        None => gather(simd, &input.vertices, kind, corners),
    }
}

/// The same, at the start and at the end of their motion.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn gather_path<V: Simd>(
    simd: V,
    input: &Input,
    kind: ContactKind,
    keys: &[ContactKey],
    corners: &[[u32; 5]; LANES],
) -> [Pair<f32x16<V>>; 2] {
    match input.periodic {
        Some(_) => images::gather(simd, input, keys),
        None => [gather(simd, &input.vertices, kind, corners), gather(simd, &input.ends, kind, corners)],
    }
}

#[cfg_attr(optimized, inline(always))]
fn gather<V: Simd>(
    simd: V,
    vertices: &[Sphere],
    kind: ContactKind,
    corners: &[[u32; 5]; LANES],
) -> Pair<f32x16<V>> {
    gather_with_radii(simd, vertices, kind, corners).0
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn gather_with_radii<V: Simd>(
    simd: V,
    vertices: &[Sphere],
    kind: ContactKind,
    corners: &[[u32; 5]; LANES],
) -> (Pair<f32x16<V>>, [f32x16<V>; 2]) {
    let [a_count, b_count] = kind.features().map(|feature| feature.vertex_count());
    let (a0, a_radius) = gather_corner(simd, vertices, corners, 0);
    let (b0, b_radius) = gather_corner(simd, vertices, corners, 2);
    let a1 = if a_count > 1 { gather_corner(simd, vertices, corners, 1).0 } else { a0 };
    let b1 = gather_corner(simd, vertices, corners, 3).0;
    let b2 = if b_count > 2 { gather_corner(simd, vertices, corners, 4).0 } else { b1 };
    (Pair { corners: [a0, a1, b0, b1, b2], radii: a_radius + b_radius }, [a_radius, b_radius])
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn gather_corner<V: Simd>(
    simd: V,
    vertices: &[Sphere],
    corners: &[[u32; 5]; LANES],
    corner: usize,
) -> (Vector<f32x16<V>>, f32x16<V>) {
    let mut rows = [[0.0; 4]; LANES];
    for (row, corners) in rows.iter_mut().zip(corners) {
        *row = vertices[corners[corner] as usize];
    }
    transpose(simd, &rows)
}
