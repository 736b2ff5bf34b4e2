//! What a backend hands back.

use rayon::prelude::*;

use super::probing::PackedHit;
use super::sampling::Sampled;
use crate::{ContactGeometry, ContactKey, Estimate, Impact, Result, Stats, memory};

/// A job's packed results. One handed to a backend only lends its memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    pub keys: Vec<ContactKey>,
    /// Empty unless the job asked for it.
    pub geometry: Vec<ContactGeometry>,
    /// Empty unless the job has them.
    pub impacts: Vec<Impact>,
    pub hits: Vec<PackedHit>,
    /// The time up to which the pairs that a sweep dropped are proven clear.
    pub horizon: Option<f32>,
    pub stats: Stats,
    pub sampled: Option<Sampled>,
    pub estimate: Option<Estimate>,
}

impl Found {
    /// Keeps nothing but the memory.
    pub fn reset(mut self) -> Self {
        self.impacts.clear();
        Self { keys: self.keys, geometry: self.geometry, impacts: self.impacts, ..Self::default() }
    }

    pub fn sort(&mut self) -> Result<()> {
        fn reorder<T: Copy + Send + Sync>(values: &mut Vec<T>, order: &[usize]) -> Result<()> {
            if !values.is_empty() {
                *values = memory::collect(order.par_iter().map(|&place| values[place]))?;
            }
            Ok(())
        }
        let mut order = memory::collect((0..self.keys.len()).into_par_iter())?;
        order.par_sort_by_key(|&place| self.keys[place]);
        reorder(&mut self.geometry, &order)?;
        reorder(&mut self.impacts, &order)?;
        reorder(&mut self.keys, &order)
    }

    /// Goes through the contacts from `first` on, and keeps those for which `keep` gives a key.
    pub fn retain_from(
        &mut self,
        first: usize,
        mut keep: impl FnMut(usize, ContactKey) -> Option<ContactKey>,
    ) {
        let mut kept = first;
        for place in first..self.keys.len() {
            if let Some(key) = keep(place, self.keys[place]) {
                self.keys[kept] = key;
                if !self.geometry.is_empty() {
                    self.geometry[kept] = self.geometry[place];
                }
                if !self.impacts.is_empty() {
                    self.impacts[kept] = self.impacts[place];
                }
                kept += 1;
            }
        }
        self.keys.truncate(kept);
        self.geometry.truncate(kept);
        self.impacts.truncate(kept);
    }
}
