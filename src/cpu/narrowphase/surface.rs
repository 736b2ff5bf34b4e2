//! Surface contacts. Sixteen at a time, `f32` proves where their closest points lie, which decides most of them.
//! The rules of `job::surface` decide the rest.

use fearless_simd::{Level, f32x16, prelude::*};

use super::{corners_of, gather, keep_lanes};
use crate::cpu::simd::{LANES, dispatch, set_bits};
use crate::geometry::distance::features::{LocalFrame, Pair};
use crate::geometry::real::{Vector, widen};
use crate::job::{Input, Job};
use crate::types::{ContactKey, ContactKind, FeatureKind};

/// Exceeds the rounding in a product of two or four vectors of a [`LocalFrame`], as a share of that power of its longest.
const PRODUCT_ERROR: f32 = 512.0 * f32::EPSILON;
/// Below this, such a product may have been flushed.
const FLUSHED: f32 = 1e-30;

/// A bit for each lane.
#[derive(Default)]
struct Proven {
    kept: u32,
    dropped: u32,
}

/// Moves the surface contacts among these contacts of one kind to the front, and returns how many they are.
#[inline(never)]
pub(super) fn keep(level: Level, job: &Job, slope: f32, kind: ContactKind, keys: &mut [ContactKey]) -> usize {
    let (exact, mut kept) = (job.exact(), 0);
    for first in (0..keys.len()).step_by(LANES) {
        let lanes = first..keys.len().min(first + LANES);
        let row = &keys[lanes.clone()];
        let proven = match kind {
            _ if job.input.periodic.is_some() => Proven::default(),
            ContactKind::VertexFace => dispatch!(level, simd => prove_vertices(simd, job, slope, row)),
            ContactKind::EdgeEdge => dispatch!(level, simd => prove_edges(simd, job, row)),
            _ => Proven::default(),
        };
        let bits = set_bits(all_of(row) & !proven.kept & !proven.dropped).fold(proven.kept, |bits, lane| {
            bits | u32::from(exact.is_on_surface(&job.input.placement(row[lane]))) << lane
        });
        kept = keep_lanes(keys, kept, lanes, bits);
    }
    kept
}

fn all_of(row: &[ContactKey]) -> u32 {
    (1 << row.len()) - 1
}

#[inline(always)]
fn error_bounds<V: Simd>([a, b, c]: [Vector<f32x16<V>>; 3]) -> [f32x16<V>; 2] {
    let longest = a.squared().max(b.squared()).max(c.squared());
    [longest * PRODUCT_ERROR + FLUSHED, longest * longest * PRODUCT_ERROR + FLUSHED]
}

#[inline(always)]
fn frame<V: Simd>(pair: &Pair<f32x16<V>>) -> LocalFrame<f32x16<V>> {
    LocalFrame::new(pair, pair.radii * 0.0)
}

/// Two edges of meshes are dropped unless they are closest inside both.
#[inline(always)]
fn prove_edges<V: Simd>(simd: V, job: &Job, row: &[ContactKey]) -> Proven {
    let (input, kind) = (&job.input, ContactKind::EdgeEdge);
    let LocalFrame { a1, b: [b0, b1, _], .. } =
        frame(&gather(simd, &input.vertices, kind, &corners_of(input, kind, row)));
    let ([_, error], along) = (error_bounds([a1, b0, b1]), b1 - b0);
    let normal = a1.cross(along);
    let (s, t) = (b0.cross(along).dot(normal), b0.cross(a1).dot(normal));
    let is_outside = s.min(t).min(normal.squared() - s.max(t)).simd_lt(-error);
    let segments = row.iter().enumerate().fold(0, |bits, (lane, key)| {
        bits | u32::from(input.tables.is_segment(key.a()) | input.tables.is_segment(key.b())) << lane
    });
    Proven { kept: 0, dropped: is_outside.to_bitmask() as u32 & !segments }
}

/// A vertex is kept well inside a triangle. At a corner or on a side, it is dropped if a triangle that also holds its closest point
/// is lower, or leans towards it.
#[inline(always)]
fn prove_vertices<V: Simd>(simd: V, job: &Job, slope: f32, row: &[ContactKey]) -> Proven {
    let (input, kind) = (&job.input, ContactKind::VertexFace);
    let (tables, vertices) = (&*input.tables, corners_of(input, kind, row));
    let pair = gather(simd, &input.vertices, kind, &vertices);
    let LocalFrame { b: corners, .. } = frame(&pair);
    let [near, far] = error_bounds(corners);
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    let crease = normal.dot(corners[0]).abs() * slope;
    let (mut inside, mut on_side, mut behind, mut beyond) = (all_of(row), [0; 3], [0; 3], [0; 3]);
    for side in 0..3 {
        let (start, end) = (corners[side], corners[(side + 1) % 3]);
        let along = end - start;
        let (area, from_start, to_end) = (normal.dot(start.cross(along)), -start.dot(along), end.dot(along));
        inside &= area.simd_gt(crease * along.squared().sqrt() + far).to_bitmask() as u32;
        on_side[side] = (area.simd_lt(-far) & from_start.min(to_end).simd_gt(near)).to_bitmask() as u32;
        behind[side] = from_start.simd_lt(-near).to_bitmask() as u32;
        beyond[side] = to_end.simd_lt(-near).to_bitmask() as u32;
    }

    let mut dropped = 0;
    let meets = |lane: usize, face: u32| {
        tables.layers_meet([vertices[lane][0]; 2], tables.vertices(FeatureKind::Face, face))
    };
    for corner in 0..3 {
        for lane in set_bits(behind[corner] & beyond[(corner + 2) % 3] & all_of(row)) {
            let lowest = tables.incident(FeatureKind::Face, vertices[lane][2 + corner])[0];
            dropped |= u32::from(lowest < row[lane].b() && meets(lane, lowest)) << lane;
        }
    }
    for (side, lanes) in on_side.into_iter().enumerate() {
        for lane in set_bits(lanes & all_of(row)) {
            let ends = [vertices[lane][2 + side], vertices[lane][2 + (side + 1) % 3]];
            dropped |= u32::from(is_outdone_across(input, row[lane], ends)) << lane;
        }
    }
    Proven { kept: inside, dropped }
}

/// For a vertex whose closest point is on the side between two `ends`. False if that is not certain.
#[inline(always)]
fn is_outdone_across(input: &Input, key: ContactKey, ends: [u32; 2]) -> bool {
    let place = |vertex| widen(input.position(vertex)) - widen(input.position(key.a()));
    let leans = |apex: u32| {
        let ([start, end], apex) = (ends.map(place), place(apex));
        let longest = start.length_squared().max(end.length_squared()).max(apex.length_squared());
        let pull = start.cross(end - start).dot((end - start).cross(apex - start));
        pull > f64::from(PRODUCT_ERROR) * longest * longest
    };
    input.tables.holding(FeatureKind::Face, ends, [key.a(); 2]).any(|(other, [a, b, c])| {
        other != key.b() && (other < key.b() || leans(a ^ b ^ c ^ ends[0] ^ ends[1]))
    })
}
