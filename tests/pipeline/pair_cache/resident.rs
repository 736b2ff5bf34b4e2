//! The cache in recordings whose positions the host never sees.

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{
    BodyId, ContactQuery, Engine, Filter, Mesh, Particles, Pose, PositionBuffer, ResidentContacts,
    ResidentStatus, Scene,
};

use super::twins::{arrays, in_cube, vectors};
use crate::resident::caller::{buffer, decode, encoder, frame, rows};
use crate::support::{GPU, gpu};

struct Sand {
    scene: Scene,
    body: BodyId,
    contacts: ResidentContacts,
    radius: f32,
    centres: Vec<Vec3>,
    velocities: Vec<Vec3>,
    reference: (Scene, BodyId),
}

impl Sand {
    fn new() -> Self {
        let (data, mut random) = (Generator::new(Preset::Uniform, 3000).frame(0).unwrap(), Rng::with_seed(1));
        let [mut scene, mut reference] = [gpu().scene(), Engine::cpu().scene()];
        let [body, twin] = [&mut scene, &mut reference].map(|scene| scene.add(data.body(0.0)).unwrap());
        let capacity = reference.contacts(&ContactQuery::new()).unwrap().len() as u64 * 9 / 8;
        let contacts = scene.resident_contacts(&ContactQuery::new(), capacity).unwrap();
        let (radius, centres) = (data.radii().unwrap()[0], vectors(data.positions()));
        let velocities = centres.iter().map(|_| 0.002 * radius * in_cube(&mut random)).collect();
        Self { scene, body, contacts, radius, centres, velocities, reference: (reference, twin) }
    }

    fn advance(&mut self) {
        self.centres.iter_mut().zip(&self.velocities).for_each(|(centre, velocity)| *centre += velocity);
        self.contacts
            .set_positions(self.body, PositionBuffer::new(&buffer(&arrays(&self.centres))).stride(12));
    }

    fn expected(&mut self) -> Vec<[u32; 3]> {
        let (scene, body) = &mut self.reference;
        scene.set_positions(*body, &arrays(&self.centres)).unwrap();
        scene.contacts(&ContactQuery::new()).unwrap().keys().iter().map(|key| [0, key.a(), key.b()]).collect()
    }

    /// It must be complete at the first try.
    #[track_caller]
    fn step(&mut self) -> ResidentStatus {
        self.advance();
        let (_, status) = frame(&mut self.scene, &mut self.contacts);
        let found = self.contacts.start_contacts().wait().unwrap();
        assert!(found.keys().iter().map(|key| [0, key.a(), key.b()]).eq(self.expected()));
        status
    }
}

#[test]
fn a_step_that_reuses_its_pairs_works_in_eight_dispatches_and_allocates_nothing() {
    let mut sand = Sand::new();
    sand.contacts.enable_previous_indices().unwrap();
    let steps: Vec<_> = (0..12).map(|_| sand.step()).collect();
    for stats in steps[4..].iter().map(ResidentStatus::stats) {
        assert!(stats.pairs_reused() > 0 && stats.nodes_visited() == 0);
        assert_eq!(stats.dispatches() - stats.dispatches_skipped(), 8);
    }
    assert_eq!(frame(&mut sand.scene, &mut sand.contacts).0.buffers_allocated(), 0);
}

#[test]
fn the_device_refills_the_list_between_the_substeps_of_one_submit() {
    let mut sand = Sand::new();
    sand.velocities.iter_mut().step_by(300).for_each(|velocity| *velocity *= 100.0);
    let mut encoder = encoder();
    let substep = |step: usize| {
        if step == 8 {
            sand.centres.reverse();
        }
        sand.advance();
        sand.scene.record(&mut encoder, &mut sand.contacts).unwrap();
        (decode(&mut encoder, &sand.contacts), sand.expected())
    };
    let substeps: Vec<_> = (0..24).map(substep).collect();
    GPU.queue.submit([encoder.finish()]);
    for (decoded, expected) in substeps {
        let rows = rows(&decoded).into_iter();
        let found = rows.filter(|row| row.is_borderline == 0 || expected.contains(&row.pair));
        assert!(found.map(|row| row.pair).eq(expected.iter().copied()));
    }
    assert!(sand.contacts.start_status().wait().unwrap().stats().pairs_reused() > 0);
}

