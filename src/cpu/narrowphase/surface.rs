//! Surface contacts. Sixteen at a time, `f32` proves the plain cases, which are most. The rules of `job::surface` decide the rest.

use std::hint::select_unpredictable;

use fearless_simd::{Level, f32x16, mask32x16, prelude::*};

use super::{corners_of, gather, gather_corner, keep_lanes};
use crate::cpu::simd::{LANES, dispatch, set_bits};
use crate::geometry::distance::features::LocalFrame;
use crate::geometry::real::Vector;
use crate::job::{BY_LAYERS, Input, Job, NO_FEATURE, Tables};
use crate::types::{ContactKey, ContactKind, FeatureKind};

/// Exceeds the rounding in a product of up to four vectors between a frame's points, as a share of that power of its furthest point.
const PRODUCT_ERROR: f32 = 512.0 * f32::EPSILON;

/// A bit for each lane.
#[derive(Default)]
struct Proven {
    kept: u32,
    dropped: u32,
}

/// Moves the surface contacts among these contacts of one kind to the front, and returns how many they are.
#[inline(never)]
pub(super) fn keep(level: Level, job: &Job, slope: f32, kind: ContactKind, keys: &mut [ContactKey]) -> usize {
    let (input, exact, mut kept) = (&job.input, job.exact(), 0);
    let is_plain = input.periodic.is_none() && input.tables.at.has_exclusions & BY_LAYERS == 0;
    for first in (0..keys.len()).step_by(LANES) {
        let lanes = first..keys.len().min(first + LANES);
        let row = &keys[lanes.clone()];
        let proven = match kind {
            ContactKind::VertexFace if is_plain => {
                dispatch!(level, simd => prove_vertices(simd, input, slope, row))
            }
            ContactKind::EdgeEdge if is_plain => {
                dispatch!(level, simd => prove_edges(simd, input, slope, row))
            }
            _ => Proven::default(),
        };
        let verdicts = set_bits(all_of(row) & !proven.kept & !proven.dropped)
            .map(|lane| u32::from(exact.is_on_surface(&input.placement(row[lane]))) << lane);
        let bits = proven.kept | verdicts.sum::<u32>();
        kept = keep_lanes(keys, kept, lanes, bits);
    }
    kept
}

/// Two edges of meshes are dropped if an end is closest, or a triangle at one rises towards the other.
#[cfg_attr(optimized, inline(always))]
fn prove_edges<V: Simd>(simd: V, input: &Input, slope: f32, row: &[ContactKey]) -> Proven {
    let (tables, kind) = (&*input.tables, ContactKind::EdgeEdge);
    let mut vertices = corners_of(input, kind, row);
    let pair = gather(simd, &input.vertices, kind, &vertices);
    let LocalFrame { a1, b: [b0, b1, _], unit } = LocalFrame::new(&pair, f32x16::splat(simd, 0.0));
    let (size, along) = (squared_size([a1, b0, b1]), b1 - b0);
    let normal = a1.cross(along);
    let (s, t) = (b0.cross(along).dot(normal), b0.cross(a1).dot(normal));
    let is_outside = s.min(t).min(normal.squared() - s.max(t)).simd_lt(-size * size * PRODUCT_ERROR);
    let of_meshes = row.iter().enumerate().fold(0, |lanes, (lane, key)| {
        lanes | u32::from(!tables.is_segment(key.a()) & !tables.is_segment(key.b())) << lane
    });

    // Only the lanes that are still open get their apexes. The others' verdicts are not used.
    let mut dropped = bits(is_outside);
    for lane in set_bits(of_meshes & !dropped) {
        let [a0, a1, b0, b1, _] = vertices[lane];
        let [[first, second], [third, fourth]] = [wings(tables, [a0, a1]), wings(tables, [b0, b1])];
        vertices[lane] = [first.apex, second.apex, third.apex, fourth.apex, 0];
    }
    let (height, length) = (b0.dot(normal), normal.squared().sqrt());
    let towards_b = Vector::select(height.simd_lt(0.0), normal.zero() - normal, normal);
    for wing in 0..4 {
        let apex = (gather_corner(simd, &input.vertices, &vertices, wing).0 - pair.corners[0])
            * (f32x16::splat(simd, 1.0) / unit);
        let (spoke, size) = (if wing < 2 { apex } else { b0 - apex }, size.max(apex.squared()));
        let rise = towards_b.dot(spoke) - length * spoke.squared().sqrt() * slope;
        dropped |= bits(rise.min(height.abs()).simd_gt(size * size.sqrt() * PRODUCT_ERROR));
    }
    Proven { kept: 0, dropped: dropped & of_meshes }
}

