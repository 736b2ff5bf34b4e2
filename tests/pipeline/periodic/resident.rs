//! Periodic contacts that stay on the GPU.

use fastrand::Rng;
use proptest::prelude::*;
use tangency::{ContactQuery, Element, PositionBuffer, ResidentContacts};

use super::system::{Row, System, rows};
use super::walls::{Walls, wide_system};
use crate::resident::caller::{buffer, decode, download, encoder, frame, seen_by_a_kernel, whole_frame};
use crate::support::*;

/// What a kernel sees, and whether each is borderline.
fn on_the_device(contacts: &ResidentContacts) -> Vec<(Row, bool)> {
    let shifts = download::<i32>(contacts.shifts().unwrap());
    let rows = seen_by_a_kernel(contacts).into_iter().zip(shifts.as_chunks().0);
    rows.map(|(row, &shift)| ((row.pair[1], row.pair[2], shift), row.is_borderline == 1)).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn positions_from_a_buffer_are_wrapped_on_the_device(seed: u64, count in 1..120usize, on_lattice: bool, shifts: bool) {
        let system = System::random(&mut Rng::with_seed(seed), count);
        let system = if on_lattice { system.on_lattice() } else { system };
        let expected = system.brute_force(0.25);
        // The host knows only the radii.
        let at_origin = |sphere: &[f32; 4]| [system.origin[0], system.origin[1], system.origin[2], sphere[3]];
        let (mut scene, body) = System { spheres: system.spheres.iter().map(at_origin).collect(), ..system.clone() }.scene(&gpu());
        let mut contacts = scene.resident_contacts(&ContactQuery::new().margin(0.25).shifts(shifts), 16).unwrap();
        contacts.set_positions(body, PositionBuffer::new(&buffer(&system.spheres)));
        whole_frame(&mut scene, &mut contacts);
        system.check(&gpu(), &contacts.start_contacts().wait().unwrap(), 0.25, &expected);
        prop_assert_eq!(contacts.shifts().is_some(), shifts);
        if shifts {
            let mut seen = on_the_device(&contacts);
            seen.retain(|(row, is_borderline)| !is_borderline || expected.contains(row));
            assert_pairs(&gpu(), &seen.iter().map(|&(row, _)| row).collect::<Vec<_>>(), &expected);
        }
    }
}

#[test]
fn walls_give_the_readbacks_contacts_and_open_space_zero_shifts() {
    let mut random = Rng::with_seed(1);
    let (system, query) = (wide_system(&mut random, 200), ContactQuery::new().margin(0.5).shifts(true));
    let (mut scene, body) = system.scene(&gpu());
    Walls::random(&mut random, &system).add_to(&mut scene);
    let mut contacts = scene.resident_contacts(&query, 1).unwrap();
    contacts.set_positions(body, PositionBuffer::new(&buffer(&system.spheres)));
    whole_frame(&mut scene, &mut contacts);
    let (resident, expected) = (contacts.start_contacts().wait().unwrap(), scene.contacts(&query).unwrap());
    assert_eq!((resident.keys(), resident.geometry()), (expected.keys(), expected.geometry()));
    assert_pairs(&gpu(), &rows(&resident), &rows(&expected));
    assert!(rows(&resident).iter().any(|row| row.2 != [0; 3]));
    let (stats, _) = frame(&mut scene, &mut contacts);
    assert_eq!((stats.device_waits(), stats.buffers_allocated()), (0, 0));

    scene.set_periodic_box(None).unwrap();
    whole_frame(&mut scene, &mut contacts);
    assert!(download::<i32>(contacts.shifts().unwrap()).iter().all(|&count| count == 0));
}

#[test]
fn substeps_in_one_submit_each_have_their_own_cell() {
    let vectors = [[6.0, 0.0, 0.0], [0.0, 6.0, 0.0], [0.0, 0.0, 6.0]];
    let mut system = System { origin: [0.0; 3], vectors, axes: [true; 3], spheres: Vec::new() };
    system.scatter(&mut Rng::with_seed(2), 300, 1);
    let (mut scene, _) = system.scene(&gpu());
    let (mut contacts, mut commands) =
        (scene.resident_contacts(&ContactQuery::new(), 9000).unwrap(), encoder());
    let substeps = [0.0, 1.0, 2.5].map(|tilt| {
        system.vectors[1][0] = tilt;
        scene.set_periodic_box(Some(system.periodic_box())).unwrap();
        scene.record(&mut commands, &mut contacts).unwrap();
        (decode(&mut commands, &contacts), system.brute_force(0.0))
    });
    GPU.queue.submit([commands.finish()]);
    for (decoded, expected) in substeps {
        let seen = crate::resident::caller::rows(&decoded).into_iter().map(|row| (row.pair[1], row.pair[2]));
        assert!(seen.eq(expected.iter().map(|&(a, b, _)| (a, b))));
    }
}

#[test]
fn a_position_too_far_from_the_cell_is_bad() {
    let mut system = System { axes: [true; 3], ..System::random(&mut Rng::with_seed(3), 20) };
    let (mut scene, body) = system.scene(&gpu());
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 9000).unwrap();
    system.spheres[11][1] = -1e7;
    contacts.set_positions(body, PositionBuffer::new(&buffer(&system.spheres)));
    let (_, status) = frame(&mut scene, &mut contacts);
    assert!(matches!(status.bad_position(), Some(Element::Vertex { index: 11, .. })), "{status:?}");
}
