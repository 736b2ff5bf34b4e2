//! Tests the cached pairs at the present positions, which keeps their order.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::list::PairList;
use super::{gaps, spheres};
use crate::cpu::broadphase::queue::{LANE_LISTS, QUEUE};
use crate::cpu::broadphase::traversal::Parts;
use crate::cpu::counts::{Counts, Total};
use crate::cpu::narrowphase::order;
use crate::cpu::simd::{LANES, dispatch};
use crate::cpu::{ccd, narrowphase};
use crate::job::Job;
use crate::types::{ContactKey, Result, memory};

/// Cached pairs to a task.
const TASK: usize = 4 * QUEUE;

/// What one task found. Its part holds the other pairs that passed, and then the searched ones that are new.
pub(super) struct Retested {
    /// The places in the list of its pairs of particles, with a bit for each contact. Most of these pass, so they are not
    /// copied until their place in the result is known.
    particles: Range<usize>,
    contacts: [u16; TASK / LANES],
    contact_count: usize,
    others: usize,
    pub counts: Counts,
}

/// `searched` is in order, and no known gap in the list has changed by more than `gap_change`.
pub(super) fn run(
    level: Level,
    job: &Job,
    (list, gap_change): (&PairList, f32),
    searched: &[ContactKey],
    total: &Total,
    parts: &mut Parts,
) -> Result<Vec<Retested>> {
    let (cached, particles_end) =
        (&list.keys[..], if job.sweep().is_none() { list.particle_pairs() } else { 0 });
    let searched_before = |task: usize| match cached.get(task * TASK) {
        _ if task == 0 => 0,
        Some(first) => searched.partition_point(|key| key < first),
        None => searched.len(),
    };
    parts.clear();
    let parts = parts.take(cached.len().div_ceil(TASK).max(1));
    let tasks = parts.par_iter_mut().enumerate().map(|(task, part)| {
        job.cancellation.check()?;
        let (start, end) = (task * TASK, cached.len().min((task + 1) * TASK));
        let particles = start..particles_end.clamp(start, end);
        let (mut contacts, mut counts) = ([0; TASK / LANES], Counts::default());
        for (first, contacts) in particles.clone().step_by(QUEUE).zip(contacts.chunks_mut(QUEUE / LANES)) {
            let batch = first..particles.end.min(first + QUEUE);
            let batch = (&cached[batch.clone()], &list.gaps[batch]);
            counts = counts
                + dispatch!(level, simd => spheres::mark_contacts(simd, job, batch, gap_change, contacts));
        }
        let contact_count = contacts.iter().map(|bits| bits.count_ones() as usize).sum();

        // Moved out meanwhile: neighbouring vectors' lengths share a cache line.
        let mut keys = std::mem::take(part);
        keys.clear();
        counts = counts + retest(level, job, (list, gap_change), particles.end..end, total, &mut keys)?;
        let others = keys.len();
        total.add(contact_count + others)?;
        let searched = &searched[searched_before(task)..searched_before(task + 1)];
        add_new(searched, &cached[particles.clone()], &mut keys)?;
        *part = keys;
        Ok(Retested { particles, contacts, contact_count, others, counts })
    });
    tasks.collect()
}

/// Puts all that [`run`] found into `keys`, in order.
pub(super) fn merge(
    list: &PairList,
    tasks: &[Retested],
    parts: &Parts,
    keys: &mut Vec<ContactKey>,
) -> Result<()> {
    let lengths = tasks.iter().zip(parts.filled()).map(|(task, part)| task.contact_count + part.len());
    order::in_places(lengths, keys, |task, place| {
        let (Retested { particles, contacts, contact_count, others, .. }, part) =
            (&tasks[task], &parts.filled()[task]);
        let (passed, new) = part.split_at(*others);
        let (particle_places, other_places) = place[new.len()..].split_at_mut(*contact_count);
        compact(&list.keys[particles.clone()], contacts, particle_places);
        other_places.copy_from_slice(passed);
        insert(new, place);
    })
}

/// Appends the `searched` keys that are among neither `particles` nor the keys. All three are in order.
fn add_new(searched: &[ContactKey], particles: &[ContactKey], keys: &mut Vec<ContactKey>) -> Result<()> {
    memory::reserve(keys, searched.len())?;
    let (others, mut particle, mut other) = (keys.len(), 0, 0);
    let skip_to = |key: ContactKey, keys: &[ContactKey], place: &mut usize| {
        *place += count_below(&keys[*place..], key);
        keys.get(*place) == Some(&key)
    };
    for &key in searched {
        if !skip_to(key, particles, &mut particle) && !skip_to(key, &keys[..others], &mut other) {
            keys.push(key);
        }
    }
    Ok(())
}

/// Fills `kept` with the keys whose bits are set.
fn compact(keys: &[ContactKey], bits: &[u16], mut kept: &mut [ContactKey]) {
    for (keys, bits) in keys.chunks(8).zip(bits.iter().flat_map(|bits| bits.to_le_bytes())) {
        let (lanes, count) = (LANE_LISTS[usize::from(bits)].to_le_bytes(), bits.count_ones() as usize);
        match (keys.first_chunk::<8>(), kept.first_chunk_mut::<8>()) {
            // All eight are written, and only the wanted ones counted.
            (Some(keys), Some(places)) => *places = lanes.map(|lane| keys[usize::from(lane) % 8]),
            _ => (0..count).for_each(|place| kept[place] = keys[usize::from(lanes[place])]),
        }
        kept = &mut kept[count..];
    }
}

/// Merges `new` into the keys, which start with room for it. Both are in order.
fn insert(new: &[ContactKey], keys: &mut [ContactKey]) {
    let (mut next, mut merged) = (new.len(), 0);
    for &key in new {
        let count = count_below(&keys[next..], key);
        keys.copy_within(next..next + count, merged);
        keys[merged + count] = key;
        (next, merged) = (next + count, merged + count + 1);
    }
}

/// For keys in order, of which few are below `key`.
fn count_below(keys: &[ContactKey], key: ContactKey) -> usize {
    const STRIDE: usize = 64;
    let skipped = STRIDE * keys.chunks_exact(STRIDE).take_while(|run| run[STRIDE - 1] < key).count();
    skipped + keys[skipped..keys.len().min(skipped + STRIDE)].partition_point(|&other| other < key)
}

/// Appends the pairs at these places in the list that pass. It may miss those of fast primitives.
fn retest(
    level: Level,
    job: &Job,
    (list, gap_change): (&PairList, f32),
    places: Range<usize>,
    total: &Total,
    keys: &mut Vec<ContactKey>,
) -> Result<Counts> {
    let (mut cached, mut counts) = (&list.keys[places.clone()], Counts::default());
    let limit = (job.margin + gap_change).next_up();
    memory::reserve(keys, cached.len())?;
    while let Some(kind) = cached.first().map(|key| key.kind()) {
        let count = cached[..cached.len().min(QUEUE)].partition_point(|key| key.kind() == kind);
        let (first, gaps) = (keys.len(), &list.gaps[places.end - cached.len()..]);
        keys.extend_from_slice(cached.split_off(..count).expect("there are that many"));
        let near = dispatch!(level, simd => gaps::keep_near(simd, &mut keys[first..], gaps, limit));
        let batch = &mut keys[first..first + near];
        let (kept, work) = match job.sweep() {
            Some(sweep) => ccd::filter_superset(level, job, sweep, &total.t_max, kind, batch),
            None => narrowphase::filter_candidates(level, job, kind, batch),
        };
        keys.truncate(first + kept);
        counts = counts + work;
    }
    Ok(counts)
}
