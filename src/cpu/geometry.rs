//! Computes the geometry of each contact.

use fearless_simd::{Level, f32x16, prelude::*};
use rayon::prelude::*;

use super::BLOCK;
use super::features::{corners_of, gather};
use super::narrowphase::LANES;
use super::simd::dispatch;
use crate::geometry::sweep::Path;
use crate::geometry::{features, sphere};
use crate::job::{Input, Job};
use crate::{ContactGeometry, ContactKey, ContactKind, Impact, Result, memory};

pub(super) fn compute(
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
                kind if kind.has_box() => {
                    geometry.iter_mut().zip(keys).for_each(|(geometry, &key)| *geometry = job.solid_geometry(key));
                }
                kind => dispatch!(level, simd => describe_features(simd, job, kind, keys, impacts.get(first..), geometry)),
            }
            first += keys.len();
        }
    });
    Ok(())
}

fn describe_spheres(job: &Job, keys: &[ContactKey], geometry: &mut [ContactGeometry]) {
    let (Input { vertices, period, .. }, gap_limit) = (&job.input, job.gap_limit(None));
    for (geometry, key) in geometry.iter_mut().zip(keys) {
        *geometry = sphere::contact(
            vertices[key.a() as usize],
            vertices[key.b() as usize],
            gap_limit,
            period.as_ref(),
        );
    }
}

#[inline(always)]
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
        let corners = corners_of(&job.input.tables, kind, keys);
        let mut pair = gather(simd, &job.input.vertices, kind, &corners);
        let mut gap_limits = f32x16::splat(simd, job.gap_limit(None));
        if let Some(impacts) = impacts.next() {
            let mut times = f32x16::splat(simd, 0.0);
            for (lane, impact) in impacts.iter().enumerate() {
                (times[lane], gap_limits[lane]) = (impact.described_at(), job.gap_limit(Some(impact)));
            }
            let end = gather(simd, &job.input.ends, kind, &corners);
            pair = Path::new(&pair, &end, f32x16::splat(simd, job.margin)).pair_at(times);
        }
        let columns = features::describe(kind, &pair, gap_limits);
        for (lane, row) in bytemuck::cast_slice_mut::<_, [f32; 6]>(geometry).iter_mut().enumerate() {
            for (value, column) in row.iter_mut().zip(&columns) {
                *value = column.as_slice()[lane];
            }
        }
    }
}
