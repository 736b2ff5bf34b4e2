//! What does not fit, and what cannot be used.

use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Element, Engine, Error, PositionBuffer, wgpu};

use super::caller::*;
use crate::oracle;
use crate::support::*;

/// The count, the flags and the capacity needed, as a kernel reads them.
fn published(contacts: &tangency::ResidentContacts) -> [u32; 3] {
    download(contacts.status())[3..6].try_into().unwrap()
}

#[test]
fn an_overflow_gives_kernels_nothing_and_says_what_room_it_needs() {
    let spheres = generated(Preset::Uniform, 2000);
    let (expected, (mut scene, _)) = (oracle::brute_force(&spheres, 0.0), scene_of(&gpu(), &spheres));
    let needed = expected.len() as u64;
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), needed).unwrap();
    assert!(frame(&mut scene, &mut contacts).1.is_complete());

    let mut contacts = scene.resident_contacts(&ContactQuery::new(), needed - 1).unwrap();
    let (_, status) = frame(&mut scene, &mut contacts);
    assert_eq!((status.has_overflowed(), status.is_unfinished(), status.needed()), (true, false, needed));
    assert_eq!(published(&contacts), [0, 1, needed as u32]);
    assert!(seen_by_a_kernel(&contacts).is_empty());
    assert!(
        matches!(contacts.start_contacts().wait(), Err(Error::NeedsRoom { contacts, .. }) if contacts == needed)
    );

    assert!(contacts.make_room(&status).unwrap() && !contacts.make_room(&status).unwrap());
    frame(&mut scene, &mut contacts).1.check().unwrap();
    assert_pairs(&gpu(), &pairs(&contacts.start_contacts().wait().unwrap()), &expected);

    let mut limited = scene.resident_contacts(&ContactQuery::new().max_contacts(100), 2 * needed).unwrap();
    let (_, status) = frame(&mut scene, &mut limited);
    assert!(matches!(limited.make_room(&status), Err(Error::TooManyContacts { .. })));
}

#[test]
fn a_search_without_working_room_says_so_and_then_gets_it() {
    let (fold, query) =
        (Generator::new(Preset::Fold, 1000).frame(0).unwrap(), ContactQuery::new().margin(0.001));
    let mut scene = gpu().scene();
    // Long slivers, whose boxes all meet though few of them touch.
    let mut random = fastrand::Rng::with_seed(1);
    let tangled: Vec<_> =
        fold.positions().iter().map(|_| crate::props::vector(&mut random, 1.0).to_array()).collect();
    let body = scene.add(fold.body(0.0)).unwrap();
    scene.set_positions(body, &tangled).unwrap();
    let expected = scene.contacts(&query).unwrap();

    let mut contacts = scene.resident_contacts(&query, 2 * expected.len() as u64).unwrap();
    let (_, status) = frame(&mut scene, &mut contacts);
    assert!(status.is_unfinished() && !status.has_overflowed(), "{status:?}");
    assert_eq!(published(&contacts)[..2], [0, 2]);
    whole_frame(&mut scene, &mut contacts);
    assert_eq!(contacts.start_contacts().wait().unwrap().keys(), expected.keys());
}

#[test]
fn hard_cases_of_bad_positions_are_named_and_the_next_frame_is_sound() {
    let spheres = generated(Preset::Uniform, 500);
    let (mut scene, _) = scene_of(&gpu(), &[[9.0, 9.0, 9.0, 1.0]]);
    let body = add(&mut scene, &spheres).unwrap();
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 2000).unwrap();
    for bad in [f32::NAN, f32::NEG_INFINITY, 2e18] {
        let mut positions = centres(&spheres);
        (positions[123][2], positions[400][0]) = (bad, bad);
        contacts.set_positions(body, PositionBuffer::new(&buffer(&positions)).stride(12));
        let (_, status) = frame(&mut scene, &mut contacts);
        assert!(
            matches!(status.bad_position(), Some(Element::Vertex { body: named, index: 123, .. }) if named == body)
        );
        assert_eq!(published(&contacts)[..2], [0, 4]);
        assert!(matches!(contacts.start_contacts().wait(), Err(Error::BadPosition { .. })));
        assert!(matches!(contacts.make_room(&status), Err(Error::BadPosition { .. })));

        contacts.set_positions(body, PositionBuffer::new(&buffer(&centres(&spheres))).stride(12));
        assert_eq!(
            frame(&mut scene, &mut contacts).1.needed(),
            oracle::brute_force(&spheres, 0.0).len() as u64
        );
    }
}

