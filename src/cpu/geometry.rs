//! Computes the geometry of each contact.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::BLOCK;
use super::features::gather;
use super::narrowphase::LANES;
use crate::geometry::{features, sphere};
use crate::job::{Input, Job};
use crate::{ContactGeometry, ContactKey, ContactKind, Result, memory};

pub(super) fn compute(
    level: Level,
    job: &Job,
    keys: &[ContactKey],
    geometry: &mut Vec<ContactGeometry>,
) -> Result<()> {
    memory::resize_for_overwrite(geometry, keys.len())?;
    geometry.par_chunks_mut(BLOCK).zip(keys.par_chunks(BLOCK)).for_each(|(mut geometry, keys)| {
        for keys in keys.chunk_by(|a, b| a.kind_bits() == b.kind_bits()) {
            let geometry = geometry.split_off_mut(..keys.len()).expect("one for each key");
            match keys[0].kind() {
                ContactKind::VertexVertex => describe_spheres(job, keys, geometry),
                kind => dispatch!(level, simd => describe_features(simd, job, kind, keys, geometry)),
            }
        }
    });
    Ok(())
}

fn describe_spheres(job: &Job, keys: &[ContactKey], geometry: &mut [ContactGeometry]) {
    let Input { vertices, period, .. } = &job.input;
    for (geometry, key) in geometry.iter_mut().zip(keys) {
        *geometry = sphere::contact(
            vertices[key.a() as usize],
            vertices[key.b() as usize],
            job.margin,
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
    geometry: &mut [ContactGeometry],
) {
    let mut corners = [[0; 5]; LANES];
    for (keys, geometry) in keys.chunks(LANES).zip(geometry.chunks_mut(LANES)) {
        for (corners, key) in corners.iter_mut().zip(keys) {
            *corners = job.input.tables.corners(kind, key.a(), key.b());
        }
        let pair = gather(simd, &job.input.vertices, kind, &corners);
        let columns = features::describe(kind, &pair, f32x16::splat(simd, job.margin));
        for (lane, row) in bytemuck::cast_slice_mut::<_, [f32; 6]>(geometry).iter_mut().enumerate() {
            for (value, column) in row.iter_mut().zip(&columns) {
                *value = column.as_slice()[lane];
            }
        }
    }
}
