//! The packed arrays that callers store or bind. `write_packed.rs` also builds this against the release.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use tangency::{
    Boxes, ContactGeometry, ContactKey, ContactQuery, CrossingGeometry, CrossingQuery, Engine, Impact, Mesh,
    OrientedBox, Particles, Strands, SweepQuery,
};

pub const HAIR: [[f32; 3]; 3] = [[-1.0, 0.3, 0.8], [1.5, 0.4, 0.9], [2.0, 2.0, 0.2]];
pub const SEGMENTS: [[u32; 2]; 2] = [[0, 1], [1, 2]];

/// Each array's name and bytes, from a scene with every kind of contact.
pub fn arrays() -> [(&'static str, Vec<u8>); 6] {
    let mut scene = Engine::cpu().scene();
    let blade = [[0.0, 0.0, 0.3], [1.0, 0.2, 1.0], [0.1, 0.9, 1.2]];
    scene.add(Strands::new(&HAIR, &SEGMENTS)).unwrap();
    scene.add(Mesh::new(&blade, &[[0, 1, 2]])).unwrap();
    let centres = [[0.1, 0.2, 0.2], [0.9, 0.3, 0.1], [0.4, 0.3, 3.0]];
    let grains = scene.add(Particles::new(&centres).radius(0.5)).unwrap();
    let crossings = scene.crossings(&CrossingQuery::new()).unwrap();
    scene.set_motion(grains, &centres, &[centres[0], centres[1], [0.4, 0.3, 1.0]]).unwrap();
    let impacts = scene.sweep(&SweepQuery::new()).unwrap();
    scene.set_positions(grains, &centres).unwrap();
    let turned = OrientedBox::new([0.3, 0.1, -1.7], [0.4; 3]).rotation([0.2, 0.3, 0.1, 0.9]);
    scene.add(Boxes::new(&[OrientedBox::new([0.0, 0.0, -0.7], [1.5, 1.5, 0.5]), turned])).unwrap();
    let contacts = scene.contacts(&ContactQuery::new().margin(0.3)).unwrap();
    [
        ("contacts.keys", cast_slice(contacts.keys()).to_vec()),
        ("contacts.geometry", cast_slice(contacts.geometry().unwrap()).to_vec()),
        ("crossings.keys", cast_slice(crossings.keys()).to_vec()),
        ("crossings.points", cast_slice(crossings.crossing_geometry().unwrap()).to_vec()),
        ("sweep.keys", cast_slice(impacts.keys()).to_vec()),
        ("sweep.impacts", cast_slice(impacts.impacts().unwrap()).to_vec()),
    ]
}

/// What the library takes an array's bytes to mean.
pub fn describe(name: &str, bytes: &[u8]) -> String {
    fn lines<T: Pod>(bytes: &[u8], line: fn(T) -> String) -> String {
        pod_collect_to_vec(bytes).into_iter().map(|item| line(item) + "\n").collect()
    }
    match name.rsplit('.').next().unwrap() {
        "keys" => lines(bytes, |key: ContactKey| format!("{} {} {}", key.kind(), key.a(), key.b())),
        "geometry" => lines(bytes, |at: ContactGeometry| format!("{} {:?}", at.gap(), at.normal())),
        "points" => lines(bytes, |at: CrossingGeometry| format!("{:?}", at.point())),
        _ => lines(bytes, |at: Impact| format!("{} {} {}", at.status().name(), at.time(), at.safe_step())),
    }
}
