//! Joins the pairs that the traversals' tasks found, in key order unless the query waived it.

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::cpu::sort;
use crate::job::Job;
use crate::types::{ContactKey, Result, memory};

/// Fewer values than this are not worth a thread to copy them.
const COPY_TASK: usize = 1 << 15;

pub(crate) fn collect(parts: &[Vec<ContactKey>], job: &Job, keys: &mut Vec<ContactKey>) -> Result<()> {
    if job.output.ordered { sort(parts, job, keys) } else { join(parts, keys) }
}

pub(crate) fn join<T: Copy + Send + Sync + Zeroable>(parts: &[Vec<T>], values: &mut Vec<T>) -> Result<()> {
    in_places(parts.iter().map(Vec::len), values, |part, place| place.copy_from_slice(&parts[part]))
}

/// Makes `values` a run of places with these lengths, and has `fill` write each, given its number.
pub(crate) fn in_places<T: Copy + Send + Zeroable>(
    lengths: impl Iterator<Item = usize> + Clone,
    values: &mut Vec<T>,
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Result<()> {
    memory::resize_for_overwrite(values, lengths.clone().sum())?;
    let (count, mut rest) = (values.len(), &mut values[..]);
    let places: Vec<_> =
        lengths.map(|length| rest.split_off_mut(..length).expect("they add up to the whole")).collect();
    let min_places = places.len() * COPY_TASK / count.max(1);
    places
        .into_par_iter()
        .enumerate()
        .with_min_len(min_places)
        .for_each(|(number, place)| fill(number, place));
    Ok(())
}

pub(crate) fn sort(parts: &[Vec<ContactKey>], job: &Job, keys: &mut Vec<ContactKey>) -> Result<()> {
    let parts: Vec<_> = parts.iter().map(Vec::as_slice).collect();
    memory::resize_for_overwrite(keys, parts.iter().map(|part| part.len()).sum())?;
    sort::sort_keys(&parts, keys, job.rows(), job.max_targets())
}
