//! Tests each primitive against its runs, sixteen at a time, as the BVH's leaves are tested.

use std::ops::Range;

use fearless_simd::{Level, f32x16, prelude::*};
use rayon::prelude::*;

use super::{Joined, Method};
use crate::cpu::BLOCK;
use crate::cpu::broadphase::pairings::Pairing;
use crate::cpu::broadphase::traversal::Parts;
use crate::cpu::bvh::shapes::{BoundingVolume, splat};
use crate::cpu::counts::{Counts, Total};
use crate::cpu::simd::{LANES, dispatch, set_bits};
use crate::job::Job;
use crate::types::{ContactKey, ContactKind, Result, memory};

const TASK: usize = 1 << 10;

/// The primitives in a method's order, in columns that are padded for a last load.
#[derive(Default)]
pub(crate) struct Columns {
    numbers: [Vec<f32>; 6],
    ids: Vec<u32>,
}

pub(crate) struct Scan<'a> {
    pub level: Level,
    pub job: &'a Job,
    pub joined: Joined<'a>,
    pub total: &'a Total,
}

impl Scan<'_> {
    pub fn find<const W: usize, P: Pairing<W, W>>(
        &self,
        method: &impl Method,
        pairing: P,
        columns: &mut Columns,
        parts: &mut Parts,
    ) -> Result<Counts> {
        self.gather::<W, P::Target>(method, columns)?;
        let (count, columns) = (self.joined.count, &*columns);
        let tasks = parts.take(count.div_ceil(TASK)).par_iter_mut().enumerate().map(|(task, part)| {
            let (places, mut keys) = (task * TASK..count.min((task + 1) * TASK), std::mem::take(part));
            keys.clear();
            self.total.add(0)?;
            let counts =
                dispatch!(self.level, simd => self.task(simd, method, pairing, columns, places, &mut keys))?;
            self.job.exact().keep_to_region(&mut keys, 0);
            *part = keys;
            self.total.add(part.len()).map(|()| counts)
        });
        tasks.try_reduce(Counts::default, |a, b| Ok(a + b))
    }

    fn gather<const W: usize, S: BoundingVolume<W>>(
        &self,
        method: &impl Method,
        Columns { numbers, ids }: &mut Columns,
    ) -> Result<()> {
        let Joined { sets: [primitives, _], count } = &self.joined;
        memory::resize_for_overwrite(ids, *count)?;
        numbers[..W].iter_mut().try_for_each(|column| memory::resize_for_overwrite(column, count + LANES))?;
        let mut columns = numbers.each_mut().map(|column| column.chunks_mut(BLOCK));
        let blocks = ids
            .chunks_mut(BLOCK)
            .map(|ids| (ids, columns.each_mut().map(|column| column.next().unwrap_or_default())));
        blocks.collect::<Vec<_>>().into_par_iter().enumerate().for_each(|(block, (ids, mut columns))| {
            for (at, id) in ids.iter_mut().enumerate() {
                *id = self.joined.id(method.primitive(block * BLOCK + at));
                columns
                    .iter_mut()
                    .zip(S::primitive(primitives, *id).0)
                    .for_each(|(column, number)| column[at] = number);
            }
        });
        Ok(())
    }

    #[cfg_attr(optimized, inline(always))]
    fn task<const W: usize, V: Simd>(
        &self,
        simd: V,
        method: &impl Method,
        pairing: impl Pairing<W, W>,
        Columns { numbers, ids }: &Columns,
        places: Range<usize>,
        keys: &mut Vec<ContactKey>,
    ) -> Result<Counts> {
        let (Self { job, joined, .. }, mut counts) = (self, Counts::default());
        let numbers: [&[f32]; W] = std::array::from_fn(|column| &numbers[column][..joined.count + LANES]);
        let (is_between, tables) = (joined.is_second(joined.count as u32 - 1), &*job.input.tables);
        let is_filtered = is_between || tables.at.filtered == 1 || tables.at.world_bits != 0;
        let mut lanes = splat(simd, [0.0; W]);
        for place in places {
            job.cancellation.check()?;
            let own = splat(simd, numbers.map(|column| column[place]));
            let key = |other: usize| ContactKey::of(ContactKind::VertexVertex, ids[place], ids[other]);
            let is_allowed = |other: usize| {
                let [ours, theirs] = [place, other].map(|at| joined.is_second(method.primitive(at)));
                (!is_between || ours != theirs) && (!job.input.aabbs.is_empty() || tables.allows(key(other)))
            };
            for run in method.runs(place) {
                for first in run.clone().step_by(LANES) {
                    for (lane, column) in lanes.iter_mut().zip(numbers) {
                        *lane = f32x16::from_slice(simd, &column[first..first + LANES]);
                    }
                    let (near, verdict) = pairing.test(lanes, own, None);
                    let within = (1 << (run.end - first).min(LANES)) - 1;
                    let met = (near | verdict.possible).to_bitmask() as u32 & within;
                    if met == 0 {
                        continue;
                    }
                    let wanted = set_bits(met)
                        .filter(|lane| {
                            method.owns(place, first + lane) && (!is_filtered || is_allowed(first + lane))
                        })
                        .fold(0, |wanted, lane| wanted | 1 << lane);
                    counts.pair_tests += u64::from((near.to_bitmask() as u32 & wanted).count_ones());
                    let mut contacts = verdict.certain.to_bitmask() as u32 & wanted;
                    let borderline = verdict.possible.to_bitmask() as u32 & wanted & !contacts;
                    if borderline != 0 {
                        contacts |= counts.resolve(job, borderline, |lane| key(first + lane));
                    }
                    memory::reserve(keys, LANES)?;
                    set_bits(contacts).for_each(|lane| keys.push(key(first + lane)));
                }
            }
        }
        Ok(counts)
    }
}
