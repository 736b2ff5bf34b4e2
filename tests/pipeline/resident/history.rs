//! Each contact's index in the last complete recording, against `Contacts::indices_in`.

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::{
    Boxes, ContactQuery, Contacts, Mesh, OrientedBox, Particles, PeriodicBox, PositionBuffer,
    ResidentContacts, Scene,
};

use super::caller::*;
use crate::support::{GPU, gpu};

const NONE: u32 = u32::MAX;

fn indices(buffer: &tangency::wgpu::Buffer, count: usize) -> Vec<Option<usize>> {
    download::<u32>(buffer)[..count].iter().map(|&index| (index != NONE).then_some(index as usize)).collect()
}

struct Tracked {
    scene: Scene,
    contacts: ResidentContacts,
    earlier: Contacts,
    /// Of each pair of the buffers in `earlier`, which lacks the borderline ones that are no contacts.
    places: Vec<Option<usize>>,
}

impl Tracked {
    fn new(query: &ContactQuery) -> Self {
        let mut scene = gpu().scene();
        let mut contacts = scene.resident_contacts(query, 1).unwrap();
        assert!(contacts.previous_indices().is_none());
        contacts.enable_previous_indices().unwrap();
        Self { earlier: scene.contacts(query).unwrap(), scene, contacts, places: Vec::new() }
    }

    /// Returns how many contacts went on, and how many there are.
    #[track_caller]
    fn step(&mut self) -> [usize; 2] {
        let count = whole_frame(&mut self.scene, &mut self.contacts).needed() as usize;
        let now = self.contacts.start_contacts().wait().unwrap();
        let (mut settled, rows) = (now.keys().iter().zip(0..).peekable(), seen_by_a_kernel(&self.contacts));
        let place = |row: &Row| {
            Some(settled.next_if(|(key, _)| [key.kind() as u32, key.a(), key.b()] == row.pair)?.1)
        };
        let places: Vec<_> = rows.iter().map(place).collect();
        let found = indices(self.contacts.previous_indices().unwrap(), count).into_iter().zip(&places);
        let found = found.filter(|(_, place)| place.is_some()).map(|(index, _)| self.places[index?]);
        let expected = now.indices_in(&self.earlier);
        assert!(found.eq(expected.iter().copied()));
        (self.earlier, self.places) = (now, places);
        [expected.iter().flatten().count(), expected.len()]
    }

    /// Records a frame that has too many contacts, and makes no room for them.
    fn overflow(&mut self) {
        let count = (4 * self.contacts.capacity()).isqrt() as usize + 2;
        let pile = self.scene.add(Particles::new(&vec![[9.0; 3]; count]).radius(1.0)).unwrap();
        assert!(!frame(&mut self.scene, &mut self.contacts).1.is_complete());
        self.scene.remove(pile).unwrap();
    }
}

