//! Radii and on/off flags from buffers.

use fastrand::Rng;
use tangency::{ContactQuery, Element, Engine, Error, Particles, PeriodicBox, PositionBuffer, ScalarBuffer};

use super::{assert_keys, keys};
use crate::caller::{buffer, encoder, frame, whole_frame};
use crate::shapes::{Shape, noise, rows};
use crate::support::{GPU, gpu};

const COUNT: usize = 800;

#[test]
fn particles_grow_and_are_switched_on_and_off() {
    for periodic in [None, Some(PeriodicBox::new([-1.0; 3], [2.0; 3]))] {
        let (mut random, query) = (Rng::with_seed(1), ContactQuery::new().margin(0.01));
        let mut centres: Vec<[f32; 3]> = (0..COUNT).map(|_| noise(&mut random).into()).collect();
        let (mut radii, mut are_on) = (vec![0.08; COUNT], vec![1u32; COUNT]);
        let [(mut scene, sand), (mut host, copy)] = [gpu(), Engine::cpu()].map(|engine| {
            let mut scene = engine.scene();
            scene.set_periodic_box(periodic).unwrap();
            let sand = scene.add(Particles::new(&centres).radius(0.15)).unwrap();
            (scene, sand)
        });
        let (spheres, flags) = (buffer(&[[0f32; 4]; COUNT]), buffer(&are_on));
        let mut contacts = scene.resident_contacts(&query, 20_000).unwrap();
        contacts.set_positions(sand, PositionBuffer::new(&spheres));
        contacts.set_radii(sand, ScalarBuffer::new(&spheres).offset(12).stride(16));
        contacts.set_enabled(sand, ScalarBuffer::new(&flags));

        // Most steps change one thing alone, which is all that can make the pair cache stale.
        let mut reused = 0;
        for step in 0..24 {
            for _ in 0..[1, 40][step / 12] {
                let at = random.usize(..COUNT);
                match step % 4 {
                    0 => are_on[at] = 0,
                    1 => radii[at] = 0.15 * random.f32(),
                    2 => centres[at][0] += 1e-4,
                    _ => {
                        are_on.iter_mut().find(|is_on| **is_on == 0).into_iter().for_each(|is_on| *is_on = 7)
                    }
                }
            }
            let sphere = |at: usize| {
                if are_on[at] == 0 {
                    [f32::NAN; 4]
                } else {
                    [centres[at][0], centres[at][1], centres[at][2], radii[at]]
                }
            };
            GPU.queue.write_buffer(
                &spheres,
                0,
                bytemuck::cast_slice(&(0..COUNT).map(sphere).collect::<Vec<_>>()),
            );
            GPU.queue.write_buffer(&flags, 0, bytemuck::cast_slice(&are_on));
            let status = whole_frame(&mut scene, &mut contacts);
            reused += status.stats().pairs_reused();

            host.set_positions(copy, &centres).and_then(|()| host.set_radii(copy, &radii)).unwrap();
            (0..).zip(&are_on).for_each(|(at, &is_on)| host.set_enabled(copy, &[at], is_on != 0).unwrap());
            let expected = rows(&host.contacts(&query).unwrap());
            assert_keys(&keys(&contacts, &status), &expected);
            assert_eq!(rows(&contacts.start_contacts().wait().unwrap()), expected, "step {step}");
        }
        assert!(reused > 0);
    }
}

#[test]
fn flags_alone_keep_the_hosts_positions_and_radii() {
    let mut scene = gpu().scene();
    let sand = scene.add(Particles::new(&[[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]).radius(0.6)).unwrap();
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 9).unwrap();
    for (flags, expected) in
        [([1u32, 0, 1], 0), ([0, 0, 0], 0), ([1, 1, 1], 2), ([0, 1, 1], 1), ([1, 1, 1], 2)]
    {
        contacts.set_enabled(sand, ScalarBuffer::new(&buffer(&flags)));
        assert_eq!(whole_frame(&mut scene, &mut contacts).needed(), expected, "{flags:?}");
    }
    scene.set_enabled(sand, &[0], false).unwrap();
    assert_eq!(whole_frame(&mut scene, &mut contacts).needed(), 1);
}

#[test]
fn bad_radii_and_buffers_are_named() {
    let mut scene = gpu().scene();
    let sand = scene.add(Particles::new(&[[0.0; 3]; 3]).radius(0.5)).unwrap();
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 9).unwrap();
    for (radius, is_periodic) in [(-0.1, false), (f32::NAN, false), (f32::INFINITY, false), (0.6, true)] {
        scene.set_periodic_box(is_periodic.then(|| PeriodicBox::new([0.0; 3], [9.0; 3]))).unwrap();
        contacts.set_radii(sand, ScalarBuffer::new(&buffer(&[0.0, 0.5, radius])));
        let (_, status) = frame(&mut scene, &mut contacts);
        assert!(
            matches!(status.bad_position(), Some(Element::Vertex { index: 2, .. })),
            "{radius}: {status:?}"
        );
    }
    scene.set_periodic_box(None).unwrap();
    contacts.set_radii(sand, ScalarBuffer::new(&buffer(&[0f32; 2])));
    assert!(matches!(scene.record(&mut encoder(), &mut contacts), Err(Error::InvalidBuffer { .. })));

    scene.remove(sand).unwrap();
    let cloth = scene.add(Shape::sheet(1).mesh()).unwrap();
    contacts.set_enabled(cloth, ScalarBuffer::new(&buffer(&[1u32; 4])));
    assert!(matches!(scene.record(&mut encoder(), &mut contacts), Err(Error::Unsupported { .. })));
}
