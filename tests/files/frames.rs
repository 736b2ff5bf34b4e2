//! The frames of one moving body: sequences, recentring, matching by id, and updating a scene.

use std::path::PathBuf;

use tangency::io::{BodyUpdate, EventCounter, IdMismatch, Reader, Recentring, update_body};
use tangency::{BodyData, ContactQuery, Engine, Error, FrameMismatch, FramePair};
use tempfile::TempDir;

use crate::meshes::OBJ;
use crate::read;

fn files<const N: usize>(files: [(&str, &str); N]) -> (TempDir, [PathBuf; N]) {
    let folder = tempfile::tempdir().unwrap();
    let paths = files.map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    (folder, paths)
}

/// Particles of radius 0.5, each an id and an x.
fn particles(rows: &[(u8, u8)]) -> BodyData {
    let rows: String = rows.iter().map(|(id, x)| format!("{id},{x},0,0,0.5\n")).collect();
    read("a.csv", format!("id,x,y,z,radius\n{rows}")).unwrap()
}

#[test]
fn a_sequence_goes_through_its_files_and_past_a_bad_one() {
    let (_folder, paths) = files([
        ("a.xyz", "1\n\nH 0 0 0\n1\n\nH 1 0 0\n"),
        ("b.unknown", ""),
        ("c.xyz", "2\n\nH 2 0 0\n"),
        ("d.csv", "3,0,0\n"),
    ]);
    let mut sequence = Reader::new().sequence(&paths);
    assert_eq!(sequence.path(), None);
    for (x, file) in [(Some(0.0), 0), (Some(1.0), 0), (None, 1), (None, 2), (Some(3.0), 3)] {
        let found = sequence.next().unwrap().ok().map(|frame| frame.positions()[0][0]);
        assert_eq!((found, sequence.path()), (x, Some(&*paths[file])));
    }
    assert!(sequence.next().is_none() && !sequence.skip_frame().unwrap());

    let mut sequence = Reader::new().sequence(&paths);
    assert!(sequence.skip_frame().unwrap());
    assert_eq!(sequence.next().unwrap().unwrap().positions(), [[1.0, 0.0, 0.0]]);
    assert_eq!(sequence.skip_frame().unwrap_err().path(), paths[1]);
    assert_eq!([sequence.count_frames(), Reader::new().sequence(&paths).count_frames()], [2, 5]);
}

#[test]
fn far_files_are_recentred_as_asked() {
    let (_folder, paths) = files([
        ("fine.csv", "5600000.01,0,0\n5600000.21,0,0\n"),
        ("whole.csv", "5600000,0,0\n5600001,0,0\n"),
        ("near.csv", "0.01,0,0\n0.21,0,0\n"),
        ("empty.csv", "x,y,z\n"),
    ]);
    let [fine, whole, near, empty] = &paths;
    let later = [empty.clone(), whole.clone()];
    for (path, recentring, is_moved) in [
        (fine, Recentring::Never, false),
        (fine, Recentring::IfDigitsLost, true),
        (whole, Recentring::IfDigitsLost, false),
        (whole, Recentring::IfFar(&[]), true),
        (near, Recentring::IfFar(&later), false),
        (empty, Recentring::IfFar(&[]), false),
        (empty, Recentring::IfFar(&later), true),
    ] {
        let first = Reader::new().first_frames(&[path], recentring).unwrap();
        assert_eq!(first.origin() != [0.0; 3], is_moved, "{path:?}, {recentring:?}");
        assert_eq!([first.reader().body(path).unwrap()], *first.into_bodies());
    }
    for reader in [Reader::new(), Reader::new().origin([1000.0, 0.0, 0.0])] {
        let first = reader.first_frames(&[whole, fine], Recentring::IfDigitsLost).unwrap();
        let x = first.origin()[0] + f64::from(first.into_bodies()[1].positions()[1][0]);
        assert!((x - 5_600_000.21).abs() < 1e-6, "{x}");
    }
}

#[test]
fn a_pair_of_frames_has_each_particle_in_one_row() {
    let pair = FramePair::new(&particles(&[(7, 0), (1, 1), (2, 2)]), &particles(&[(2, 5), (1, 4)])).unwrap();
    assert_eq!((pair.left(), pair.entered(), pair.ids_ignored()), (1, 0, false));
    let [start, end] = pair.clone().into_motion().unwrap();
    assert_eq!(pair.into_frames().each_ref(), [&start, &end]);
    assert_eq!(
        [start.positions(), end.positions()].map(|frame| [frame[0][0], frame[1][0]]),
        [[1.0, 2.0], [4.0, 5.0]]
    );
    assert_eq!([&start, &end].map(|frame| frame.source_indices().unwrap()[0]), [1, 1]);
}

