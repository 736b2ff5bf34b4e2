//! Computes the geometry of each contact.

use fearless_simd::{Level, f32x16, prelude::*};
use glam::{DVec3, Vec4};
use rayon::prelude::*;

use super::{corners_of, gather_path, gather_start};
use crate::cpu::BLOCK;
use crate::cpu::simd::{LANES, dispatch, rows_of, transpose};
use crate::geometry::ccd::advancement::PairMotion;
use crate::geometry::distance::features::{self, Pair};
use crate::geometry::distance::sphere::{self, Sphere};
use crate::geometry::static_kind::{Kind, with_static_kind};
use crate::job::Job;
use crate::types::{ContactGeometry, ContactKey, ContactKind, Impact, Result, memory};

/// Pairs that are fetched together.
const FETCH: usize = 16 * LANES;

pub(crate) fn compute(
    level: Level,
    job: &Job,
    keys: &[ContactKey],
    impacts: &[Impact],
    geometry: &mut Vec<ContactGeometry>,
) -> Result<()> {
    memory::resize_for_overwrite(geometry, keys.len())?;
    geometry.par_chunks_mut(BLOCK).zip(keys.par_chunks(BLOCK)).enumerate().for_each(|(block, (mut geometry, keys))| {
        let mut first = block * BLOCK;
        for keys in keys.chunk_by(|a, b| a.kind_bits() == b.kind_bits()) {
            let geometry = geometry.split_off_mut(..keys.len()).expect("one for each key");
            match keys[0].kind() {
                ContactKind::VertexVertex if !job.describes_impacts() => describe_spheres(level, job, keys, geometry),
                ContactKind::VertexBox | ContactKind::BoxBox => {
                    geometry.iter_mut().zip(keys).for_each(|(geometry, &key)| *geometry = job.exact().obb_geometry(key));
                }
                kind @ (ContactKind::VertexVertex | ContactKind::VertexEdge | ContactKind::VertexFace | ContactKind::EdgeEdge | ContactKind::EdgeFace) => {
                    let impacts = impacts.get(first..).filter(|_| job.describes_impacts());
                    with_static_kind!(
                        kind => dispatch!(level, simd => describe_features(simd, job, kind, keys, impacts, geometry));
                        VertexVertex as VertexVertex, VertexEdge as VertexEdge, VertexFace as VertexFace, EdgeEdge as EdgeEdge, EdgeFace as EdgeFace;
                        never VertexBox | BoxBox
                    );
                }
            }
            first += keys.len();
        }
    });
    Ok(())
}

fn describe_spheres(level: Level, job: &Job, keys: &[ContactKey], geometry: &mut [ContactGeometry]) {
    let mut offsets = [[0.0; 4]; FETCH];
    for (keys, geometry) in keys.chunks(FETCH).zip(geometry.chunks_mut(FETCH)) {
        fetch_offsets(job, keys, &mut offsets);
        dispatch!(level, simd => {
            let gap_limits = f32x16::splat(simd, job.gap_limit(None));
            for (rows, geometry) in offsets.as_chunks().0.iter().zip(geometry.chunks_mut(LANES)) {
                let (offset, radii) = transpose(simd, rows);
                let [x, y, z, gap] = sphere::contact(offset, radii, gap_limits);
                for (geometry, [x, y, z, gap]) in geometry.iter_mut().zip(rows_of([x, y, z, gap])) {
                    *geometry = ContactGeometry { normal: [x, y, z], gap, barycentric: [0.0; 2] };
                }
            }
        });
    }
}

/// Each pair's offset, with the sum of its radii. A loop that does nothing but fetch keeps many cache misses in flight.
fn fetch_offsets(job: &Job, keys: &[ContactKey], offsets: &mut [Sphere]) {
    let (input, vertices) = (&job.input, &job.input.vertices[..]);
    let packs_images = input.periodic.as_ref().is_some_and(|periodic| periodic.packs_images);
    for (offset, key) in offsets.iter_mut().zip(keys).take_while(|_| !packs_images) {
        let [a, b] = [key.a(), key.b()].map(|particle| Vec4::from(vertices[particle as usize]));
        *offset = (b + a * Vec4::new(-1.0, -1.0, -1.0, 1.0)).into();
    }
    for (offset, &key) in offsets.iter_mut().zip(keys).take_while(|_| input.periodic.is_some()) {
        // Unless keys name their image only one is in reach, and for most pairs it is where the caller put it.
        let is_direct = Vec4::from(*offset).truncate().length_squared() < (offset[3] + job.margin).powi(2);
        if packs_images || !is_direct {
            let Pair { corners: [_, _, b, ..], radii } = input.pair(vertices, &input.placement(key));
            *offset = DVec3::from(b).as_vec3().extend(radii as f32).into();
        }
    }
}

#[cfg_attr(optimized, inline(always))]
fn describe_features<V: Simd>(
    simd: V,
    job: &Job,
    static_kind: impl Kind,
    keys: &[ContactKey],
    impacts: Option<&[Impact]>,
    geometry: &mut [ContactGeometry],
) {
    let (kind, mut impacts) = (static_kind.get(), impacts.unwrap_or_default().chunks(LANES));
    let mut corners = [[[0; 5]; LANES]; FETCH / LANES];
    for (row, (own, geometry)) in keys.chunks(LANES).zip(geometry.chunks_mut(LANES)).enumerate() {
        // A loop that does nothing but fetch keeps many cache misses in flight.
        if row % corners.len() == 0 {
            for (corners, keys) in corners.iter_mut().zip(keys[row * LANES..].chunks(LANES)) {
                *corners = corners_of(&job.input, kind, keys);
            }
        }
        let (corners, mut gap_limits) =
            (&corners[row % corners.len()], f32x16::splat(simd, job.gap_limit(None)));
        let pair = if let Some(impacts) = impacts.next() {
            let mut times = f32x16::splat(simd, 0.0);
            for (lane, impact) in impacts.iter().enumerate() {
                (times[lane], gap_limits[lane]) = (impact.described_at(), job.gap_limit(Some(impact)));
            }
            let [start, end] = gather_path(simd, &job.input, kind, own, corners);
            PairMotion::new(&start, &end, f32x16::splat(simd, job.margin)).pair_at(times)
        } else {
            gather_start(simd, &job.input, kind, own, corners)
        };
        let [x, y, z, gap, s, t] = features::describe(static_kind, &pair, gap_limits);
        for ((geometry, [x, y, z, gap]), (&s, &t)) in
            geometry.iter_mut().zip(rows_of([x, y, z, gap])).zip(s.as_slice().iter().zip(t.as_slice()))
        {
            *geometry = ContactGeometry { normal: [x, y, z], gap, barycentric: [s, t] };
        }
    }
}
