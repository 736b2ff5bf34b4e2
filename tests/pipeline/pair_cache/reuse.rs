//! Which steps reuse pairs, by their work counts.

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::glam::{Quat, Vec3};
use tangency::{
    BodyId, ContactQuery, CrossingQuery, Error, Filter, Mesh, Particles, PeriodicBox, Stage, Stats,
    SweepQuery, UpdatePolicy,
};

use super::twins::{Backend, Twins, in_cube, on_backends, vectors};
use crate::support::cramped_gpu;

const STEPS: usize = 40;

on_backends! {
    [cpu = Cpu, gpu = Gpu, resident = Resident]:
    creeping_particles_need_no_traversal_in_most_steps,
    grains_that_arrive_cost_one_search,
    a_few_fliers_are_searched_for_alone,
    fliers_meet_each_other_and_stay_out_of_the_cache,
    falling_and_tumbling_together_keeps_the_cache,
    wrapping_and_shearing_a_cell_keeps_the_cache,
    motion_too_large_for_a_cache_costs_no_further_pair_test,
    a_skin_that_does_not_pay_is_tried_ever_more_rarely,
    a_cache_for_a_wide_margin_serves_no_narrow_query_and_gives_way,
    a_cache_that_overflows_costs_no_rebuild,
    only_the_default_policy_or_a_given_skin_caches,
}
on_backends! {
    [cpu = Cpu, gpu = Gpu]:
    a_few_particles_beside_a_large_resting_mesh_are_simply_searched,
    the_limit_counts_each_contact_once_and_no_cached_pair,
    a_line_search_takes_its_candidates_from_the_cache_even_above_a_huge_floor,
    crossings_keep_a_list_beside_that_of_contacts,
}

struct Sand {
    twins: Twins,
    body: BodyId,
    radius: f32,
    centres: Vec<Vec3>,
    velocities: Vec<Vec3>,
}

impl Sand {
    /// `speed` is in radii a step, on each axis.
    fn new(backend: Backend, speed: f32) -> Self {
        // Software adapters are slow.
        let count = if backend == Backend::Cpu { 8000 } else { 1600 };
        let (data, mut random) =
            (Generator::new(Preset::Uniform, count).frame(0).unwrap(), Rng::with_seed(1));
        let (mut twins, radius, centres) =
            (Twins::new(backend), data.radii().unwrap()[0], vectors(data.positions()));
        let velocities = centres.iter().map(|_| speed * radius * in_cube(&mut random)).collect();
        Self { body: twins.add(data.body(0.0)), twins, radius, centres, velocities }
    }

    /// Each particle is put where `place` takes it.
    fn step(&mut self, place: impl Fn(Vec3) -> Vec3) -> Stats {
        self.centres.iter_mut().zip(&self.velocities).for_each(|(centre, velocity)| *centre += velocity);
        self.twins
            .set_positions(self.body, &self.centres.iter().map(|&centre| place(centre)).collect::<Vec<_>>());
        self.twins.contacts(&ContactQuery::new()).stats().clone()
    }

    fn steps(&mut self) -> Vec<Stats> {
        (0..STEPS).map(|_| self.step(|centre| centre)).collect()
    }
}

pub(super) fn only_retests(stats: &Stats) -> bool {
    let bvh_work = stats.nodes_visited() + stats.features_rebuilt() + stats.features_refitted();
    stats.pairs_reused() > 0 && bvh_work == 0 && stats.time(Stage::Sort).is_none_or(|time| time.is_zero())
}

#[track_caller]
fn assert_mostly_retests(steps: &[Stats]) {
    let retests: Vec<_> = steps.iter().map(only_retests).collect();
    assert!(retests.iter().filter(|&&only| only).count() >= STEPS - 6, "{retests:?}");
}

fn creeping_particles_need_no_traversal_in_most_steps(backend: Backend) {
    let steps = Sand::new(backend, 0.002).steps();
    assert_mostly_retests(&steps);
    let working = |stats: &Stats| stats.dispatches() - stats.dispatches_skipped();
    assert!(steps.iter().filter(|stats| only_retests(stats)).all(|stats| working(stats) <= 8));
}

