//! Measures of sampling that the tests on public data share.

use tangency::{BodyData, ContactKey, ContactQuery, Contacts, Engine, Sampler, Scene};

/// A body held still, and its exact contacts.
pub struct Still {
    scene: Scene,
    query: ContactQuery,
    pub exact: Contacts,
}

impl Still {
    pub fn new(engine: &Engine, body: &BodyData, margin: f32) -> Self {
        let (mut scene, query) = (engine.scene(), ContactQuery::new().margin(margin).geometry(false));
        scene.add(body.body(0.0)).unwrap();
        Self { exact: scene.contacts(&query).unwrap(), scene, query }
    }

    #[track_caller]
    pub fn sample(&mut self, sampler: &mut Sampler) -> Contacts {
        let sampled = self.scene.sample(&self.query, sampler).unwrap();
        assert_sound(&sampled, self.exact.keys(), sampler.budget());
        assert!(!sampled.estimate().unwrap().is_exact());
        sampled
    }

    /// How many frames it takes to find every contact with a budget of twice their number, if at most 100.
    pub fn frames_to_find_all(&mut self) -> Option<usize> {
        let mut sampler = Sampler::new(2 * self.exact.len() as u64);
        (1..=100).find(|_| self.sample(&mut sampler).len() == self.exact.len())
    }

    /// Of so many seeds: how many give an interval that holds the true count, and the furthest that an
    /// end of one lies from its estimate, as a share of the true count.
    pub fn intervals(&mut self, seeds: u64, sampler: &Sampler) -> (u64, f64) {
        let (count, mut held, mut widest) = (self.exact.len() as u64, 0, 0);
        for seed in 0..seeds {
            let estimate = self.sample(&mut sampler.clone().seed(seed)).estimate().unwrap();
            held += u64::from((estimate.low()..=estimate.high()).contains(&count));
            widest =
                widest.max(estimate.high() - estimate.contacts()).max(estimate.contacts() - estimate.low());
        }
        (held, widest as f64 / count as f64)
    }

    /// The tests that it takes to have found 1% of the contacts. Frames of the sampler's budget follow
    /// each other, and the last counts in part.
    pub fn tests_for_one_percent(&mut self, mut sampler: Sampler) -> f64 {
        let (wanted, mut found, mut tests) = (self.exact.len() / 100, std::collections::HashSet::new(), 0.0);
        loop {
            let (before, sampled) = (found.len(), self.sample(&mut sampler));
            found.extend(sampled.keys().iter().copied());
            let share = (wanted - before) as f64 / (found.len() - before) as f64;
            tests += sampled.stats().pair_tests() as f64 * share.min(1.0);
            if found.len() >= wanted {
                return tests;
            }
        }
    }
}

/// Every contact is real and comes once, in order, and the budget holds.
#[track_caller]
pub fn assert_sound(sampled: &Contacts, exact: &[ContactKey], budget: u64) {
    assert!(sampled.keys().is_sorted_by(|a, b| a < b));
    assert_eq!(sampled.keys().iter().find(|key| exact.binary_search(key).is_err()), None);
    assert!(sampled.stats().pair_tests() <= budget, "{:?}", sampled.stats());
    let (found, estimate) = (sampled.len() as u64, sampled.estimate().unwrap());
    assert!([found, estimate.low(), estimate.contacts(), estimate.high()].is_sorted(), "{estimate:?}");
    assert!(if estimate.is_exact() { sampled.keys() == exact } else { estimate.high() > found });
}

/// Only random pairs, with or without the hierarchy.
pub fn plain(sampler: Sampler, hierarchy: bool) -> Sampler {
    sampler.hierarchy(hierarchy).bias(false).descent(false).active_pairs(false)
}
