//! Measures of sampling that the tests on public data share.

use tangency::{BodyData, ContactQuery, Contacts, Engine, Sampler, SamplingMethod, Scene};

/// A body held still, and its exact contacts.
pub struct Still {
    scene: Scene,
    query: ContactQuery,
    pub exact: Contacts,
}

impl Still {
    pub fn new(engine: &Engine, body: &BodyData, margin: f32) -> Self {
        let mut scene = engine.scene();
        scene.add(body.body(0.0)).unwrap();
        Self::of(scene, margin)
    }

    pub fn of(mut scene: Scene, margin: f32) -> Self {
        let query = ContactQuery::new().margin(margin).geometry(false);
        Self { exact: scene.contacts(&query).unwrap(), scene, query }
    }

    /// So much of the exact query's pair tests.
    pub fn budget(&self, share: f64) -> u64 {
        (share * self.exact.stats().pair_tests() as f64) as u64
    }

    #[track_caller]
    pub fn sample(&mut self, sampler: &mut Sampler) -> Contacts {
        let sampled = self.scene.sample(&self.query, sampler).unwrap();
        assert_sound(&sampled, &self.exact, sampler.budget());
        assert!(!sampled.estimate().unwrap().is_exact());
        sampled
    }

    /// How many frames it takes to find every contact with a budget of twice their number, if at most 100.
    pub fn frames_to_find_all(&mut self, method: SamplingMethod) -> Option<usize> {
        let mut sampler = Sampler::new(2 * self.exact.len() as u64).method(method);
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

    /// Checks the last of so many frames, for each of 200 seeds. The interval must hold the true count for nine in ten.
    /// Neither the estimate nor a weighted sum may be off on average by more than chance explains.
    #[track_caller]
    pub fn assert_honest(&mut self, budget: u64, frames: usize) {
        const SEEDS: u64 = 200;
        // Neighbouring features get about the same, so this shows a region that is favoured.
        let sum = |contacts: &Contacts, weight: &dyn Fn(usize) -> f32| -> f64 {
            (0..contacts.len())
                .map(|row| f64::from(weight(row)) * f64::from(contacts.keys()[row].a() + 1))
                .sum()
        };
        let (count, truth) = (self.exact.len() as u64, sum(&self.exact, &|_| 1.0));
        let (mut held, mut ratios) = (0, [Vec::new(), Vec::new()]);
        for seed in 0..SEEDS {
            let mut sampler = Sampler::new(budget).seed(seed);
            let sampled = (0..frames).map(|_| self.sample(&mut sampler)).reduce(|_, next| next).unwrap();
            let (estimate, weights) = (sampled.estimate().unwrap(), sampled.sample_weights().unwrap());
            held += u64::from((estimate.low()..=estimate.high()).contains(&count));
            ratios[0].push(estimate.contacts() as f64 / count as f64);
            ratios[1].push(sum(&sampled, &|row| weights[row]) / truth);
        }
        let errors = ratios.map(|ratios| {
            let mean = ratios.iter().sum::<f64>() / SEEDS as f64;
            (mean - 1.0, ratios.iter().map(|ratio| (ratio - mean).powi(2)).sum::<f64>().sqrt() / SEEDS as f64)
        });
        println!(
            "budget {budget}, frame {frames}: held {held} of {SEEDS}; bias and standard error {errors:.4?}"
        );
        assert!(held >= SEEDS * 9 / 10);
        assert!(errors.iter().all(|(bias, error)| bias.abs() <= 4.0 * error + 1e-5));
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
pub fn assert_sound(sampled: &Contacts, exact: &Contacts, budget: u64) {
    let name =
        |contacts: &Contacts, row: usize| (contacts.keys()[row], contacts.shifts().map(|shifts| shifts[row]));
    let mut rest = (0..exact.len()).map(|row| name(exact, row));
    assert_eq!(
        (0..sampled.len()).map(|row| name(sampled, row)).find(|own| !rest.any(|other| other == *own)),
        None
    );
    assert!(sampled.stats().pair_tests() <= budget, "{:?}", sampled.stats());
    let (found, estimate) = (sampled.len() as u64, sampled.estimate().unwrap());
    assert!([found, estimate.low(), estimate.contacts(), estimate.high()].is_sorted(), "{estimate:?}");
    assert!(if estimate.is_exact() { sampled.len() == exact.len() } else { estimate.high() > found });
    if let Some(weights) = sampled.sample_weights() {
        assert!(weights.len() == sampled.len() && weights.iter().all(|&weight| weight >= 1.0));
        assert!(!estimate.is_exact() || weights.iter().all(|&weight| weight == 1.0));
    }
}

pub fn by_pairs(budget: u64) -> Sampler {
    Sampler::new(budget).method(SamplingMethod::Pairs)
}

/// Only random pairs, with or without the hierarchy.
pub fn plain(sampler: Sampler, hierarchy: bool) -> Sampler {
    sampler.hierarchy(hierarchy).bias(false).descent(false).active_pairs(false)
}