#[test]
fn a_small_device_reuses_what_fits_and_pages_the_rest() {
    let data = Generator::new(Preset::Uniform, 1000).frame(0).unwrap();
    let mut twins = Twins::on(cramped_gpu(), Backend::Gpu);
    twins.add(data.body(0.0));
    for (margin, fits) in [(0.0, true), (0.3, false)] {
        let reused =
            [(); 24].map(|()| twins.contacts(&ContactQuery::new().margin(margin)).stats().pairs_reused());
        assert_eq!(reused[23] > 0, fits);
    }
}

#[test]
fn grains_that_leave_keep_the_cpus_cache() {
    let mut sand = Sand::new(Backend::Cpu, 0.002);
    let step = |step: u32| {
        sand.twins.both(|scene| scene.set_enabled(sand.body, &[7 * step, 7 * step + 1], false));
        sand.step(|centre| centre)
    };
    assert_mostly_retests(&(0..STEPS as u32).map(step).collect::<Vec<_>>());
}

fn grains_that_arrive_cost_one_search(backend: Backend) {
    let mut sand = Sand::new(backend, 0.002);
    sand.steps();
    for _batch in 0..4 {
        sand.twins.both(|scene| scene.append_particles(sand.body, &[[0.5; 3]], &[sand.radius]));
        sand.centres.push(Vec3::splat(0.5));
        let steps = [(); 5].map(|()| only_retests(&sand.step(|centre| centre)));
        assert_eq!(steps, [false, true, true, true, true]);
    }
}

fn a_few_fliers_are_searched_for_alone(backend: Backend) {
    let mut sand = Sand::new(backend, 0.002);
    sand.velocities.iter_mut().step_by(100).for_each(|velocity| *velocity *= 500.0);
    let steps = sand.steps();
    assert!(steps.iter().filter(|stats| stats.pairs_reused() > 0).count() >= STEPS - 6);
    assert!(steps.iter().all(|stats| stats.nodes_visited() > 0));
    let bvh_work = |stats: &Stats| stats.features_rebuilt() + stats.features_refitted();
    assert!(steps.iter().all(|stats| stats.pairs_reused() == 0 || bvh_work(stats) == 0));
}

/// Two leave their places for the same spot, which is far from both, while all else turns.
fn fliers_meet_each_other_and_stay_out_of_the_cache(backend: Backend) {
    let mut sand = Sand::new(backend, 0.002);
    for _ in 0..5 {
        sand.step(|centre| centre);
    }
    let (homes, body) = ([sand.centres[3], sand.centres[700]], sand.body);
    for places in [[Vec3::splat(0.5); 2], [Vec3::splat(2.0); 2], [homes[1], homes[0]], homes] {
        [sand.centres[3], sand.centres[700]] = places;
        let turned: Vec<_> = sand.centres.iter().map(|&centre| Quat::from_rotation_z(0.3) * centre).collect();
        sand.twins.set_positions(body, &turned);
        let contacts = sand.twins.contacts(&ContactQuery::new());
        let have_met = contacts.keys().iter().any(|key| [key.a(), key.b()] == [3, 700]);
        assert_eq!(have_met, places[0] == places[1]);
        assert!(contacts.stats().pairs_reused() > 0);
    }
}

fn falling_and_tumbling_together_keeps_the_cache(backend: Backend) {
    let mut sand = Sand::new(backend, 0.002);
    let tumble = |step: usize| {
        let turn = Quat::from_scaled_axis(Vec3::new(0.01, 0.02, 0.03) * step as f32);
        sand.step(|centre| turn * centre - Vec3::Y * step as f32)
    };
    assert_mostly_retests(&(0..STEPS).map(tumble).collect::<Vec<_>>());
}