/// A vertex is kept well inside a triangle. It is dropped at a corner or on a side that a lower triangle has too, or if the
/// triangle across that side leans towards it.
#[cfg_attr(optimized, inline(always))]
fn prove_vertices<V: Simd>(simd: V, input: &Input, slope: f32, row: &[ContactKey]) -> Proven {
    let (tables, kind) = (&*input.tables, ContactKind::VertexFace);
    let mut vertices = corners_of(input, kind, row);
    let pair = gather(simd, &input.vertices, kind, &vertices);
    let LocalFrame { b: corners, unit, .. } = LocalFrame::new(&pair, f32x16::splat(simd, 0.0));
    let (size, normal) = (squared_size(corners), (corners[1] - corners[0]).cross(corners[2] - corners[0]));
    let (error, crease) = (size * PRODUCT_ERROR, normal.dot(corners[0]).abs() * slope);
    let (mut kept, mut dropped, mut on_sides) = (all_of(row), 0, [0; 3]);
    for first in 0..3 {
        let [start, end, third] = [corners[first], corners[(first + 1) % 3], corners[(first + 2) % 3]];
        let along = end - start;
        let (area, from_start) = (normal.dot(start.cross(along)), -start.dot(along));
        kept &= bits(area.simd_gt(crease * along.squared().sqrt() + size * error));
        for lane in set_bits(bits((-from_start).min(start.dot(third - start)).simd_gt(error)) & all_of(row)) {
            let lowest = tables.incident(FeatureKind::Face, vertices[lane][2 + first])[0];
            dropped |= u32::from(lowest < row[lane].b()) << lane;
        }
        let on_side =
            bits(area.simd_lt(-size * error) & from_start.min(end.dot(along)).simd_gt(error)) & all_of(row);
        for lane in set_bits(on_side) {
            let [last, other] =
                wings(tables, [vertices[lane][2 + first], vertices[lane][2 + (first + 1) % 3]]);
            let across = if last.face == row[lane].b() { other } else { last };
            dropped |= u32::from(across.face < row[lane].b()) << lane;
            vertices[lane][0] = across.apex;
        }
        on_sides[first] = on_side;
    }

    let apex = (gather_corner(simd, &input.vertices, &vertices, 0).0 - pair.corners[0])
        * (f32x16::splat(simd, 1.0) / unit);
    let size = size.max(apex.squared());
    for first in 0..3 {
        let (start, along) = (corners[first], corners[(first + 1) % 3] - corners[first]);
        let leans = start.cross(along).dot(along.cross(apex - start)).simd_gt(size * size * PRODUCT_ERROR);
        dropped |= bits(leans) & on_sides[first];
    }
    Proven { kept, dropped }
}

/// A triangle at an edge, and its third vertex.
#[derive(Clone, Copy)]
struct Wing {
    face: u32,
    apex: u32,
}

/// The last two at an edge. One that is missing has an end for its apex, which proves nothing.
#[cfg_attr(optimized, inline(always))]
fn wings(tables: &Tables, [first, second]: [u32; 2]) -> [Wing; 2] {
    let (faces, other_end) = tables.shorter_incidence(FeatureKind::Face, [first, second]);
    // A branch would be mispredicted.
    faces.iter().fold([Wing { face: NO_FEATURE, apex: first }; 2], |found, &face| {
        let [a, b, c] = tables.vertices(FeatureKind::Face, face);
        let is_at_edge = ((a == other_end) | (b == other_end) | (c == other_end)) & (first != second);
        let wing = Wing { face, apex: a ^ b ^ c ^ first ^ second };
        [
            select_unpredictable(is_at_edge, wing, found[0]),
            select_unpredictable(is_at_edge, found[0], found[1]),
        ]
    })
}

/// The furthest point's squared distance. It is at least 1, as in any frame that is not smaller than the smallest.
#[cfg_attr(optimized, inline(always))]
fn squared_size<V: Simd>([a, b, c]: [Vector<f32x16<V>>; 3]) -> f32x16<V> {
    a.squared().max(b.squared()).max(c.squared()).max(1.0)
}

#[cfg_attr(optimized, inline(always))]
fn bits<V: Simd>(mask: mask32x16<V>) -> u32 {
    mask.to_bitmask() as u32
}

fn all_of(row: &[ContactKey]) -> u32 {
    (1 << row.len()) - 1
}
