//! Frame after frame: whatever the policy, contacts equal a fresh build's.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Engine, Filter, Particles, Scene, Stats, UpdatePolicy};

use super::model::{Model, Piece, Rules};
use super::strategies::{CELL, Grain, length, model, piece, rules};
use super::verify::Mirror;
use crate::support::{engines, gpu, seeded};

#[derive(Clone, Debug)]
enum Change {
    /// Moves each vertex its own way, by up to so many steps.
    Shake(Index, i64),
    Shift(Index, i64),
    Resize(Index, i64),
    Refilter(Index, Rules),
    Remove(Index),
    Add(Piece),
    Policy(UpdatePolicy),
    Skin(i64),
    Rebuild,
    /// Starts a query that outlives the next changes.
    Overlap,
    Contacts(i64),
    Crossings,
}

fn change() -> impl Strategy<Value = Change> {
    let (body, distance) = (any::<Index>, || select(vec![1, 40, CELL / 4, 3 * CELL]));
    prop_oneof![
        6 => (body(), distance()).prop_map(|(body, steps)| Change::Shake(body, steps)),
        2 => (body(), distance()).prop_map(|(body, steps)| Change::Shift(body, steps)),
        1 => (body(), length(Grain::Fine)).prop_map(|(body, radius)| Change::Resize(body, radius)),
        2 => (body(), rules()).prop_map(|(body, rules)| Change::Refilter(body, rules)),
        1 => body().prop_map(Change::Remove),
        1 => piece(Grain::Fine).prop_map(Change::Add),
        1 => select(vec![UpdatePolicy::Auto, UpdatePolicy::Refit, UpdatePolicy::Rebuild]).prop_map(Change::Policy),
        1 => select(vec![0, 50, CELL]).prop_map(Change::Skin),
        1 => select(vec![Change::Rebuild, Change::Overlap]),
        8 => length(Grain::Fine).prop_map(Change::Contacts),
        3 => Just(Change::Crossings),
    ]
}

/// Changes the model, and returns the piece that the change is to.
fn change_model(model: &mut Model, change: &Change, round: usize) -> usize {
    let count = model.pieces.len();
    let (Change::Shake(body, _)
    | Change::Shift(body, _)
    | Change::Resize(body, _)
    | Change::Refilter(body, _)
    | Change::Remove(body)) = change
    else {
        return count;
    };
    let place = body.index(count);
    let piece = &mut model.pieces[place];
    match *change {
        Change::Shake(_, steps) => {
            for (salt, value) in (round as i64..).zip(piece.vertices.as_flattened_mut()) {
                *value += (salt * 7_368_787 + *value * 31).rem_euclid(2 * steps + 1) - steps;
            }
        }
        Change::Shift(_, steps) => piece.vertices.iter_mut().for_each(|vertex| vertex[round % 3] += steps),
        Change::Resize(_, radius) => piece.radii.fill(radius),
        Change::Refilter(_, rules) => piece.rules = rules,
        _ => drop(model.pieces.remove(place)),
    }
    place
}

