//! Contacts between particles.

use fastrand::Rng;
use proptest::prelude::*;
use tangency::glam::DVec3;
use tangency::{ContactQuery, Filter, PeriodicBox, Tracker, UpdatePolicy, verify};

use super::system::{Row, System, rows, widen};
use crate::support::*;

fn cube(side: f32, spheres: &[[f32; 4]]) -> System {
    let vectors = [[side, 0.0, 0.0], [0.0, side, 0.0], [0.0, 0.0, side]];
    System { origin: [0.0; 3], vectors, axes: [true; 3], spheres: spheres.into() }
}

#[track_caller]
fn check(system: &System, margin: f32) -> Vec<Row> {
    let expected = system.brute_force(margin);
    for engine in engines() {
        let (mut scene, _) = system.scene(&engine);
        for shifts in [true, false] {
            let contacts = scene.contacts(&ContactQuery::new().margin(margin).shifts(shifts)).unwrap();
            let repeats = contacts.keys().windows(2).any(|keys| keys[0] == keys[1]);
            assert!(contacts.shifts().is_some() || !(shifts || repeats));
            system.check(&engine, &contacts, margin, &expected);
        }
    }
    expected
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn pairs_and_shifts_equal_brute_force_over_images(seed: u64, count in 1..150usize, margin in 0..12u8, on_lattice: bool) {
        let system = System::random(&mut Rng::with_seed(seed), count);
        check(&if on_lattice { system.on_lattice() } else { system }, f32::from(margin) / 16.0);
    }

    #[test]
    fn each_world_has_its_own_cell(seed: u64, worlds in 2..7u32) {
        let mut random = Rng::with_seed(seed);
        let mut systems: Vec<_> = (0..worlds).map(|world| System::random(&mut random, 3 + 9 * world as usize)).collect();
        systems[1].axes = [false; 3];
        let mut expected = Vec::new();
        let mut first = 0;
        for system in &systems {
            expected.extend(system.brute_force(0.25).into_iter().map(|(a, b, shift)| (first + a, first + b, shift)));
            first += system.spheres.len() as u32;
        }
        for engine in engines() {
            // The first takes the scene's cell.
            let mut scene = engine.scene();
            scene.set_periodic_box(Some(systems[0].periodic_box())).unwrap();
            for (place, system) in (0..).zip(&systems) {
                let world = 1000 - 7 * place;
                system.add_to(&mut scene, Filter::new().world(world));
                scene.set_world_periodic_box(world, (place > 0).then(|| system.periodic_box())).unwrap();
            }
            let contacts = scene.contacts(&ContactQuery::new().margin(0.25).shifts(true)).unwrap();
            assert_pairs(&engine, &rows(&contacts), &expected);
        }
    }
}

#[test]
fn an_atom_meets_its_own_images_once_for_each_pair_of_opposites() {
    let lone = cube(1.0, &[[0.25, 7.5, -3.0, 0.0]]);
    assert_eq!(check(&lone, 1.0), [(0, 0, [0, 0, 1]), (0, 0, [0, 1, 0]), (0, 0, [1, 0, 0])]);
    // Thousands of images are split into work items on a GPU.
    assert_eq!(check(&lone, 12.0).len(), 7152 / 2);
}

#[test]
fn pages_that_cut_one_leafs_images_are_joined_in_order() {
    let mut system = cube(1.0, &[]);
    system.scatter(&mut Rng::with_seed(1), 7, 3);
    let (engine, expected) = (cramped_gpu(), system.brute_force(7.0));
    let contacts = system.scene(&engine).0.contacts(&ContactQuery::new().margin(7.0)).unwrap();
    assert!(contacts.stats().pages() > 2, "{:?}", contacts.stats());
    system.check(&engine, &contacts, 7.0, &expected);
}

#[test]
fn tiny_particles_keep_their_digits_through_the_faces_of_a_huge_or_distant_cell() {
    let mut random = Rng::with_seed(2);
    for (origin, side) in [(0.0, 1e4), (-3e6, 1e3), (0.0, 1e17), (0.0, 1e-12)] {
        let mut system = System { origin: [origin; 3], ..cube(side, &[]) };
        system.vectors[1][0] = side * 0.37;
        // A few steps of f32 to either side of each corner.
        let step = f64::from((side + origin.abs()) * f32::EPSILON);
        let particle = |_| {
            let corner = widen(&system.origin) + system.translation([0; 3].map(|_| random.i32(-1..=2)));
            let near = DVec3::from([0; 3].map(|_| (random.f64() - 0.5) * 30.0 * step));
            (corner + near).as_vec3().extend(3.0 * step as f32).into()
        };
        let spheres = (0..150).map(particle).collect();
        assert!(check(&System { spheres, ..system }, 0.0).len() > 100);
    }
}

#[test]
fn a_cell_may_shear_from_step_to_step_under_every_policy() {
    let mut system = cube(7.0, &[]);
    system.scatter(&mut Rng::with_seed(3), 300, 0);
    for engine in engines() {
        for (policy, skin) in
            [(UpdatePolicy::Auto, 0.0), (UpdatePolicy::Refit, 0.0), (UpdatePolicy::Auto, 0.5)]
        {
            let (mut scene, _) = system.scene(&engine);
            scene.set_update_policy(policy);
            scene.set_skin(skin).unwrap();
            for tilt in [0.0, 0.1, 3.0, 19.0, -2.0] {
                system.vectors[1][0] = tilt;
                scene.set_periodic_box(Some(system.periodic_box())).unwrap();
                let contacts = scene.contacts(&ContactQuery::new().shifts(true)).unwrap();
                system.check(&engine, &contacts, 0.0, &system.brute_force(0.0));
            }
        }
    }
}