#[test]
fn what_cannot_be_recorded_is_refused_with_its_cause() {
    let (query, (mut scene, body)) = (ContactQuery::new(), scene_of(&gpu(), &generated(Preset::Uniform, 10)));
    let mut contacts = scene.resident_contacts(&query, 100).unwrap();
    assert!(matches!(contacts.start_status().wait(), Err(Error::Unsupported { .. })));
    let fitting = PositionBuffer::new(&buffer(&[0f32; 39]));
    let unbindable = GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 160,
        usage: wgpu::BufferUsages::VERTEX,
        mapped_at_creation: false,
    });
    for (positions, cause) in [
        (PositionBuffer::new(&unbindable), "STORAGE"),
        (fitting.clone().offset(4), "ends before"),
        (fitting.clone().stride(u64::MAX - 3), "ends before"),
        (fitting.clone().stride(8), "at least 12"),
        (fitting.clone().stride(14), "multiples of 4"),
    ] {
        contacts.set_positions(body, positions);
        let error = scene.record(&mut encoder(), &mut contacts).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    contacts.set_positions(body, fitting);
    assert_eq!(whole_frame(&mut scene, &mut contacts).needed(), 45);

    for error in [
        gpu().scene().record(&mut encoder(), &mut contacts).unwrap_err(),
        Engine::cpu().scene().resident_contacts(&query, 1).unwrap_err(),
        scene.resident_contacts(&query.clone().merged(true), 1).unwrap_err(),
    ] {
        assert!(matches!(error, Error::Unsupported { .. }), "{error}");
    }
    assert!(matches!(scene.resident_contacts(&query, 1 << 40), Err(Error::TooLarge { .. })));
}

#[test]
fn an_earlier_substeps_overflow_is_counted_and_making_room_spares_the_last_contacts() {
    let (mut scene, body) = scene_of(&gpu(), &[[0.0, 0.0, 0.0, 0.5]; 100]);
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 99).unwrap();
    let mut encoder = encoder();
    for pitch in [0.0, 0.9] {
        let row: Vec<_> = (0..100).map(|at| [pitch * at as f32, 0.0, 0.0, 0.0]).collect();
        contacts.set_positions(body, PositionBuffer::new(&buffer(&row)));
        scene.record(&mut encoder, &mut contacts).unwrap();
    }
    assert!(contacts.start_status().wait().unwrap_err().to_string().contains("submitted"));
    GPU.queue.submit([encoder.finish()]);

    let status = contacts.start_status().wait().unwrap();
    assert_eq!((status.is_complete(), status.missed()), (true, 1));
    assert!(contacts.make_room(&status).unwrap() && contacts.capacity() >= 4950);
    assert!(pairs(&contacts.start_contacts().wait().unwrap()).into_iter().eq((0..99).map(|a| [a, a + 1])));
}

#[test]
fn a_bad_position_is_found_even_where_nothing_can_meet() {
    let (mut scene, body) = scene_of(&gpu(), &[[0.0; 4]]);
    scene.set_filter(body, tangency::Filter::new().self_collision(false)).unwrap();
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 1).unwrap();
    contacts.set_positions(body, PositionBuffer::new(&buffer(&[f32::NAN; 3])));
    assert!(frame(&mut scene, &mut contacts).1.bad_position().is_some());
}
