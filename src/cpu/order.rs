//! Joins the pairs that the walks' tasks found, in key order unless the query waived it.

use super::sort;
use crate::job::Job;
use crate::{ContactKey, Result, memory};

pub(super) fn collect(parts: &[Vec<ContactKey>], job: &Job, keys: &mut Vec<ContactKey>) -> Result<()> {
    let parts: Vec<_> = parts.iter().map(Vec::as_slice).collect();
    memory::resize_for_overwrite(keys, parts.iter().map(|part| part.len()).sum())?;
    if !job.output.ordered {
        sort::concatenate(&parts, keys);
        return Ok(());
    }
    // Closing the gaps between the numbers saves passes.
    let first_rows = job.first_rows();
    let [row_bits, b_bits] =
        [job.row_count(), job.most_targets()].map(|count| count.next_power_of_two().ilog2());
    sort::sort_into(&parts, keys, row_bits + b_bits, &move |key: &ContactKey| {
        u64::from(first_rows[key.kind_bits() as usize] + key.a()) << b_bits | u64::from(key.b())
    })
}
