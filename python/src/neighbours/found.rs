//! The pairs that a search has found, decided in `f64` and written as columns.

use pyo3::prelude::*;
use rayon::prelude::*;
use tangency::glam::{DVec3, IVec3};
use tangency::{ContactKey, Contacts};

use super::system::System;
use crate::arrays::{BLOCK, filled};
use crate::error::Result;

/// So many points are gathered at a time, in a loop so short that its cache misses overlap.
const BATCH: usize = 256;

#[derive(Clone, Copy)]
pub struct Pair {
    pub points: [u32; 2],
    /// From the points as they were given.
    pub shift: IVec3,
}

pub struct Found {
    pub contacts: Contacts,
    /// How many cells each point lies from the first. It is empty if all are within it.
    wraps: Vec<IVec3>,
    /// For each block of the contacts, its few that are not neighbours with no shift between their wrapped points. Each has its
    /// place in the block, and that shift if it is a neighbour.
    exceptions: Vec<Vec<(usize, Option<IVec3>)>>,
}

impl Found {
    pub fn new(system: &System<'_>, contacts: Contacts, wraps: Vec<IVec3>) -> Self {
        let found = Self { contacts, wraps, exceptions: Vec::new() };
        let blocks = (0..found.contacts.len().div_ceil(BLOCK)).into_par_iter();
        Self { exceptions: blocks.map(|block| found.decide(system, block)).collect(), ..found }
    }

    fn keys(&self, block: usize) -> &[ContactKey] {
        &self.contacts.keys()[block * BLOCK..self.contacts.len().min((block + 1) * BLOCK)]
    }

    #[inline]
    fn wrap(&self, point: u32) -> IVec3 {
        self.wraps.get(point as usize).copied().unwrap_or_default()
    }

    /// Points are wrapped before they are compared, so that ties round as vesin's do.
    #[inline]
    fn wrapped(&self, system: &System<'_>, point: u32) -> DVec3 {
        let given = system.point(point as usize);
        self.wraps.get(point as usize).map_or(given, |wrap| given - system.vectors * wrap.as_dvec3())
    }

    pub fn vector(&self, system: &System<'_>, Pair { points: [i, j], shift }: Pair) -> DVec3 {
        let cells = system.vectors * (shift + self.wrap(j) - self.wrap(i)).as_dvec3();
        self.wrapped(system, j) - self.wrapped(system, i) + cells
    }

    fn decide(&self, system: &System<'_>, block: usize) -> Vec<(usize, Option<IVec3>)> {
        let (mut exceptions, mut offsets) = (Vec::new(), [DVec3::ZERO; BATCH]);
        let shifts = self.contacts.shifts().map(|shifts| &shifts[block * BLOCK..]);
        for (first, keys) in (0..).step_by(BATCH).zip(self.keys(block).chunks(BATCH)) {
            for (offset, key) in offsets.iter_mut().zip(keys) {
                *offset = self.wrapped(system, key.b()) - self.wrapped(system, key.a());
            }
            for ((place, key), &offset) in (first..).zip(keys).zip(&offsets) {
                let radii =
                    system.radii.map_or(0.0, |radii| radii[key.a() as usize] + radii[key.b() as usize]);
                let is_near = |vector: DVec3| vector.length_squared() < (system.cutoff + radii).powi(2);
                let shift = match shifts {
                    Some(shifts) => IVec3::from(shifts[place]),
                    None if is_near(offset) => continue,
                    // The library gives none where only one image can be in reach.
                    None => -(system.duals * offset).round().as_ivec3(),
                };
                let kept = is_near(offset + system.vectors * shift.as_dvec3()).then_some(shift);
                exceptions.extend((kept != Some(IVec3::ZERO)).then_some((place, kept)));
            }
        }
        exceptions
    }

    fn lengths(&self) -> impl Iterator<Item = usize> + Clone {
        let rejected =
            |own: &[(usize, Option<IVec3>)]| own.iter().filter(|(_, shift)| shift.is_none()).count();
        self.exceptions.iter().enumerate().map(move |(block, own)| self.keys(block).len() - rejected(own))
    }

    pub fn len(&self) -> usize {
        self.lengths().sum()
    }

    fn pairs(&self, block: usize) -> impl Iterator<Item = Pair> {
        let mut exceptions = self.exceptions[block].iter().peekable();
        self.keys(block).iter().enumerate().filter_map(move |(place, key)| {
            let own = exceptions.next_if(|&&(at, _)| at == place);
            let shift = own.map_or(Some(IVec3::ZERO), |&(_, shift)| shift)?;
            Some(Pair { points: [key.a(), key.b()], shift: shift + self.wrap(key.a()) - self.wrap(key.b()) })
        })
    }

    /// A full list has each pair reversed, after them all.
    pub fn column<'py, T: numpy::Element + bytemuck::Pod, const N: usize>(
        &self,
        py: Python<'py>,
        is_full: bool,
        row: impl Fn(Pair) -> [T; N] + Sync,
    ) -> Result<Bound<'py, PyAny>> {
        let halves = 1 + usize::from(is_full);
        let fill = |mut rows: &mut [[T; N]]| {
            let runs = (0..halves).flat_map(|half| self.lengths().enumerate().map(move |run| (half, run)));
            let runs = runs.map(|(half, (block, length))| {
                (half, block, rows.split_off_mut(..length).expect("it was counted"))
            });
            runs.collect::<Vec<_>>().into_par_iter().for_each(|(half, block, rows)| {
                for (own, pair @ Pair { points: [i, j], shift }) in rows.iter_mut().zip(self.pairs(block)) {
                    *own = row(if half == 0 { pair } else { Pair { points: [j, i], shift: -shift } });
                }
            });
        };
        filled(py, halves * self.len(), fill).map(Bound::into_any)
    }
}
