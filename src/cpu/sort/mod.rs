//! A stable radix sort: one parallel MSD pass on the top digit, then a sort of each bucket within the cache.

mod keys;
mod ranking;
#[cfg(test)]
mod tests;
mod words;

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::types::{Result, memory};
pub(crate) use keys::sort_keys;
use ranking::Ranking;

/// The most items that are sorted without a split. Two copies of them fit in a core's own cache.
const LOCAL_LIMIT: usize = 1 << 15;
/// The bucket size that a split aims for.
const BUCKET_TARGET: usize = 1 << 12;
/// Below this a comparison sort is faster than clearing the counts.
const RADIX_THRESHOLD: usize = 96;
const MAX_DIGIT_BITS: u32 = 11;
const MAX_DIGITS: usize = 1 << MAX_DIGIT_BITS;
/// Bounds the table of slices that a split makes, however many threads there are.
const MAX_SPLIT_TASKS: usize = 64;

/// Sorts the items of all `parts` into `sorted` by `rank`, whose values differ only in the low `bits`.
pub(crate) fn sort_into<T, R>(parts: &[&[T]], sorted: &mut [T], bits: u32, rank: &R) -> Result<()>
where
    T: Copy + Send + Sync + Zeroable,
    R: Fn(&T) -> u64 + Copy + Sync,
{
    if sorted.len() <= LOCAL_LIMIT {
        concatenate(parts, sorted);
        return sort_bucket(sorted, &mut Default::default(), *rank);
    }
    let digit_bits = (sorted.len() / BUCKET_TARGET).ilog2().min(MAX_DIGIT_BITS).min(bits);
    let (own, shift, mask) = (*rank, bits - digit_bits, (1 << digit_bits) - 1);
    let digit = move |item: &T| (own(item) >> shift) as usize & mask;
    split::<_, _, 1>(parts, sorted, 1 << digit_bits, move |item| (digit(item), *item))
        .into_par_iter()
        .try_for_each_init(Default::default, |scratch, bucket| sort_bucket(bucket, scratch, *rank))
}

fn concatenate<T: Copy>(parts: &[&[T]], mut whole: &mut [T]) {
    for part in parts {
        take(&mut whole, part.len()).copy_from_slice(part);
    }
}

/// Deals a value for each item into `whole` by its digit, and returns each digit's bucket. A bucket has `ROOM` places for each
/// of its values, which come first.
fn split<'a, T: Sync, U: Send, const ROOM: usize>(
    parts: &[&[T]],
    mut whole: &'a mut [U],
    digits: usize,
    dealt: impl Fn(&T) -> (usize, U) + Copy + Sync,
) -> Vec<&'a mut [U]> {
    let task_count = (4 * rayon::current_num_threads()).min(MAX_SPLIT_TASKS);
    let tasks: Vec<_> = parts.chunks(parts.len().div_ceil(task_count)).collect();
    let counts: Vec<Vec<usize>> = tasks
        .par_iter()
        .map(|task| {
            // A copy of the closure stays in registers, where no store can alias it.
            let (mut counts, dealt) = (vec![0; digits], dealt);
            for &part in *task {
                for item in part {
                    counts[dealt(item).0] += 1;
                }
            }
            counts
        })
        .collect();

    let room = |digit: usize| ROOM * counts.iter().map(|counts| counts[digit]).sum::<usize>();
    let mut places: Vec<_> = tasks.iter().map(|_| Vec::with_capacity(digits)).collect();
    let mut rest = &mut *whole;
    for digit in 0..digits {
        let mut bucket = take(&mut rest, room(digit));
        for (places, counts) in places.iter_mut().zip(&counts) {
            places.push(take(&mut bucket, counts[digit]).iter_mut());
        }
    }
    tasks.par_iter().zip(places).for_each(|(task, mut places)| {
        let (places, dealt) = (&mut places[..], dealt);
        for &part in *task {
            for item in part {
                let (digit, value) = dealt(item);
                *places[digit].next().expect("every item was counted") = value;
            }
        }
    });

    (0..digits).map(|digit| take(&mut whole, room(digit))).collect()
}

fn sort_bucket<T, R>(items: &mut [T], (spare, ranking): &mut (Vec<T>, Ranking), rank: R) -> Result<()>
where
    T: Copy + Send + Sync + Zeroable,
    R: Fn(&T) -> u64 + Copy + Sync,
{
    if items.len() < RADIX_THRESHOLD {
        items.sort_by_key(rank);
        return Ok(());
    }
    let first = rank(&items[0]);
    let is_local = items.len() <= LOCAL_LIMIT;
    let varying = if is_local {
        ranking.load(items, rank)
    } else {
        items.iter().fold(0, |varying, item| varying | rank(item) ^ first)
    };
    let bits = u64::BITS - varying.leading_zeros();
    if bits == 0 {
        return Ok(());
    }
    memory::resize_for_overwrite(spare, items.len())?;
    if !is_local {
        spare.copy_from_slice(items);
        return sort_into(&spare.chunks(super::BLOCK).collect::<Vec<_>>(), items, bits, &rank);
    }

    let passes = bits.div_ceil(items.len().ilog2().min(MAX_DIGIT_BITS));
    if passes > 1
        && let Some(order) = ranking.order(bits)
    {
        spare.copy_from_slice(items);
        for (item, &place) in items.iter_mut().zip(order) {
            *item = spare[usize::from(place)];
        }
        return Ok(());
    }
    let digit_bits = bits.div_ceil(passes);
    let (mut from, mut to) = (items, spare.as_mut_slice());
    for pass in 0..passes {
        let mask = (MAX_DIGITS - 1) >> (MAX_DIGIT_BITS - digit_bits);
        deal(from, to, mask + 1, move |item| (rank(item) >> (pass * digit_bits)) as usize & mask);
        std::mem::swap(&mut from, &mut to);
    }
    if passes % 2 == 1 {
        to.copy_from_slice(from);
    }
    Ok(())
}

/// One counting-sort pass.
fn deal<T: Copy>(from: &[T], to: &mut [T], digits: usize, digit: impl Fn(&T) -> usize) {
    let mut places = [0u32; MAX_DIGITS];
    from.iter().for_each(|item| places[digit(item)] += 1);
    let mut total = 0;
    for place in &mut places[..digits] {
        total += std::mem::replace(place, total);
    }
    for item in from {
        let place = &mut places[digit(item)];
        to[*place as usize] = *item;
        *place += 1;
    }
}

fn take<'a, T>(slice: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    slice.split_off_mut(..len).expect("the parts add up to the whole")
}