#[test]
fn filters_and_fixed_particles_apply_to_images_too() {
    let mut system = System { axes: [true; 3], ..System::random(&mut Rng::with_seed(4), 60) };
    system.vectors[0] = system.vectors[0].map(|length| length / 8.0);
    let mut expected = system.brute_force(0.5);
    // Three bodies of twenty: one fixed, one without self-collision.
    expected.retain(|&(a, b, _)| a / 20 != b / 20 || a / 20 == 2);
    for engine in engines() {
        let mut scene = engine.scene();
        scene.set_periodic_box(Some(system.periodic_box())).unwrap();
        let filters = [Filter::new().fixed(true), Filter::new().self_collision(false), Filter::new()];
        for (spheres, filter) in system.spheres.chunks(20).zip(filters) {
            System { spheres: spheres.into(), ..system.clone() }.add_to(&mut scene, filter);
        }
        for merged in [false, true] {
            let query = ContactQuery::new().margin(0.5).shifts(true).merged(merged);
            system.check(&engine, &scene.contacts(&query).unwrap(), 0.5, &expected);
        }
    }
}

#[test]
fn a_region_holds_wrapped_positions() {
    let mut system = cube(8.0, &[]);
    system.scatter(&mut Rng::with_seed(5), 600, 4);
    system.spheres.extend([[-1e-4, 4.0, 4.0, 0.0], [7.9, 4.0, 4.0, 0.2]]);
    let is_inside = |particle: u32| {
        let [x, _, _, radius] = system.spheres[particle as usize];
        x.rem_euclid(8.0) + radius >= 5.0
    };
    let mut expected = system.brute_force(0.0);
    expected.retain(|&(a, b, _)| is_inside(a) && is_inside(b));
    assert!(expected.contains(&(600, 601, [-1, 0, 0])));
    for engine in engines() {
        let query = ContactQuery::new().region([5.0, -9.0, -9.0], [9.0; 3]).shifts(true);
        system.check(&engine, &system.scene(&engine).0.contacts(&query).unwrap(), 0.0, &expected);
    }
}

#[test]
fn a_shift_is_part_of_an_id_and_a_large_cell_has_none_unless_asked() {
    let (inside, outside) = ([[0.2, 1.0, 1.0], [8.8, 1.0, 1.0]], [[0.2, 1.0, 1.0], [-0.2, 1.0, 1.0]]);
    for engine in engines() {
        for (shifts, continued) in [(false, 1), (true, 0)] {
            let (mut scene, body) = cube(9.0, &[[0.0; 4]; 2]).scene(&engine);
            let (query, mut tracker) = (ContactQuery::new().margin(0.5).shifts(shifts), Tracker::new());
            let events = [inside, outside].map(|positions| {
                scene.set_positions(body, &positions).unwrap();
                scene.events(&query, &mut tracker).unwrap()
            });
            assert_eq!((events[1].continued().len(), events[1].contacts().len()), (continued, 1));
        }
        // One key, at two images and then at one.
        let (mut scene, _) = cube(9.0, &[[0.0; 4], [4.0, 0.0, 0.0, 0.0]]).scene(&engine);
        let mut tracker = Tracker::new();
        let events =
            [5.0, 4.6].map(|margin| scene.events(&ContactQuery::new().margin(margin), &mut tracker).unwrap());
        assert_eq!(events[1].ended().map(|contact| contact.shift()).collect::<Vec<_>>(), [Some([-1, 0, 0])]);
        assert_eq!(events[1].continued().map(|contact| contact.shift()).collect::<Vec<_>>(), [Some([0; 3])]);
    }
}

#[test]
fn verifying_sees_another_shift() {
    let scenes =
        [8.75, -0.25].map(|x| cube(9.0, &[[0.25, 1.0, 1.0, 0.5], [x, 1.0, 1.0, 0.5]]).scene(&gpu()).0);
    let query = ContactQuery::new().shifts(true);
    let [(scene, first), (_, second)] = scenes.map(|mut scene| {
        let contacts = scene.contacts(&query).unwrap();
        (scene, contacts)
    });
    assert_eq!(verify::contacts(&scene, &query, [&first, &first]).unwrap(), None);
    let difference = verify::contacts(&scene, &query, [&first, &second]).unwrap().unwrap().to_string();
    assert!(difference.contains("shift [-1, 0, 0]"), "{difference}");
}

#[test]
fn a_slanted_cell_has_no_faces() {
    let square = cube(2.0, &[]).periodic_box();
    assert_eq!(square.faces(), PeriodicBox::new([0.0; 3], [2.0; 3]).faces());
    let slanted = PeriodicBox::from_vectors([0.0; 3], [[2.0, 0.0, 0.0], [1.0, 2.0, 0.0], [0.0; 3]])
        .axes([true, true, false]);
    assert_eq!(slanted.faces(), [None; 3]);
    assert_eq!(slanted.vectors(), [Some([2.0, 0.0, 0.0]), Some([1.0, 2.0, 0.0]), None]);
}