#[test]
fn frames_that_cannot_be_swept_say_why() {
    let mismatch = |start: &BodyData, end: &BodyData| FramePair::new(start, end).unwrap().into_motion();
    let (mesh, two) = (read("a.obj", OBJ).unwrap(), particles(&[(1, 0), (2, 5)]));
    let flipped = read("a.obj", OBJ.replace("f 1 5 2", "f 1 2 5")).unwrap();
    let grown = read("a.csv", "0,0,0,0.5\n5,0,0,1\n").unwrap();
    assert!(matches!(
        mismatch(&mesh, &two),
        Err(FrameMismatch::Counts { vertices: [5, 2], triangles: [3, 0], .. })
    ));
    assert!(matches!(mismatch(&mesh, &flipped), Err(FrameMismatch::Topology)));
    assert!(matches!(mismatch(&two, &grown), Err(FrameMismatch::Radii)));
    assert!(matches!(FramePair::new(&two, &particles(&[(3, 0)])), Err(IdMismatch::Disjoint)));
    let repeated = particles(&[(1, 0), (2, 0), (1, 0)]);
    assert!(matches!(
        FramePair::new(&two, &repeated),
        Err(IdMismatch::Repeated { frame: 1, rows: [0, 2], .. })
    ));
}

#[test]
fn events_follow_particles_by_id_or_else_by_row() {
    let mut counter = EventCounter::new();
    for (rows, expected, flags) in [
        (&[(1, 0), (2, 1), (3, 9)][..], [1, 0, 0], [false, false]),
        (&[(4, 20), (2, 1), (1, 0)], [0, 1, 0], [false, false]),
        (&[(1, 0), (4, 1), (2, 9)], [1, 0, 1], [false, false]),
        (&[(5, 0), (6, 1), (7, 9)], [0, 1, 0], [false, true]),
        (&[(5, 9), (5, 0), (6, 1)], [1, 0, 1], [true, true]),
    ] {
        let (mut scene, frame) = (Engine::cpu().scene(), particles(rows));
        let body = scene.add(frame.body(0.0)).unwrap();
        let counts = counter.update(&scene.contacts(&ContactQuery::new()).unwrap(), body, &frame).unwrap();
        assert_eq!([counts.began(), counts.continued(), counts.ended()], expected, "{rows:?}");
        assert_eq!([counts.ids_repeat(), counts.ids_ignored()], flags, "{rows:?}");
    }
}

#[test]
fn events_refuse_contacts_of_another_frame_and_keep_their_history() {
    let (mut scene, frame) = (Engine::cpu().scene(), particles(&[(1, 0), (2, 1)]));
    let body = scene.add(frame.body(0.0)).unwrap();
    let (mut counter, contacts) = (EventCounter::new(), scene.contacts(&ContactQuery::new()).unwrap());
    counter.update(&contacts, body, &frame).unwrap();
    let refused = counter.update(&contacts, body, &particles(&[(1, 0)]));
    assert!(matches!(refused, Err(Error::IndexOutOfRange { index: 1, vertices: 1, .. })));
    assert_eq!(counter.update(&contacts, body, &frame).unwrap().continued(), 1);
}

#[test]
fn a_body_is_kept_unless_its_topology_or_the_source_of_its_radii_changes() {
    let earlier = read("a.csv", "0,0,0,1\n5,0,0,1\n").unwrap();
    let update = |text: &str| {
        let mut scene = Engine::cpu().scene();
        let body = scene.add(earlier.body(0.0))?;
        let update = update_body(&mut scene, body, &earlier, &read("a.csv", text).unwrap())?;
        Ok::<_, Error>((update, scene.body(body)?.radii().collect::<Vec<_>>()))
    };
    assert_eq!(update("1,0,0,1\n5,0,0,2\n").unwrap(), (BodyUpdate::Kept, vec![1.0, 2.0]));
    assert_eq!(update("0,0,0,2\n").unwrap(), (BodyUpdate::NeedsReload, vec![1.0; 2]));
    assert_eq!(update("0,0,0\n5,0,0\n").unwrap(), (BodyUpdate::NeedsReload, vec![1.0; 2]));
    assert!(matches!(update("0,0,0,1\n5,0,0,-1\n"), Err(Error::Negative { .. })));
}
