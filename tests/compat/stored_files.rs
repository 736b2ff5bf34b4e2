//! Files that the release wrote still open, whole.

use std::path::Path;

use tangency::BodyData;
use tangency::io::read_body;

use crate::{is_near, packed, released, tables};

fn body(name: &str) -> BodyData {
    read_body(released("files").join(name)).unwrap()
}

fn column(file: &str, name: &str) -> Vec<f32> {
    let column = tables::read(&released("files").join(file)).into_iter().find(|column| column.name == name);
    column.unwrap().cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

fn points(file: &str) -> Vec<[f32; 3]> {
    let [x, y, z] = ["x", "y", "z"].map(|axis| column(file, axis));
    (0..x.len()).map(|row| [x[row], y[row], z[row]]).collect()
}

/// The numbers of an OBJ file's lines of one kind.
fn obj_lines<T: std::str::FromStr<Err: std::fmt::Debug>, const N: usize>(
    file: &str,
    kind: &str,
) -> Vec<[T; N]> {
    let text = std::fs::read_to_string(released("files").join(file)).unwrap();
    let numbers = |line: &str| std::array::from_fn(|at| line.split(' ').nth(at).unwrap().parse().unwrap());
    text.lines().filter_map(|line| line.strip_prefix(kind)).map(numbers).collect()
}

pub fn assert_same_body(today: &Path, released: &Path) {
    let [ours, theirs] = [today, released].map(|path| read_body(path).unwrap());
    let numbers =
        |body: &BodyData| [body.positions().as_flattened(), body.radii().unwrap_or_default()].concat();
    let [a, b] = [&ours, &theirs].map(numbers);
    assert!(ours.has_topology_of(&theirs) && a.len() == b.len(), "{}", released.display());
    assert!(a.into_iter().zip(b).all(|(a, b)| is_near(a.into(), b.into())), "{}", released.display());
}

#[test]
fn particles_in_every_format() {
    let (positions, radii) = (points("particles.csv"), column("particles.csv", "radius"));
    assert_eq!(positions.len(), 24);
    for name in ["particles.csv", "particles.npy", "particles.ply"] {
        let body = body(name);
        assert_eq!((body.positions(), body.radii()), (&positions[..], Some(&radii[..])), "{name}");
    }
}

#[test]
fn a_mesh_in_every_format() {
    let vertices: Vec<[f32; 3]> = obj_lines("mesh.obj", "v ");
    let triangles: Vec<_> =
        obj_lines::<u32, 3>("mesh.obj", "f ").iter().map(|face| face.map(|at| at - 1)).collect();
    assert_eq!(triangles.len(), 32);
    for name in ["mesh.obj", "mesh.ply"] {
        let body = body(name);
        assert_eq!((body.positions(), body.triangles()), (&vertices[..], &triangles[..]), "{name}");
    }
    // STL does not number its vertices.
    let corners = |body: BodyData| -> Vec<_> {
        body.triangles().as_flattened().iter().map(|&vertex| body.positions()[vertex as usize]).collect()
    };
    assert_eq!(corners(body("mesh.stl")), corners(body("mesh.obj")));
}

#[test]
fn strands_in_every_format() {
    for name in ["strands.obj", "strands.ply"] {
        let body = body(name);
        assert_eq!((body.positions(), body.segments()), (&packed::HAIR[..], &packed::SEGMENTS[..]), "{name}");
    }
}

#[test]
fn results_that_have_points_open_as_particles() {
    for name in ["crossings.csv", "crossings.npy", "hits.csv", "hits.npy"] {
        assert_eq!(body(name).positions(), points(name), "{name}");
    }
}

#[test]
fn packed_arrays_keep_their_layout() {
    for (name, today) in packed::arrays() {
        let stored = std::fs::read(released("files").join(name)).unwrap();
        let meaning = std::fs::read_to_string(released("files").join(format!("{name}.txt"))).unwrap();
        assert!(!stored.is_empty() && today.len() == stored.len(), "{name}");
        assert_eq!(packed::describe(name, &stored), meaning, "{name}");
        // Flags and small integers would pass for floats near zero, so they are compared as bits.
        let words = |bytes: &[u8]| bytemuck::pod_collect_to_vec::<u8, f32>(bytes);
        for (place, (ours, theirs)) in words(&today).into_iter().zip(words(&stored)).enumerate() {
            let is_integer = name.ends_with(".keys") || name.ends_with(".impacts") && place % 3 == 2;
            let holds = if is_integer {
                ours.to_bits() == theirs.to_bits()
            } else {
                is_near(ours.into(), theirs.into())
            };
            assert!(holds, "{name}, word {place}: {ours}, where it was {theirs}");
        }
    }
}
