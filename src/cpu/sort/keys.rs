//! Sorts contact keys by rows. Within a bucket of consecutive rows a key fits in 32 bits, which halves the memory that is moved.

use fearless_simd::Level;
use rayon::prelude::*;

use super::words::WordSort;
use super::{BUCKET_TARGET, LOCAL_LIMIT, sort_bucket, sort_into, split};
use crate::cpu::simd::dispatch;
use crate::types::{ContactKey, ContactKind, Result};

/// With more buckets than this, or fewer keys to each, the split costs more than the words save.
const MAX_BUCKETS: u32 = 1 << 12;
const MIN_MEAN_BUCKET: usize = 1 << 8;

/// Sorts the keys of all `parts`, which have no flags. `rows` bounds `a` for each kind, by its number, and `targets` bounds `b`.
pub(crate) fn sort_keys(
    parts: &[&[ContactKey]],
    sorted: &mut [ContactKey],
    rows: [u32; 8],
    targets: u32,
) -> Result<()> {
    let (row_count, b_bits) = (rows.iter().sum::<u32>(), targets.next_power_of_two().ilog2());
    let bucket_rows = u64::from(row_count) * BUCKET_TARGET as u64 / sorted.len().max(1) as u64;
    let a_bits = bucket_rows.max(1).next_power_of_two().ilog2().min(u32::BITS - b_bits.max(1));
    let (first_rows, _) = starts(rows);
    let (first_buckets, buckets) = starts(rows.map(|rows| rows.div_ceil(1 << a_bits)));
    // Closing the gaps between the numbers saves passes.
    let rank = move |key: &ContactKey| {
        u64::from(first_rows[key.kind_bits() as usize] + key.a()) << b_bits | u64::from(key.b())
    };
    if sorted.len() <= LOCAL_LIMIT.max(buckets as usize * MIN_MEAN_BUCKET) || buckets > MAX_BUCKETS {
        return sort_into(parts, sorted, row_count.next_power_of_two().ilog2() + b_bits, &rank);
    }

    let (a_mask, b_mask) = ((1 << a_bits) - 1, (1 << b_bits) - 1);
    let dealt = move |key: &ContactKey| {
        let bucket = first_buckets[key.kind_bits() as usize] + (key.a() >> a_bits);
        (bucket as usize, (key.a() & a_mask) << b_bits | key.b())
    };
    let buckets = split::<_, u32, 2>(parts, bytemuck::cast_slice_mut(sorted), buckets as usize, dealt);
    buckets.into_par_iter().enumerate().try_for_each_init(
        <(WordSort, _)>::default,
        |(word_sort, scratch), (bucket, room)| {
            let kind = first_buckets.partition_point(|&first| first <= bucket as u32) - 1;
            let (kind, first) = (ContactKind::from_number(kind as u8), (bucket as u32 - first_buckets[kind]) << a_bits);
            let key = move |word: u32| ContactKey::new(kind, first + (word >> b_bits), word & b_mask);
            let len = room.len() / 2;
            if len <= LOCAL_LIMIT {
                dispatch!(Level::new(), _ => {
                    let words = word_sort.sort(&room[..len], a_bits + b_bits);
                    bytemuck::cast_slice_mut(room).iter_mut().zip(words).for_each(|(place, &word)| *place = key(word));
                });
                return Ok(());
            }
            // From the end, so that no word is overwritten before it is read.
            for place in (0..len).rev() {
                bytemuck::cast_slice_mut(room)[place] = key(room[place]);
            }
            sort_bucket(bytemuck::cast_slice_mut(room), scratch, rank)
        },
    )
}

/// Where runs of these lengths start, and where the last ends.
fn starts(lengths: [u32; 8]) -> ([u32; 8], u32) {
    let mut end = 0;
    let starts = lengths.map(|length| {
        end += length;
        end - length
    });
    (starts, end)
}