fn wrapping_and_shearing_a_cell_keeps_the_cache(backend: Backend) {
    let mut sand = Sand::new(backend, 0.002);
    let shear = |step: usize| {
        let sides = [[1.0, 0.0, 0.0], [0.0002 * step as f32, 1.0, 0.0], [0.0, 0.0, 1.0]];
        sand.twins.both(|scene| scene.set_periodic_box(Some(PeriodicBox::from_vectors([0.0; 3], sides))));
        sand.step(|centre| {
            let wrapped = centre.rem_euclid(Vec3::ONE);
            wrapped + Vec3::X * sides[1][0] * wrapped.y
        })
    };
    assert_mostly_retests(&(0..STEPS).map(shear).collect::<Vec<_>>());
}

fn motion_too_large_for_a_cache_costs_no_further_pair_test(backend: Backend) {
    let [mut auto, mut uncached] = [(); 2].map(|()| Sand::new(backend, 0.3));
    uncached.twins.cached.set_update_policy(UpdatePolicy::Refit);
    let tests = |sand: &mut Sand| sand.steps().iter().map(Stats::pair_tests).collect::<Vec<_>>();
    assert_eq!(tests(&mut auto), tests(&mut uncached));
}

fn a_skin_that_does_not_pay_is_tried_ever_more_rarely(backend: Backend) {
    let plain: u64 = Sand::new(backend, 0.3).steps().iter().map(Stats::nodes_visited).sum();
    // One is outrun in a step, and the other would cache every pair there is.
    for skin in [0.01, 100.0] {
        let mut sand = Sand::new(backend, 0.3);
        sand.twins.cached.set_skin(skin * sand.radius).unwrap();
        let steps = sand.steps();
        assert!(steps.iter().all(|stats| stats.pairs_reused() == 0));
        assert!(skin > 1.0 || steps.iter().map(Stats::nodes_visited).sum::<u64>() < plain * 11 / 10);
    }
}

fn a_few_particles_beside_a_large_resting_mesh_are_simply_searched(backend: Backend) {
    let terrain = Generator::new(Preset::Fold, 20_000).frame(0).unwrap();
    for (filter, skin) in [(Filter::new().self_collision(false), 0.0), (Filter::new().fixed(true), 0.01)] {
        let mut twins = Twins::new(backend);
        twins.cached.set_skin(skin).unwrap();
        twins.add(terrain.body(0.0).filter(filter));
        let balls = twins.add(Particles::new(&[[0.0; 3]; 2]).radius(0.01));
        for step in 0..8 {
            twins.set_positions(balls, &[Vec3::ZERO, Vec3::X * 1e-5 * step as f32]);
            let contacts = twins.contacts(&ContactQuery::new());
            assert!(!contacts.is_empty() && contacts.stats().pairs_reused() == 0);
        }
    }
}

fn a_cache_for_a_wide_margin_serves_no_narrow_query_and_gives_way(backend: Backend) {
    let mut sand = Sand::new(backend, 0.002);
    let wide = ContactQuery::new().margin(6.0 * sand.radius);
    let reused = [(); 4].map(|()| sand.twins.contacts(&wide).stats().pairs_reused());
    let steps = sand.steps();
    assert!(steps.iter().all(|stats| stats.pair_tests() < reused[3] / 10));
    assert!(steps.iter().filter(|stats| only_retests(stats)).count() > STEPS / 3);
}

fn a_cache_that_overflows_costs_no_rebuild(backend: Backend) {
    let mut sand = Sand::new(backend, 0.002);
    sand.twins.cached.set_skin(100.0 * sand.radius).unwrap();
    assert!(sand.steps()[1..].iter().all(|stats| stats.features_rebuilt() + stats.pairs_reused() == 0));
}

