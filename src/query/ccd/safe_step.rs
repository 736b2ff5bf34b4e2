//! How much of a motion is free of collision.

use crate::job::Found;
use crate::query::contacts::{Contact, Contacts};
use crate::types::Impact;

/// The largest fraction of the motion that is free of collision, and the pairs that bear on it.
#[derive(Clone, Debug)]
#[doc(alias("toi", "max_step_size"))]
pub struct SafeStep {
    fraction: f32,
    /// Its place in `pairs`.
    limiting: Option<usize>,
    pairs: Contacts,
}

impl SafeStep {
    /// From 0 to 1. No pair collides before it, and none that starts within the margin has come closer
    /// than the [`resting_fraction`](crate::SweepQuery::resting_fraction) of its distance.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }

    /// The pair that keeps the fraction below 1, if any does.
    pub fn limiting_pair(&self) -> Option<Contact> {
        self.pairs.get(self.limiting?)
    }

    /// The pairs whose cores start at distance zero. They limit nothing, and so may pass through each other.
    pub fn stuck_pairs(&self) -> impl Iterator<Item = Contact> {
        self.pairs.iter().filter(|pair| pair.impact().is_some_and(|impact| impact.is_stuck()))
    }

    /// The limiting pair and the stuck ones together, with the query's [`stats`](Contacts::stats).
    pub fn pairs(&self) -> &Contacts {
        &self.pairs
    }
}

impl Contacts {
    /// For a [sweep](crate::Scene::sweep), the safe step that its pairs allow.
    pub fn safe_step(&self) -> Option<SafeStep> {
        self.is_swept.then(|| self.limit())
    }

    /// For a [sweep](crate::Scene::sweep), the least [safe step](Impact::safe_step) of the pairs that
    /// each vertex is part of, or 1. Vertices are numbered [through the scene](crate::Scene::first_feature).
    pub fn earliest_impacts(&self) -> Option<Vec<f32>> {
        let (impacts, mut earliest) = (self.impacts()?, vec![1.0f32; self.numbering.counts()[0]]);
        for (key, impact) in self.keys().iter().zip(impacts) {
            for (kind, number) in key.kind().features().into_iter().zip([key.a(), key.b()]) {
                for vertex in self.numbering.vertices(kind, number) {
                    earliest[vertex] = earliest[vertex].min(impact.safe_step);
                }
            }
        }
        Some(earliest)
    }

    pub(crate) fn limit(&self) -> SafeStep {
        let Found { keys, geometry, impacts, shifts, t_max, stats, .. } = &self.found;
        let free = (0..keys.len()).filter(|&place| !impacts[place].is_stuck());
        let first = free.min_by_key(|&place| (impacts[place].safe_step.to_bits(), self.found.name(place)));
        let fraction = first.map_or(1.0, |place| impacts[place].safe_step).min(t_max.unwrap_or(1.0));
        let first = first.filter(|_| fraction < 1.0);

        let is_kept = |&place: &usize| Some(place) == first || Impact::is_stuck(&impacts[place]);
        let kept: Vec<_> = (0..keys.len()).filter(is_kept).collect();
        let found = Found {
            keys: kept.iter().map(|&place| keys[place]).collect(),
            geometry: kept.iter().filter_map(|&place| geometry.get(place).copied()).collect(),
            impacts: kept.iter().map(|&place| impacts[place]).collect(),
            shifts: shifts.as_ref().map(|shifts| kept.iter().map(|&place| shifts[place]).collect()),
            t_max: *t_max,
            stats: stats.clone(),
            ..Found::default()
        };
        let pairs = Self { found, numbering: self.numbering.clone(), obbs: self.obbs.clone(), ..*self };
        SafeStep { fraction, limiting: kept.iter().position(|&place| Some(place) == first), pairs }
    }
}
