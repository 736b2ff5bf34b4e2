//! Contacts that stay on the GPU.

pub mod caller;
mod faults;
mod history;

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::{BodyData, ContactQuery, Contacts, Engine, Filter, PositionBuffer, UpdatePolicy};

use crate::props::{assert_near, random_props, scene_of_props};
use crate::support::*;
use caller::*;

/// A kernel sees the pairs of a readback, in its order and with its geometry, and borderline ones besides.
#[track_caller]
fn assert_rows(rows: &[Row], expected: &Contacts) {
    let mut expected = expected.keys().iter().zip(expected).peekable();
    for row in rows {
        match expected.next_if(|(key, _)| [key.kind() as u32, key.a(), key.b()] == row.pair) {
            Some((_, contact)) if row.is_borderline == 0 => {
                assert_eq!((Some(row.gap), Some(row.normal)), (contact.gap(), contact.normal()));
                for ([x, y, z, _], weights) in row.weights.into_iter().zip(contact.weights().unwrap()) {
                    assert_near([x, y, z], weights, 1e-6);
                }
            }
            _ => assert_eq!(row.is_borderline, 1, "{row:?} is not a contact"),
        }
    }
    assert!(expected.next().is_none(), "a contact is missing");
}

fn read_back(engine: &Engine, body: &BodyData, query: &ContactQuery) -> Contacts {
    let mut scene = engine.scene();
    scene.add(body.body(0.0)).unwrap();
    scene.contacts(query).unwrap()
}

#[test]
fn steady_frames_from_a_buffer_give_the_readbacks_pairs_without_waiting_or_allocating() {
    for (preset, margin, policy) in [
        (Preset::Uniform, 0.0, UpdatePolicy::Auto),
        (Preset::Clustered, 0.0, UpdatePolicy::Refit),
        (Preset::Fold, 0.03, UpdatePolicy::Refit),
    ] {
        let (generator, query) = (Generator::new(preset, 3000), ContactQuery::new().margin(margin));
        let (mut scene, first) = (gpu().scene(), generator.frame(0).unwrap());
        let body = scene.add(first.body(0.0)).unwrap();
        scene.set_update_policy(policy);
        // 300 bytes come first, and each position has two other words after it.
        let laid_out = |body: &BodyData| -> Vec<f32> {
            let records = body.positions().iter().flat_map(|&[x, y, z]| [x, y, z, f32::NAN, 7.0]);
            [f32::NAN; 75].into_iter().chain(records).collect()
        };
        let positions = buffer(&laid_out(&first));
        let mut contacts = scene.resident_contacts(&query, 60_000).unwrap();
        contacts.set_positions(body, PositionBuffer::new(&positions).offset(300).stride(20));
        whole_frame(&mut scene, &mut contacts);
        frame(&mut scene, &mut contacts);

        for moved in (1..4).map(|at| generator.frame(at).unwrap()) {
            GPU.queue.write_buffer(&positions, 0, bytemuck::cast_slice(&laid_out(&moved)));
            let (stats, status) = frame(&mut scene, &mut contacts);
            assert!(status.is_complete(), "{preset:?} {status:?}");
            assert_eq!((stats.device_waits(), stats.buffers_allocated(), stats.bytes_read_back()), (0, 0, 0));
            assert_eq!(stats.features_rebuilt() == 0, policy == UpdatePolicy::Refit);
            let (rows, expected) = (seen_by_a_kernel(&contacts), read_back(&gpu(), &moved, &query));
            assert!(rows.len() as u64 == status.needed() && rows.len() > 3000, "{preset:?} {status:?}");
            assert_rows(&rows, &expected);
        }
    }
}

#[test]
fn random_scenes_of_every_kind_of_body_decode_in_a_kernel() {
    let mut kinds = std::collections::BTreeSet::new();
    for seed in 0..8 {
        let props = random_props(&mut Rng::with_seed(seed), 60, true);
        let mut scene = scene_of_props(&gpu(), &props, |at| Filter::new().fixed(at % 5 == 0));
        let query = ContactQuery::new().margin(0.2);
        let mut contacts = scene.resident_contacts(&query, 1).unwrap();
        whole_frame(&mut scene, &mut contacts);
        let (rows, expected) = (seen_by_a_kernel(&contacts), scene.contacts(&query).unwrap());
        assert_rows(&rows, &expected);
        assert_eq!(contacts.start_contacts().wait().unwrap().keys(), expected.keys());
        kinds.extend(rows.iter().map(|row| row.pair[0]));
    }
    assert_eq!(kinds.len(), 6);
}

