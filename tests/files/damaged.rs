//! Seeded damage to a sample of each format.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{meshes, read, tables, trajectories};

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let mut samples = vec![
        ("table.csv", tables::PLAIN.into()),
        ("mesh.obj", format!("{}l 1 5 2\n", meshes::OBJ).into()),
        ("mesh.ply", meshes::PLY.into()),
        ("mesh.ply", meshes::binary_ply(true)),
        ("mesh.stl", meshes::text_stl().into()),
        ("mesh.stl", meshes::binary_stl()),
        ("cloud.xyz", "1 2 3 255 0 0\n4 5 6 0 255 0\n".into()),
        ("atoms.xyz", "2\nwater\nO 0 0 0.1\nH 0.7 0 0.6\n".into()),
        ("atoms.xyz", trajectories::EXTENDED.into()),
        ("atoms.dump", trajectories::DUMP.into()),
        ("atoms.dump", trajectories::DUMP.replace("x y z", "xs ys zs").repeat(2).into()),
    ];
    samples.extend(tables::npy_forms().into_iter().map(|bytes| ("table.npy", bytes)));
    samples
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_files_give_an_error_or_a_sound_body(
        (name, mut bytes) in select(samples()),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), select(b"0199,;-\"#\r\n (".to_vec())]), 0..4),
        kept in prop::option::of(any::<Index>()),
    ) {
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(kept.map_or(bytes.len(), |kept| kept.index(bytes.len())));
        match read(name, bytes) {
            Ok(body) => {
                let count = body.positions().len();
                let mut indices = body.triangles().as_flattened().iter().chain(body.segments().as_flattened());
                prop_assert!(body.radii().is_none_or(|radii| radii.len() == count));
                prop_assert!(indices.all(|&index| (index as usize) < count));
            }
            Err(error) => prop_assert!(error.to_string().contains(name)),
        }
    }
}
