//! Computes the geometry of each contact.

use fearless_simd::{Level, f32x16, prelude::*};
use glam::{DVec3, Vec4};
use rayon::prelude::*;

use super::{corners_of, gather_path, gather_start};
use crate::cpu::BLOCK;
use crate::cpu::simd::{LANES, dispatch};
use crate::geometry::ccd::advancement::PairMotion;
use crate::geometry::distance::features::{self, Pair};
use crate::geometry::distance::sphere;
use crate::job::{Job, Periodic};
use crate::types::{ContactGeometry, ContactKey, ContactKind, Impact, Result, memory};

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
                ContactKind::VertexVertex if !job.describes_impacts() => describe_spheres(job, keys, geometry),
                ContactKind::VertexBox | ContactKind::BoxBox => {
                    geometry.iter_mut().zip(keys).for_each(|(geometry, &key)| *geometry = job.exact().obb_geometry(key));
                }
                kind @ (ContactKind::VertexVertex | ContactKind::VertexEdge | ContactKind::VertexFace | ContactKind::EdgeEdge | ContactKind::EdgeFace) => dispatch!(level, simd => describe_features(simd, job, kind, keys, impacts.get(first..), geometry)),
            }
            first += keys.len();
        }
    });
    Ok(())
}

fn describe_spheres(job: &Job, keys: &[ContactKey], geometry: &mut [ContactGeometry]) {
    let (input, gap_limit) = (&job.input, job.gap_limit(None));
    let between = |key: ContactKey| {
        let [a, b] = [key.a(), key.b()].map(|particle| Vec4::from(input.vertices[particle as usize]));
        ((b - a).truncate(), a.w + b.w)
    };
    let placed = |key| {
        let Pair { corners: [_, _, b, ..], radii } = input.pair(&input.vertices, &input.placement(key));
        (DVec3::from(b).as_vec3(), radii as f32)
    };
    let pairs = geometry.iter_mut().zip(keys);
    let describe = |(offset, radii)| sphere::contact(offset, radii, gap_limit);
    match input.periodic.as_deref() {
        None => pairs.for_each(|(geometry, &key)| *geometry = describe(between(key))),
        Some(Periodic { packs_images: true, .. }) => {
            pairs.for_each(|(geometry, &key)| *geometry = describe(placed(key)))
        }
        // Only one image is in reach, and for most pairs it is where the caller put it.
        Some(_) => pairs.for_each(|(geometry, &key)| {
            let (offset, radii) = between(key);
            let is_direct = offset.length_squared() < (radii + job.margin).powi(2);
            *geometry = describe(if is_direct { (offset, radii) } else { placed(key) });
        }),
    }
}

#[cfg_attr(optimized, inline(always))]
fn describe_features<V: Simd>(
    simd: V,
    job: &Job,
    kind: ContactKind,
    keys: &[ContactKey],
    impacts: Option<&[Impact]>,
    geometry: &mut [ContactGeometry],
) {
    let mut impacts = impacts.filter(|_| job.describes_impacts()).unwrap_or_default().chunks(LANES);
    for (keys, geometry) in keys.chunks(LANES).zip(geometry.chunks_mut(LANES)) {
        let corners = corners_of(&job.input, kind, keys);

        let mut gap_limits = f32x16::splat(simd, job.gap_limit(None));
        let pair = if let Some(impacts) = impacts.next() {
            let mut times = f32x16::splat(simd, 0.0);
            for (lane, impact) in impacts.iter().enumerate() {
                (times[lane], gap_limits[lane]) = (impact.described_at(), job.gap_limit(Some(impact)));
            }
            let [start, end] = gather_path(simd, &job.input, kind, keys, &corners);
            PairMotion::new(&start, &end, f32x16::splat(simd, job.margin)).pair_at(times)
        } else {
            gather_start(simd, &job.input, kind, keys, &corners)
        };
        let columns = features::describe(kind, &pair, gap_limits);
        for (lane, row) in bytemuck::cast_slice_mut::<_, [f32; 6]>(geometry).iter_mut().enumerate() {
            for (value, column) in row.iter_mut().zip(&columns) {
                *value = column.as_slice()[lane];
            }
        }
    }
}
