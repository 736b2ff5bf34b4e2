//! A surface contact's force and history, as it slides over a floor.

use fastrand::Rng;
use tangency::glam::{Quat, Vec3};
use tangency::{ContactQuery, Contacts, Filter, Particles, Tracker};

use crate::caller::{download, whole_frame};
use crate::shapes::{Chain, FIXED, Shape, askew, noise};
use crate::support::{engines, gpu};

const RADIUS: f32 = 0.1;
const OVERLAP: f32 = 0.002;
const STEPS: usize = 160;

/// Flat, tilted and irregular, each with its rotation.
fn floors() -> [(Shape, Quat); 3] {
    let (flat, mut random) = (Shape::sheet(16), Rng::with_seed(1));
    let irregular =
        flat.map(|at| askew() * (at + noise(&mut random).with_z(0.0) * 0.015)).shuffled(&mut random);
    [(flat.map(|at| askew() * at), askew()), (flat, Quat::IDENTITY), (irregular, askew())]
}

/// Across the cells, along a row of edges, and through vertices on a diagonal.
fn grains(step: usize, rotation: Quat) -> [[f32; 3]; 3] {
    let (along, height) = (0.125 + step as f32 / 256.0, RADIUS - OVERLAP);
    [[along, 0.2 + 0.37 * along, height], [along, 0.5, height], [along, along, height]]
        .map(|at| (rotation * Vec3::from(at)).into())
}

fn lone_grains(centres: &[[f32; 3]]) -> Particles<'_> {
    Particles::new(centres).radius(RADIUS).filter(Filter::new().self_collision(false))
}

#[test]
fn a_sliding_grain_has_one_contact_a_constant_force_and_an_unbroken_history() {
    let query = ContactQuery::new().surface(true);
    for engine in engines() {
        for (floor, rotation) in floors() {
            let (mut scene, mut tracker, mut changes) = (engine.scene(), Tracker::new(), 0);
            let sand = scene.add(lone_grains(&grains(0, rotation))).unwrap();
            scene.add(floor.mesh().filter(FIXED)).unwrap();
            let mut earlier = scene.events(&query, &mut tracker).unwrap().contacts().clone();
            for step in 1..STEPS {
                scene.set_positions(sand, &grains(step, rotation)).unwrap();
                let events = scene.events(&query, &mut tracker).unwrap();
                assert_eq!(
                    [events.began().len(), events.continued().len(), events.ended().len()],
                    [0, 3, 0],
                    "{engine:?}, step {step}"
                );
                assert_eq!(events.contacts().indices_in(&earlier), [Some(0), Some(1), Some(2)]);
                for contact in events.contacts() {
                    let force = Vec3::from(contact.normal().unwrap()) * contact.gap().unwrap() / OVERLAP;
                    assert!(force.distance(rotation * Vec3::Z) < 1e-3, "{engine:?}, step {step}: {force}");
                }
                changes += usize::from(events.contacts().keys() != earlier.keys());
                earlier = events.contacts().clone();
            }
            assert!(changes > 20);
        }
    }
}

#[test]
fn a_contact_that_jumps_or_is_joined_by_another_does_not_hand_on_its_history() {
    let groove = Shape::sheet(8).map(|at| at.with_z((at.x - 0.5).abs()));
    let (mut scene, query) = (tangency::Engine::cpu().scene(), ContactQuery::new().surface(true));
    let sand = scene.add(lone_grains(&[[0.0; 3]])).unwrap();
    scene.add(groove.mesh().filter(FIXED)).unwrap();
    let mut at = |centre| scene.set_positions(sand, &[centre]).and_then(|()| scene.contacts(&query)).unwrap();
    let (on_one_side, in_both, slid, far) =
        (at([0.48, 0.3, 0.14]), at([0.5, 0.3, 0.13]), at([0.5, 0.4, 0.13]), at([0.5, 0.9, 0.13]));
    assert_eq!(in_both.indices_in(&on_one_side), [Some(0), None]);
    assert!(slid.keys() != in_both.keys());
    assert_eq!(slid.indices_in(&in_both), [Some(0), Some(1)]);
    assert_eq!(far.indices_in(&in_both), [None, None]);
}