fn play(mut model: Model, changes: Vec<Change>) {
    let mut mirrors = engines().map(|engine| Mirror::new(&engine, &model));
    let mut in_flight = Vec::new();
    for (round, change) in changes.into_iter().enumerate() {
        if matches!(change, Change::Remove(_)) && model.pieces.len() == 1 {
            continue;
        }
        let place = change_model(&mut model, &change, round);
        let expected = match &change {
            Change::Contacts(margin) => model.contacts(*margin),
            Change::Overlap => model.contacts(0),
            Change::Crossings => model.crossings(),
            _ => Vec::new(),
        };
        for mirror in &mut mirrors {
            match change {
                Change::Shake(..) | Change::Shift(..) => mirror.set_positions(&model, place),
                Change::Resize(_, radius) => {
                    mirror.scene.set_radius(mirror.ids[place], model.length(radius)).unwrap()
                }
                Change::Refilter(_, rules) => {
                    mirror.scene.set_filter(mirror.ids[place], rules.into()).unwrap()
                }
                Change::Remove(_) => mirror.scene.remove(mirror.ids.remove(place)).unwrap(),
                Change::Add(ref piece) => mirror.add(&model, piece),
                Change::Policy(policy) => mirror.scene.set_update_policy(policy),
                Change::Skin(skin) => mirror.scene.set_skin(model.length(skin)).unwrap(),
                Change::Rebuild => mirror.scene.rebuild(),
                Change::Overlap => {
                    in_flight.push((mirror.scene.start_contacts(&ContactQuery::new()), expected.len()))
                }
                Change::Contacts(margin) => {
                    drop(mirror.check_contacts(&model, margin, &expected));
                    in_flight
                        .drain(..)
                        .for_each(|(pending, count)| assert_eq!(pending.wait().unwrap().len(), count));
                }
                Change::Crossings => drop(mirror.check_crossings(&model, &expected)),
            }
        }
        if let Change::Add(piece) = change {
            model.pieces.push(piece);
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_run_of_changes_gives_the_contacts_of_brute_force(model in model(Grain::Fine), changes in prop::collection::vec(change(), 10..36)) {
        play(model, changes);
    }
}

const COUNT: u64 = 8000;

/// Runs a frame, holds it against a fresh scene's, and returns how many particles were (rebuilt, refitted).
fn frame(scene: &mut Scene, body: tangency::BodyId, centres: &[[f32; 3]]) -> (u64, u64) {
    scene.set_positions(body, centres).unwrap();
    let contacts = scene.contacts(&ContactQuery::new()).unwrap();
    assert_eq!(
        contacts.keys(),
        sand(&Engine::cpu(), centres).0.contacts(&ContactQuery::new()).unwrap().keys()
    );
    upkeep(contacts.stats())
}

fn upkeep(stats: &Stats) -> (u64, u64) {
    (stats.features_rebuilt(), stats.features_refitted())
}

fn sand(engine: &Engine, centres: &[[f32; 3]]) -> (Scene, tangency::BodyId) {
    let mut scene = engine.scene();
    let body = scene.add(Particles::new(centres).radius(0.025)).unwrap();
    (scene, body)
}

fn drifted(seed: u64, frame: u32) -> Vec<[f32; 3]> {
    Generator::new(Preset::Uniform, COUNT as usize).seed(seed).frame(frame).unwrap().positions().to_vec()
}

#[test]
fn a_drifting_scene_is_refitted_until_its_tree_wears() {
    for engine in engines() {
        let (mut scene, body) = sand(&engine, &drifted(0, 0));
        let frames: Vec<_> = (0..40).map(|number| frame(&mut scene, body, &drifted(0, number))).collect();
        assert_eq!(frames[..3], [(COUNT, 0), (0, COUNT), (0, COUNT)]);
        let rebuilds = frames.iter().filter(|&&upkeep| upkeep == (COUNT, 0)).count();
        assert!((2..10).contains(&rebuilds), "{engine:?}: {frames:?}");
        assert_eq!(upkeep(scene.contacts(&ContactQuery::new().margin(0.01)).unwrap().stats()), (0, 0));
    }
}

#[test]
fn a_scrambled_scene_is_rebuilt_at_once_unless_the_caller_orders_otherwise() {
    for engine in engines() {
        let (mut scene, body) = sand(&engine, &drifted(0, 0));
        assert_eq!([0, 1].map(|seed| frame(&mut scene, body, &drifted(seed, 0))), [(COUNT, 0); 2]);
        scene.set_update_policy(UpdatePolicy::Refit);
        assert_eq!(frame(&mut scene, body, &drifted(2, 0)), (0, COUNT));
        scene.rebuild();
        assert_eq!(frame(&mut scene, body, &drifted(2, 0)), (COUNT, 0));
        scene.set_update_policy(UpdatePolicy::Rebuild);
        assert_eq!(frame(&mut scene, body, &drifted(2, 1)), (COUNT, 0));
    }
}

#[test]
fn motion_within_the_skin_needs_no_refit_and_one_escape_does() {
    let (rest, skin) = (drifted(0, 0), 0.01);
    let swayed = |phase: f32| -> Vec<_> {
        rest.iter().map(|centre| centre.map(|x| x + 0.999 * skin * (phase + 90.0 * x).sin())).collect()
    };
    for engine in engines() {
        let (mut scene, body) = sand(&engine, &rest);
        scene.set_skin(skin).unwrap();
        assert_eq!(frame(&mut scene, body, &rest), (COUNT, 0));
        assert_eq!([1.0, 2.0, 3.0].map(|phase| frame(&mut scene, body, &swayed(phase))), [(0, 0); 3]);
        let mut escaped = rest.clone();
        escaped[77] = rest[78];
        assert_eq!([(); 2].map(|()| frame(&mut scene, body, &escaped)), [(0, COUNT), (0, 0)]);
    }
}

#[test]
fn fixed_bodies_cost_no_rebuild_as_others_move_come_and_go() {
    let floor = Generator::new(Preset::Fold, 20_000).frame(0).unwrap();
    for engine in engines() {
        let mut scene = engine.scene();
        scene.set_update_policy(UpdatePolicy::Rebuild);
        scene.add(floor.body(0.0).filter(Filter::new().fixed(true))).unwrap();
        let body = scene.add(Particles::new(&drifted(0, 0)).radius(0.01)).unwrap();
        let rebuilt =
            |scene: &mut Scene| scene.contacts(&ContactQuery::new()).unwrap().stats().features_rebuilt();
        assert_eq!(rebuilt(&mut scene), COUNT + 20_000);
        scene.set_positions(body, &drifted(0, 1)).unwrap();
        assert_eq!(rebuilt(&mut scene), COUNT);
        let more = scene.add(Particles::new(&[[0.5; 3]; 100]).radius(0.01)).unwrap();
        assert_eq!(rebuilt(&mut scene), COUNT + 100);
        scene.remove(more).unwrap();
        assert_eq!(rebuilt(&mut scene), COUNT);
    }
}

#[test]
fn a_steady_cloth_frame_allocates_nothing_and_waits_once() {
    let generator = Generator::new(Preset::Fold, 8000);
    let query = ContactQuery::new().margin(0.6 * generator.edge_length().unwrap());
    let mut scene = gpu().scene();
    let cloth = scene.add(generator.frame(0).unwrap().body(0.0)).unwrap();
    let mut last = 0;
    for number in 0..8 {
        scene.set_positions(cloth, generator.frame(number).unwrap().positions()).unwrap();
        let contacts = scene.contacts(&query).unwrap();
        let (stats, read_ahead) = (contacts.stats(), std::mem::replace(&mut last, contacts.len()) * 17 / 16);
        let waits = if contacts.len() <= read_ahead { 1 } else { 2 };
        assert!(
            number < 2 || (stats.buffers_allocated(), stats.device_waits()) == (0, waits),
            "frame {number}: {stats:?}"
        );
    }
}
