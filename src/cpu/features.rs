//! Tests candidate pairs of vertices, edges and faces, sixteen at a time.

use fearless_simd::{Level, f32x16, prelude::*};

use super::narrowphase::{Counts, LANES};
use super::queue::QUEUE;
use super::shapes::load;
use super::simd::dispatch;
use crate::geometry::adjacent;
use crate::geometry::features::{self, Pair};
use crate::geometry::real::Vector;
use crate::geometry::sphere::Sphere;
use crate::job::{Job, Tables};
use crate::{ContactKey, ContactKind};

/// Evaluates an expression with the kind as a constant, so that each arm keeps only its own code. The
/// last kind stands for all that are not named.
macro_rules! with_constant_kind {
    ($kind:ident => $body:expr; $($named:ident),*; $other:ident) => {
        match $kind {
            $(ContactKind::$named => {
                let $kind = ContactKind::$named;
                $body
            })*
            _ => {
                let $kind = ContactKind::$other;
                $body
            }
        }
    };
}
pub(super) use with_constant_kind;

/// Moves the contacts among `keys` to the front, and returns how many they are. The keys are all of
/// one kind, and at most a queue's worth.
pub(super) fn sift(level: Level, job: &Job, kind: ContactKind, keys: &mut [ContactKey]) -> (usize, Counts) {
    if kind.has_box() || job.output.bounds_only {
        return sift_singly(job, kind, keys);
    }
    let (folds, work) = if job.output.adjacent { find_folds(job, keys) } else { Default::default() };
    let (kept, counts) = dispatch!(level, simd => with_constant_kind!(
        kind => sift_lanes(simd, job, kind, keys); VertexVertex, VertexEdge, VertexFace, EdgeEdge; EdgeFace
    ));
    keys[kept..kept + folds.len()].copy_from_slice(&folds);
    (kept + folds.len(), counts + work)
}

/// The crossings among the pairs that share a vertex, which the other tests leave out.
fn find_folds(job: &Job, keys: &[ContactKey]) -> (Vec<ContactKey>, Counts) {
    let (mut folds, mut counts) = (Vec::new(), Counts::default());
    for (key, vertices) in keys.iter().filter_map(|&key| Some((key, job.adjacent_vertices(key)?))) {
        counts.pair_tests += 1;
        if !adjacent::is_clear(vertices) {
            counts.borderline_pairs += 1;
            folds.extend(adjacent::overlap(vertices).then_some(key));
        }
    }
    (folds, counts)
}

/// These tests branch too much for lanes, or are too short to gain from them.
fn sift_singly(job: &Job, kind: ContactKind, keys: &mut [ContactKey]) -> (usize, Counts) {
    let admitted = admit(&job.input.tables, kind, keys, &mut [[0; 5]; QUEUE + LANES]);
    let mut kept = 0;
    for place in 0..admitted {
        keys[kept] = keys[place];
        kept += usize::from(job.referee(keys[place]));
    }
    (kept, Counts { pair_tests: admitted as u64, ..Counts::default() })
}

/// Moves the keys that the topology lets be tested to the front, with their corners, and returns how many they are.
#[inline(always)]
pub(super) fn admit(
    tables: &Tables,
    kind: ContactKind,
    keys: &mut [ContactKey],
    corners: &mut [[u32; 5]],
) -> usize {
    // Every key is written and only some are kept, since a branch would be mispredicted.
    let mut admitted = 0;
    for place in 0..keys.len() {
        let key = keys[place];
        let own = tables.corners(kind, key.a(), key.b());
        (keys[admitted], corners[admitted]) = (key, own);
        admitted += usize::from(tables.admits(kind, key.b(), own));
    }
    admitted
}

/// Of at most sixteen keys. Spare lanes repeat the last.
#[inline(always)]
pub(super) fn corners_of(tables: &Tables, kind: ContactKind, keys: &[ContactKey]) -> [[u32; 5]; LANES] {
    let mut corners = [[0; 5]; LANES];
    for (lane, corners) in corners.iter_mut().enumerate() {
        let key = keys[lane.min(keys.len() - 1)];
        *corners = tables.corners(kind, key.a(), key.b());
    }
    corners
}

#[inline(always)]
fn sift_lanes<V: Simd>(simd: V, job: &Job, kind: ContactKind, keys: &mut [ContactKey]) -> (usize, Counts) {
    let mut corners = [[0; 5]; QUEUE + LANES];
    let admitted = admit(&job.input.tables, kind, keys, &mut corners);
    let mut counts = Counts { pair_tests: admitted as u64, ..Counts::default() };
    let mut kept = 0;
    for first in (0..admitted).step_by(LANES) {
        let pair =
            gather(simd, &job.input.vertices, kind, corners[first..].first_chunk().expect("spare rows"));
        let verdict = features::judge(kind, &pair, f32x16::splat(simd, job.margin));
        let lanes = LANES.min(admitted - first);
        let mut contacts = verdict.certain.to_bitmask() as u32;
        let borderline = verdict.possible.to_bitmask() as u32 & !contacts & ((1 << lanes) - 1);
        if borderline != 0 {
            contacts |= counts.settle(job, borderline, |lane| keys[first + lane]);
        }
        for lane in 0..lanes {
            keys[kept] = keys[first + lane];
            kept += (contacts >> lane & 1) as usize;
        }
    }
    (kept, counts)
}

/// Sixteen pairs' vertices, one pair to a lane.
#[inline(always)]
pub(super) fn gather<V: Simd>(
    simd: V,
    vertices: &[Sphere],
    kind: ContactKind,
    corners: &[[u32; 5]; LANES],
) -> Pair<f32x16<V>> {
    gather_with_radii(simd, vertices, kind, corners).0
}

#[inline(always)]
pub(super) fn gather_with_radii<V: Simd>(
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

#[inline(always)]
fn gather_corner<V: Simd>(
    simd: V,
    vertices: &[Sphere],
    corners: &[[u32; 5]; LANES],
    corner: usize,
) -> (Vector<f32x16<V>>, f32x16<V>) {
    let mut rows = [[0.0; 4]; LANES];
    for (row, corners) in rows.iter_mut().zip(corners) {
        *row = vertices[corners[corner] as usize];
    }
    let [first, second, third, fourth] = load(simd, bytemuck::cast_ref(&rows));
    let ((low_xz, low_yw), (high_xz, high_yw)) = (first.deinterleave(second), third.deinterleave(fourth));
    let ((x, z), (y, radius)) = (low_xz.deinterleave(high_xz), low_yw.deinterleave(high_yw));
    (Vector::new(x, y, z), radius)
}