#[test]
fn a_kernel_sees_one_contact_for_each_grain_and_strand_with_its_history() {
    const DUPLICATE: u32 = 2;
    for (floor, rotation) in floors() {
        let (mut scene, query) = (gpu().scene(), ContactQuery::new().surface(true));
        let strand = |step: usize| {
            let middle = Vec3::new(0.1 + step as f32 * 0.004, step as f32 * 0.003, 5.1);
            Chain::straight(middle - Vec3::Y, middle + Vec3::Y, 16)
        };
        scene.set_skin(0.05).unwrap();
        let sand = scene.add(lone_grains(&grains(0, rotation))).unwrap();
        let across = scene.add(strand(0).strands().radius(0.06)).unwrap();
        scene.add(floor.mesh().filter(FIXED)).unwrap();
        scene
            .add(
                Chain::straight(Vec3::Z * 5.0, Vec3::new(1.0, 0.0, 5.0), 16)
                    .strands()
                    .radius(0.06)
                    .filter(FIXED),
            )
            .unwrap();
        let mut resident = scene.resident_contacts(&query, 64).unwrap();
        resident.enable_previous_indices().unwrap();
        let mut earlier = Vec::new();
        for step in 0..STEPS / 4 {
            scene
                .set_positions(sand, &grains(step, rotation))
                .and_then(|()| scene.set_positions(across, &strand(step).0))
                .unwrap();
            let count = whole_frame(&mut scene, &mut resident).needed() as usize;
            let (keys, previous) = (
                download::<[u32; 2]>(resident.keys()),
                download::<u32>(resident.previous_indices().unwrap()),
            );
            let places: Vec<_> =
                (0..count as u32).filter(|&place| keys[place as usize][0] & DUPLICATE == 0).collect();
            assert_eq!(places.len(), 4, "step {step}");
            assert!(
                step == 0 || places.iter().map(|&place| previous[place as usize]).eq(earlier),
                "step {step}"
            );
            let settled: Contacts = resident.start_contacts().wait().unwrap();
            assert_eq!(settled.keys(), scene.contacts(&query).unwrap().keys());
            earlier = places;
        }
    }
}

#[test]
fn the_two_contacts_of_a_grain_that_rolls_along_a_crease_keep_their_own_histories() {
    let groove = Shape::sheet(16).map(|at| at.with_z((at.x - 0.5).abs())).shuffled(&mut Rng::with_seed(1));
    let (mut scene, query) = (gpu().scene(), ContactQuery::new().surface(true));
    let sand = scene.add(Particles::new(&[[0.0; 3]]).radius(0.03)).unwrap();
    scene.add(groove.mesh().filter(FIXED)).unwrap();
    let mut resident = scene.resident_contacts(&query, 64).unwrap();
    resident.enable_previous_indices().unwrap();
    let sides = |contacts: &Contacts| [0, 1].map(|at| contacts.get(at).unwrap().normal().unwrap()[0] > 0.0);
    let mut earlier: Option<Contacts> = None;
    for step in 0..20 {
        scene.set_positions(sand, &[[0.5, 0.1 + 0.041 * step as f32, 0.04]]).unwrap();
        assert_eq!(whole_frame(&mut scene, &mut resident).needed(), 2);
        let contacts = scene.contacts(&query).unwrap();
        if let Some(earlier) = earlier {
            let expected = sides(&contacts).map(|side| u32::from(side != sides(&earlier)[0]));
            assert_eq!(contacts.indices_in(&earlier), expected.map(|index| Some(index as usize)));
            assert_eq!(download::<u32>(resident.previous_indices().unwrap())[..2], expected);
        }
        earlier = Some(contacts);
    }
}