fn only_the_default_policy_or_a_given_skin_caches(backend: Backend) {
    for (policy, skin, is_cached) in [
        (UpdatePolicy::Rebuild, 0.3, false),
        (UpdatePolicy::Refit, 0.0, false),
        (UpdatePolicy::Refit, 0.3, true),
        (UpdatePolicy::Auto, 0.3, true),
    ] {
        let mut sand = Sand::new(backend, 0.002);
        sand.twins.cached.set_update_policy(policy);
        sand.twins.cached.set_skin(skin * sand.radius).unwrap();
        assert!(sand.steps()[1..].iter().all(|stats| only_retests(stats) == is_cached), "{policy:?} {skin}");
        sand.twins.cached.rebuild();
        assert_eq!(sand.step(|centre| centre).pairs_reused(), 0);
    }
}

fn the_limit_counts_each_contact_once_and_no_cached_pair(backend: Backend) {
    let mut sand = Sand::new(backend, 0.002);
    sand.velocities.iter_mut().step_by(100).for_each(|velocity| *velocity *= 100.0);
    for _ in 0..3 {
        sand.steps();
        let count = sand.twins.contacts(&ContactQuery::new()).len() as u64;
        assert!(sand.twins.contacts(&ContactQuery::new().max_contacts(count)).stats().pairs_reused() > count);
        let refused = sand.twins.cached.contacts(&ContactQuery::new().max_contacts(count - 1));
        assert!(matches!(refused, Err(Error::TooManyContacts { limit, .. }) if limit == count - 1));
    }
}

fn a_line_search_takes_its_candidates_from_the_cache_even_above_a_huge_floor(backend: Backend) {
    let generator = Generator::new(Preset::Fold, 4000);
    let [from, to] = [0, 1].map(|frame| generator.frame(frame).unwrap());
    let (mut twins, margin) = (Twins::new(backend), 0.16 * generator.edge_length().unwrap());
    let cloth = twins.add(from.body(0.0));
    twins.add(Mesh::new(&[[-1e3, -1e3, 0.0], [1e3, -1e3, 0.0], [0.0, 1e3, 0.0]], &[[0, 1, 2]]));
    let at = |share: f32| -> Vec<_> {
        let paths = vectors(from.positions()).into_iter().zip(vectors(to.positions()));
        paths.map(|(from, to)| from.lerp(to, share / 100.0).into()).collect()
    };
    for step in 0..8 {
        let start = at(step as f32);
        twins.both(|scene| scene.set_positions(cloth, &start));
        let mut reused = vec![twins.contacts(&ContactQuery::new().margin(margin)).stats().pairs_reused()];
        for length in [1.0, 0.5] {
            twins.both(|scene| scene.set_motion(cloth, &start, &at(step as f32 + length)));
            reused.push(twins.safe_step(&SweepQuery::new()).pairs_reused());
            reused.push(twins.sweep(&SweepQuery::new().margin(margin)).stats().pairs_reused());
        }
        assert!(step < 2 || reused.iter().all(|&count| count > 0), "{step}: {reused:?}");
    }
}

fn crossings_keep_a_list_beside_that_of_contacts(backend: Backend) {
    let generator = Generator::new(Preset::Fold, 2000);
    let (sheet, edge) = (generator.frame(0).unwrap(), generator.edge_length().unwrap());
    let (mut twins, mut counts) = (Twins::new(backend), Vec::new());
    twins.add(sheet.body(0.0));
    let other = twins.add(sheet.body(0.0));
    let step = |step: usize| {
        let place = |point| Quat::from_rotation_x(1.0) * point + Vec3::splat(0.001 * edge * step as f32);
        twins.set_positions(other, &vectors(sheet.positions()).into_iter().map(place).collect::<Vec<_>>());
        let (contacts, crossings) =
            (twins.contacts(&ContactQuery::new()), twins.crossings(&CrossingQuery::new()));
        assert_eq!(twins.crossings(&CrossingQuery::new().adjacent(true)).stats().pairs_reused(), 0);
        counts.push(crossings.len());
        (contacts.stats().clone(), crossings.stats().clone())
    };
    let (contacts, crossings): (Vec<_>, Vec<_>) = (0..STEPS).map(step).unzip();
    assert_mostly_retests(&contacts);
    assert_mostly_retests(&crossings);
    assert!(counts.iter().any(|&count| count != counts[0]));
}