#[test]
fn indices_follow_moves_edits_and_missed_recordings() {
    let (sand, cloth) = (Generator::new(Preset::Uniform, 1500), Generator::new(Preset::Fold, 300));
    let (mut tracked, mut random) = (Tracked::new(&ContactQuery::new().ordered(false)), Rng::with_seed(3));
    let (sheet, data) = (cloth.frame(0).unwrap(), sand.frame(0).unwrap());
    let scene = &mut tracked.scene;
    let mut extras = vec![scene.add(Particles::new(&[[0.5; 3]]).radius(0.1)).unwrap()];
    let grains = scene.add(data.body(0.0)).unwrap();
    let mesh = scene.add(Mesh::new(sheet.positions(), sheet.triangles()).radius(0.031)).unwrap();
    scene
        .add(Boxes::new(&[OrientedBox::new([0.3; 3], [0.1; 3]), OrientedBox::new([0.4; 3], [0.1; 3])]))
        .unwrap();
    let (mut centres, mut triangles) = (data.positions().to_vec(), sheet.triangles().to_vec());
    assert_eq!(tracked.step()[0], 0);

    for _ in 0..40 {
        let (scene, place) = (&mut tracked.scene, [(); 3].map(|()| random.f32()));
        centres.iter_mut().flatten().for_each(|at| *at += 0.002 * (random.f32() - 0.5));
        scene.set_positions(grains, &centres).unwrap();
        match random.u8(..6) {
            0 => {
                scene.append_particles(grains, &[place], &[0.05]).unwrap();
                centres.push(place);
            }
            1 => {
                triangles.swap_remove(random.usize(..triangles.len()));
                random.shuffle(&mut triangles);
                scene.set_triangles(mesh, &triangles).unwrap();
            }
            2 if extras.is_empty() => extras.push(scene.add(Particles::new(&[place]).radius(0.1)).unwrap()),
            2 => scene.remove(extras.remove(0)).unwrap(),
            3 => scene.set_enabled(grains, &[random.u32(..20)], random.bool()).unwrap(),
            _ => {}
        }
        if random.u8(..3) == 0 {
            tracked.overflow();
        } else {
            let [kept, count] = tracked.step();
            assert!((count / 2..count).contains(&kept), "{kept} of {count}");
        }
    }
}

#[test]
fn the_history_outlasts_larger_buffers_and_ends_with_an_empty_recording() {
    let row = |gap: f32| (0..500).map(|place| [gap * place as f32, 0.0, 0.0]).collect::<Vec<_>>();
    let mut tracked = Tracked::new(&ContactQuery::new());
    let body = tracked.scene.add(Particles::new(&row(0.9)).radius(0.5)).unwrap();
    let steps = [0.9, 0.3, 0.9, 2.0, 0.9, 0.9].map(|gap| {
        tracked.scene.set_positions(body, &row(gap)).unwrap();
        tracked.step()
    });
    assert_eq!(steps, [[0, 499], [499, 1494], [499, 499], [0, 0], [0, 499], [499, 499]]);
}

#[test]
fn each_periodic_image_has_its_own_index() {
    let mut tracked = Tracked::new(&ContactQuery::new());
    tracked.scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [1.0; 3]))).unwrap();
    let body = tracked.scene.add(Particles::new(&[[0.1; 3], [0.4, 0.3, 0.2]])).unwrap();
    let [_, single, near, far, back] = [0.2, 0.2, 0.55, 0.93, 0.55].map(|radius| {
        tracked.scene.set_radius(body, radius).unwrap();
        tracked.step()
    });
    assert!(single == [1, 1] && near[0] == 1 && near[1] > 3 && far[1] > near[1]);
    assert_eq!([far[0], back[0], back[1]], [near[1]; 3]);
}

#[test]
fn each_substep_of_a_submit_refers_to_the_one_before() {
    let mut scene = gpu().scene();
    let body = scene.add(Particles::new(&[[0.0; 3]; 4]).radius(0.6)).unwrap();
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 3).unwrap();
    contacts.enable_previous_indices().unwrap();
    let mut encoder = encoder();
    let rows = [[-9.0, 1.0, 2.0, 3.0], [0.0, 1.0, 2.0, 3.0], [f32::NAN; 4], [0.0, 1.0, 5.0, 6.0]];
    let copies = rows.map(|row| {
        contacts
            .set_positions(body, PositionBuffer::new(&buffer(&row.map(|x| [x, 0.0, 0.0, 0.0]))).stride(16));
        scene.record(&mut encoder, &mut contacts).unwrap();
        let copy = buffer(&[0u32; 3]);
        encoder.copy_buffer_to_buffer(contacts.previous_indices().unwrap(), 0, &copy, 0, 12);
        copy
    });
    GPU.queue.submit([encoder.finish()]);
    assert_eq!(indices(&copies[0], 2), [None, None]);
    assert_eq!(indices(&copies[1], 3), [None, Some(0), Some(1)]);
    assert_eq!(indices(&copies[3], 2), [Some(0), Some(2)]);
}