#[test]
fn hard_cases_keep_their_borderline_pairs_until_they_are_read_back() {
    let reach = 1f32.next_up();
    let (mut scene, body) = scene_of(&gpu(), &[[9.0, 9.0, 9.0, 0.5]; 3]);
    let positions = buffer(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, reach, 0.0]]);
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 8).unwrap();
    contacts.set_positions(body, PositionBuffer::new(&positions).stride(12));
    whole_frame(&mut scene, &mut contacts);
    let rows = seen_by_a_kernel(&contacts);
    assert!(
        rows.iter().map(|row| (row.pair, row.is_borderline)).eq([([0, 0, 1], 1), ([0, 0, 2], 1)]),
        "{rows:?}"
    );
    assert_eq!(pairs(&contacts.start_contacts().wait().unwrap()), [[0, 1]]);
}

#[test]
fn substeps_share_a_submit_and_readbacks_stay_in_flight() {
    let generator = Generator::new(Preset::Mixed, 2000);
    let (frames, query) = ([0, 10, 20].map(|at| generator.frame(at).unwrap()), ContactQuery::new());
    let mut scene = gpu().scene();
    let body = scene.add(frames[0].body(0.0)).unwrap();
    let positions = buffer(frames[0].positions());
    let mut contacts = scene.resident_contacts(&query, 8000).unwrap();
    contacts.set_positions(body, PositionBuffer::new(&positions).stride(12));
    let mut substep = |encoder: &mut _, contacts: &mut _, frame: &BodyData| {
        tangency::wgpu::CommandEncoder::copy_buffer_to_buffer(
            encoder,
            &buffer(frame.positions()),
            0,
            &positions,
            0,
            None,
        );
        scene.record(encoder, contacts).unwrap();
        decode(encoder, contacts)
    };

    let mut shared = encoder();
    let decoded = frames.each_ref().map(|frame| substep(&mut shared, &mut contacts, frame));
    GPU.queue.submit([shared.finish()]);
    let in_flight = frames.each_ref().map(|frame| {
        let mut own = encoder();
        substep(&mut own, &mut contacts, frame);
        GPU.queue.submit([own.finish()]);
        contacts.start_contacts()
    });
    for ((frame, decoded), pending) in frames.iter().zip(&decoded).zip(in_flight).rev() {
        let contacts = pending.wait().unwrap();
        assert_eq!(contacts.keys(), read_back(&Engine::cpu(), frame, &query).keys());
        assert_rows(&rows(decoded), &contacts);
    }
}

#[test]
fn bodies_come_and_go_and_the_host_moves_those_without_a_buffer() {
    let mut scene = gpu().scene();
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 8).unwrap();
    let found = |scene: &mut _, contacts: &mut _| {
        whole_frame(scene, contacts);
        pairs(&contacts.start_contacts().wait().unwrap())
    };
    assert!(found(&mut scene, &mut contacts).is_empty());
    let [hosted, loaded] =
        [[0.0, 0.0, 0.0, 1.0], [50.0, 0.0, 0.0, 1.0]].map(|sphere| add(&mut scene, &[sphere]).unwrap());
    contacts.set_positions(loaded, PositionBuffer::new(&buffer(&[1f32; 3])));
    assert_eq!(found(&mut scene, &mut contacts), [[0, 1]]);
    scene.set_positions(hosted, &[[50.0, 0.0, 0.0]]).unwrap();
    assert!(found(&mut scene, &mut contacts).is_empty());
    assert_eq!(scene.contacts(&ContactQuery::new()).unwrap().len(), 1);

    scene.remove(hosted).unwrap();
    add(&mut scene, &[[9.0, 9.0, 9.0, 1.0], [2.0, 2.0, 2.0, 1.0]]).unwrap();
    assert_eq!(found(&mut scene, &mut contacts), [[0, 2]]);
    scene.remove(loaded).unwrap();
    assert!(found(&mut scene, &mut contacts).is_empty());
}