#[test]
fn a_wall_that_starts_to_move_within_a_submit_costs_one_fill_and_no_contact() {
    let (mut sand, sheet) = (Sand::new(), Generator::new(Preset::Fold, 2000).frame(0).unwrap());
    let far: Vec<_> = sheet.positions().iter().map(|&[x, y, z]| [x, y, z - 9.0]).collect();
    let wall = sand.scene.add(Mesh::new(&far, sheet.triangles()).filter(Filter::new().fixed(true))).unwrap();
    sand.contacts = sand.scene.resident_contacts(&ContactQuery::new(), 100_000).unwrap();
    let alone = (0..6).map(|_| sand.step().needed()).last().unwrap();
    for step in 0..6 {
        let mut encoder = encoder();
        sand.scene.record(&mut encoder, &mut sand.contacts).unwrap();
        sand.scene.set_pose(wall, Pose::at([0.5, 0.5, 9.5 + 1e-6 * step as f32])).unwrap();
        sand.scene.record(&mut encoder, &mut sand.contacts).unwrap();
        GPU.queue.submit([encoder.finish()]);
        let found = sand.contacts.start_contacts().wait().unwrap();
        sand.scene.set_positions(sand.body, &arrays(&sand.centres)).unwrap();
        assert!(found.keys() == sand.scene.contacts(&ContactQuery::new()).unwrap().keys());
        assert!(found.len() as u64 > alone + 100);
        assert_eq!(sand.contacts.start_status().wait().unwrap().stats().pairs_reused() > 0, step > 0);
    }
}

#[test]
fn an_edit_leaves_the_earlier_recordings_of_its_submit_whole() {
    let data = Generator::new(Preset::Uniform, 1000).frame(0).unwrap();
    let (mut scene, query, mut encoder) = (gpu().scene(), ContactQuery::new(), encoder());
    let first = scene.add(Particles::new(&[[5.0; 3]]).radius(0.1)).unwrap();
    let grains = scene.add(data.body(0.0)).unwrap();
    let mut contacts = scene.resident_contacts(&query, 4000).unwrap();
    let substep = |step: u32| {
        match step % 3 {
            1 => drop(scene.append_particles(first, &[[5.0; 3]; 3], &[0.1; 3]).unwrap()),
            2 => scene.set_enabled(grains, &[step, 500], false).unwrap(),
            _ => {}
        }
        scene.record(&mut encoder, &mut contacts).unwrap();
        (decode(&mut encoder, &contacts), scene.contacts(&query).unwrap())
    };
    let substeps: Vec<_> = (0..6).map(substep).collect();
    GPU.queue.submit([encoder.finish()]);
    for (decoded, expected) in substeps {
        let expected = expected.keys().iter().map(|key| [0, key.a(), key.b()]);
        assert!(rows(&decoded).iter().map(|row| row.pair).eq(expected));
    }
}

#[test]
fn a_skin_with_more_pairs_than_fit_fails_no_recording_and_is_cut() {
    let mut sand = Sand::new();
    sand.scene.set_skin(8.0 * sand.radius).unwrap();
    let reused: Vec<_> = (0..40).map(|_| sand.step().stats().pairs_reused()).collect();
    assert!(reused[1] == 0 && reused[39] > 0, "{reused:?}");
}

#[test]
fn a_bad_position_fails_its_own_recording_and_no_other() {
    let mut sand = Sand::new();
    for (vertex, bad) in [(5, f32::NAN), (2999, f32::INFINITY), (0, 1e30)] {
        assert!((0..8).map(|_| sand.step()).last().unwrap().stats().pairs_reused() > 0);
        let good = std::mem::replace(&mut sand.centres[vertex], Vec3::splat(bad));
        sand.advance();
        assert!(frame(&mut sand.scene, &mut sand.contacts).1.bad_position().is_some());
        sand.centres[vertex] = good;
    }
    assert_eq!(sand.step().missed(), 3);
}
