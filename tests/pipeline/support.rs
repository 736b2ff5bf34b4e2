//! Scenes of spheres, and the comparison that most tests of them end in.

use proptest::test_runner::{Config, RngSeed};
use tangency::generate::{Generator, Preset};
use tangency::{Baseline, BodyId, ContactQuery, Contacts, Engine, Particles, Scene};

pub use crate::engines::*;
use crate::oracle::{self, Aabb, Pair, Sphere};

pub const PARTICLES: [Preset; 3] = [Preset::Uniform, Preset::Mixed, Preset::Clustered];

/// Set by `scripts/test-drivers --brief`, after the whole tests have run on the first driver.
pub fn is_brief() -> bool {
    std::env::var_os("TANGENCY_BRIEF").is_some()
}

fn baselines() -> impl Iterator<Item = Engine> {
    Baseline::all().filter(|_| !is_brief()).map(Engine::baseline)
}

pub fn seeded(cases: u32) -> Config {
    let cases = if is_brief() { cases / 4 } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

pub fn generated(preset: Preset, count: usize) -> Vec<Sphere> {
    let body = Generator::new(preset, count).frame(0).unwrap();
    body.positions()
        .iter()
        .zip(body.radii().unwrap())
        .map(|(&[x, y, z], &radius)| [x, y, z, radius])
        .collect()
}

pub fn boxes_around(spheres: &[Sphere]) -> Vec<Aabb> {
    spheres.iter().map(|&[x, y, z, r]| [[x - r, y - r, z - r], [x + r, y + r, z + r]]).collect()
}

pub fn centres(spheres: &[Sphere]) -> Vec<[f32; 3]> {
    spheres.iter().map(|&[x, y, z, _]| [x, y, z]).collect()
}

pub fn add(scene: &mut Scene, spheres: &[Sphere]) -> tangency::Result<BodyId> {
    let radii: Vec<_> = spheres.iter().map(|sphere| sphere[3]).collect();
    scene.add(Particles::new(&centres(spheres)).radii(&radii))
}

pub fn scene_of(engine: &Engine, spheres: &[Sphere]) -> (Scene, BodyId) {
    let mut scene = engine.scene();
    let body = add(&mut scene, spheres).unwrap();
    (scene, body)
}

pub fn pairs(contacts: &Contacts) -> Vec<Pair> {
    contacts.keys().iter().map(|key| [key.a(), key.b()]).collect()
}

/// Names the first difference, where `assert_eq!` would print millions of pairs.
#[track_caller]
pub fn assert_pairs<T: PartialEq + std::fmt::Debug>(engine: &Engine, found: &[T], expected: &[T]) {
    let first = (0..found.len().max(expected.len())).find(|&row| found.get(row) != expected.get(row));
    if let Some(row) = first {
        let (counts, rows) = ((found.len(), expected.len()), (found.get(row), expected.get(row)));
        panic!("{engine:?}: found and expected {counts:?} pairs; row {row} is {rows:?}");
    }
}

/// Holds every gap and normal to the tolerances of docs/library.md.
#[track_caller]
pub fn assert_geometry(contacts: &Contacts, spheres: &[Sphere], margin: f32) {
    assert_eq!(contacts.geometry().unwrap().len(), contacts.len());
    for (key, geometry) in contacts.keys().iter().zip(contacts.geometry().unwrap()) {
        let (a, b) = (spheres[key.a() as usize], spheres[key.b() as usize]);
        let offset = oracle::offset(a, b);
        let distance = offset.iter().map(|x| x * x).sum::<f64>().sqrt();
        let error = f64::from(geometry.gap()) - (distance - oracle::reach(a, b, 0.0));
        assert!(
            error.abs() <= 2e-6 * oracle::reach(a, b, margin) + 2e-30,
            "{key:?} {geometry:?}: gap off by {error:e}"
        );
        assert!(geometry.gap() <= margin, "{key:?} {geometry:?}");

        let normal = geometry.normal().map(f64::from);
        assert!(
            (normal.iter().map(|x| x * x).sum::<f64>().sqrt() - 1.0).abs() <= 2e-6,
            "{key:?} {geometry:?}"
        );
        if distance > 2e-30 {
            assert!(
                (0..3).all(|axis| (normal[axis] - offset[axis] / distance).abs() <= 2e-6),
                "{key:?} {geometry:?}"
            );
        }
    }
}

/// Runs a query, and checks its pairs, their order and their geometry.
#[track_caller]
pub fn check_on(engine: &Engine, spheres: &[Sphere], margin: f32, expected: &[Pair]) -> Contacts {
    let contacts = scene_of(engine, spheres).0.contacts(&ContactQuery::new().margin(margin)).unwrap();
    assert_pairs(engine, &pairs(&contacts), expected);
    assert_geometry(&contacts, spheres, margin);
    contacts
}

/// Both backends, and the baselines.
pub fn broadphases() -> impl Iterator<Item = Engine> {
    engines().into_iter().chain(baselines())
}

/// [`check_on`] the CPU and then the GPU, and on the baselines too unless there are millions.
#[track_caller]
pub fn check(spheres: &[Sphere], margin: f32, expected: &[Pair]) -> [Contacts; 2] {
    for baseline in baselines().filter(|_| spheres.len() < 1_000_000) {
        check_on(&baseline, spheres, margin, expected);
    }
    engines().map(|engine| check_on(&engine, spheres, margin, expected))
}

#[track_caller]
pub fn check_against_brute_force(spheres: &[Sphere], margin: f32) -> [Contacts; 2] {
    check(spheres, margin, &oracle::brute_force(spheres, margin))
}
