//! What a backend hands back.

use std::sync::Arc;

use rayon::prelude::*;

use super::cast::PackedHit;
use super::sampling::blocks::History;
use super::sampling::pairs::Sampled;
use super::winding::Location;
use crate::types::{ContactGeometry, ContactKey, Estimate, Impact, Result, Stats, memory};

/// A job's packed results. One handed to a backend only lends its memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    pub keys: Vec<ContactKey>,
    /// Empty unless the job asked for it.
    pub geometry: Vec<ContactGeometry>,
    /// Empty unless the job has them.
    pub impacts: Vec<Impact>,
    /// Set once a periodic job's keys are [unpacked](super::Input::unpack_images).
    pub shifts: Option<Vec<[i32; 3]>>,
    pub hits: Vec<PackedHit>,
    /// Whether the backend has left only the wanted hits, in order.
    pub hits_are_ranked: bool,
    /// One for each point of an inside test.
    pub locations: Vec<Location>,
    /// The time up to which the pairs that a sweep dropped are proven clear.
    pub t_max: Option<f32>,
    pub stats: Stats,
    pub sampled: Option<Sampled>,
    pub estimate: Option<Estimate>,
    /// For a frame that was sampled by blocks.
    pub weights: Option<Vec<f32>>,
    pub history: Option<Arc<History>>,
    /// Only lends its memory to `weights`.
    pub spare_weights: Vec<f32>,
}

impl Found {
    /// Keeps nothing but the memory.
    pub fn reset(mut self) -> Self {
        self.impacts.clear();
        Self {
            keys: self.keys,
            geometry: self.geometry,
            impacts: self.impacts,
            spare_weights: self.weights.unwrap_or(self.spare_weights),
            ..Self::default()
        }
    }

    /// What orders a contact, and tells it from every other.
    pub fn name(&self, place: usize) -> (ContactKey, [i32; 3]) {
        (self.keys[place], self.shifts.as_ref().map_or([0; 3], |shifts| shifts[place]))
    }

    pub fn sort(&mut self) -> Result<()> {
        fn reorder<T: Copy + Send + Sync>(values: &mut Vec<T>, order: &[usize]) -> Result<()> {
            if !values.is_empty() {
                *values = memory::collect(order.par_iter().map(|&place| values[place]))?;
            }
            Ok(())
        }
        let mut order = memory::collect((0..self.keys.len()).into_par_iter())?;
        order.par_sort_by_key(|&place| self.name(place));
        reorder(&mut self.geometry, &order)?;
        reorder(&mut self.impacts, &order)?;
        self.shifts.iter_mut().try_for_each(|shifts| reorder(shifts, &order))?;
        reorder(&mut self.keys, &order)
    }

    /// Adds the pairs of another part of the same query in open space. If it is `ordered`, so are both.
    pub fn join(&mut self, other: Self, ordered: bool) -> Result<()> {
        let needs_sort = ordered && !self.keys.is_empty() && !other.keys.is_empty();
        self.stats.add(&other.stats);
        self.t_max = self.t_max.into_iter().chain(other.t_max).reduce(f32::min);
        if let Some(shifts) = &mut self.shifts {
            memory::extend(shifts, std::iter::repeat_n([0; 3], other.keys.len()))?;
        }
        memory::extend(&mut self.keys, other.keys.into_iter())?;
        memory::extend(&mut self.geometry, other.geometry.into_iter())?;
        memory::extend(&mut self.impacts, other.impacts.into_iter())?;
        if needs_sort { self.sort() } else { Ok(()) }
    }

    /// Keeps the contacts whose index and key pass `keep`.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, ContactKey) -> bool) {
        let mut kept = 0;
        for place in 0..self.keys.len() {
            if keep(place, self.keys[place]) {
                self.keys[kept] = self.keys[place];
                if !self.geometry.is_empty() {
                    self.geometry[kept] = self.geometry[place];
                }
                if !self.impacts.is_empty() {
                    self.impacts[kept] = self.impacts[place];
                }
                if let Some(shifts) = &mut self.shifts {
                    shifts[kept] = shifts[place];
                }
                kept += 1;
            }
        }
        self.keys.truncate(kept);
        self.geometry.truncate(kept);
        self.impacts.truncate(kept);
        self.shifts.iter_mut().for_each(|shifts| shifts.truncate(kept));
    }
}
