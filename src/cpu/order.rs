//! Joins the pairs that the walk's tasks found, in key order unless the query waived it.

use super::sort;
use crate::query::Job;
use crate::{ContactKey, Result, memory};

pub(super) fn collect(parts: &[Vec<ContactKey>], job: &Job, keys: &mut Vec<ContactKey>) -> Result<()> {
    let parts: Vec<_> = parts.iter().map(Vec::as_slice).collect();
    memory::resize_for_overwrite(keys, parts.iter().map(|part| part.len()).sum())?;
    if !job.output.ordered {
        sort::concatenate(&parts, keys);
        return Ok(());
    }
    // Closing the gap between the two numbers saves a pass.
    let [a_bits, b_bits] = [0, job.sets.len() - 1].map(|set| job.sets[set].len().next_power_of_two().ilog2());
    sort::sort_into(&parts, keys, a_bits + b_bits, &move |key: &ContactKey| {
        u64::from(key.a()) << b_bits | u64::from(key.b())
    })
}
