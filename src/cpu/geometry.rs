//! Computes the gap and normal of each contact.

use rayon::prelude::*;

use super::BLOCK;
use crate::geometry::sphere::{self, Sphere};
use crate::{ContactGeometry, ContactKey, Result, memory};

pub(super) fn compute(
    spheres: &[Sphere],
    margin: f32,
    keys: &[ContactKey],
    geometry: &mut Vec<ContactGeometry>,
) -> Result<()> {
    memory::resize_for_overwrite(geometry, keys.len())?;
    geometry.par_iter_mut().zip(keys).with_min_len(BLOCK).for_each(|(geometry, key)| {
        *geometry = sphere::contact(spheres[key.a() as usize], spheres[key.b() as usize], margin);
    });
    Ok(())
}
