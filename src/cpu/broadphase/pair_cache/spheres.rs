//! Retests cached pairs of particles. Fetching two scattered spheres is most of the cost, so a pair is left untested if
//! its cached gap is further from the margin than any gap can have changed.

use fearless_simd::{f32x16, prelude::*};

use crate::cpu::broadphase::queue::{QUEUE, Queue};
use crate::cpu::counts::Counts;
use crate::cpu::simd::{LANES, row, set_bits, transpose};
use crate::geometry::distance::sphere::{ABSOLUTE_ERROR_BOUND, Separation, Sphere};
use crate::job::{Input, Job};
use crate::types::ContactKey;

/// Pairs that are fetched together, and stay in the nearest cache until they are tested.
const FETCH: usize = 256;

type Fetched = [[[Sphere; LANES]; 2]; FETCH / LANES];

/// A gap is NaN where `f32` does not give it.
#[cfg_attr(optimized, inline(always))]
pub(super) fn measure_gaps<V: Simd>(simd: V, input: &Input, keys: &[ContactKey], gaps: &mut [f32]) {
    let mut fetched: Fetched = bytemuck::Zeroable::zeroed();
    for (keys, gaps) in keys.chunks(FETCH).zip(gaps.chunks_mut(FETCH)) {
        fetch(input, keys.iter().copied(), &mut fetched);
        for (spheres, gaps) in fetched.iter().zip(gaps.chunks_mut(LANES)) {
            let Separation { offset, reach, .. } = separation(simd, spheres, 0.0);
            let squared = offset.squared();
            let is_known = squared.simd_gt(ABSOLUTE_ERROR_BOUND) & squared.simd_lt(across_squared(input));
            let lanes = is_known.select(squared.sqrt() - reach, f32x16::splat(simd, f32::NAN));
            gaps.copy_from_slice(&lanes.as_slice()[..gaps.len()]);
        }
    }
}

/// Sets a bit in `contacts` for each of the keys that is one. They are at most a queue's worth, and no known gap of theirs
/// has changed by more than `change`.
#[cfg_attr(optimized, inline(always))]
pub(super) fn mark_contacts<V: Simd>(
    simd: V,
    job: &Job,
    (keys, gaps): (&[ContactKey], &[f32]),
    change: f32,
    contacts: &mut [u16],
) -> Counts {
    let mut unsure = Queue::EMPTY;
    let [lower, upper] = [(job.margin - change).next_down(), (job.margin + change).next_up()];
    for (number, (keys, contacts)) in keys.chunks(LANES).zip(&mut *contacts).enumerate() {
        let (gaps, occupied) =
            (f32x16::load_array_ref(simd, &row(gaps, number * LANES)), (1 << keys.len()) - 1);
        let (near, far) = (gaps.simd_lt(lower).to_bitmask() as u32, gaps.simd_gt(upper).to_bitmask() as u32);
        *contacts = (near & occupied) as u16;
        unsure.push(simd, 0, occupied & !near & !far, number as u32);
    }

    let (mut places, mut counts) = ([0; QUEUE], Counts::default());
    for (place, (_, lane, number)) in places.iter_mut().zip(unsure.drain()) {
        *place = (number as usize * LANES + lane) as u16;
        counts.pair_tests += 1;
    }
    let mut fetched: Fetched = bytemuck::Zeroable::zeroed();
    for places in places[..counts.pair_tests as usize].chunks(FETCH) {
        fetch(&job.input, places.iter().map(|&place| keys[usize::from(place)]), &mut fetched);
        for (spheres, places) in fetched.iter().zip(places.chunks(LANES)) {
            let key = |lane: usize| keys[usize::from(places[lane])];
            for lane in set_bits(test(simd, job, spheres, (1 << places.len()) - 1, key, &mut counts)) {
                contacts[usize::from(places[lane]) / LANES] |= 1 << (usize::from(places[lane]) % LANES);
            }
        }
    }
    counts
}

/// A bit for each of the `occupied` lanes that holds a contact.
#[cfg_attr(optimized, inline(always))]
fn test<V: Simd>(
    simd: V,
    job: &Job,
    spheres: &[[Sphere; LANES]; 2],
    occupied: u32,
    key: impl Fn(usize) -> ContactKey + Copy,
    counts: &mut Counts,
) -> u32 {
    let separation = separation(simd, spheres, job.margin);
    let verdict = separation.verdict();
    let across =
        separation.offset.squared().simd_ge(across_squared(&job.input)).to_bitmask() as u32 & occupied;
    let mut contacts = verdict.certain.to_bitmask() as u32 & occupied;
    let borderline = verdict.possible.to_bitmask() as u32 & occupied & !contacts & !across;
    if borderline != 0 {
        contacts |= counts.resolve(job, borderline, key);
    }
    if across != 0 {
        // They are not in doubt, so they do not count as borderline.
        contacts |= Counts::default().resolve(job, across, key);
    }
    contacts
}

/// In a periodic cell, a pair can be nearer through another image only from this squared distance on.
#[cfg_attr(optimized, inline(always))]
fn across_squared(input: &Input) -> f32 {
    input.periodic.as_ref().map_or(f32::INFINITY, |periodic| (periodic.min_width / 2.0).powi(2))
}

/// A loop that does nothing but fetch keeps many cache misses in flight.
#[cfg_attr(optimized, inline(always))]
fn fetch(input: &Input, keys: impl Iterator<Item = ContactKey>, fetched: &mut Fetched) {
    let vertices = &input.vertices[..];
    for (place, key) in (0..FETCH).zip(keys) {
        let [a, b] = &mut fetched[place / LANES];
        (a[place % LANES], b[place % LANES]) = (vertices[key.a() as usize], vertices[key.b() as usize]);
    }
}

#[cfg_attr(optimized, inline(always))]
fn separation<V: Simd>(simd: V, [a, b]: &[[Sphere; LANES]; 2], margin: f32) -> Separation<f32x16<V>> {
    let ((a, a_radius), (b, b_radius)) = (transpose(simd, a), transpose(simd, b));
    Separation::new([a.x, a.y, a.z, a_radius], [b.x, b.y, b.z, b_radius], f32x16::splat(simd, margin))
}
