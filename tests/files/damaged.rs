//! Seeded damage to a sample of each format.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tangency::io::Reader;

use crate::{meshes, read, tables, trajectories};

pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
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
    samples.extend([
        ("table.txt", tables::PLAIN.replace(',', "\t").replacen('\n', "\nm\tm\tm\tm\n", 1).into()),
        ("atoms.txt", trajectories::DUMP.into()),
        ("atoms.txt", trajectories::EXTENDED.into()),
        ("rays.csv", "ox,oy,oz,dx,dy,dz,x,y,z\n0,1,2,0,0,-1,3,4,5\n".into()),
        #[cfg(feature = "off")]
        ("mesh.off", crate::off::OFF.into()),
        #[cfg(feature = "gzip")]
        ("table.txt.gz", crate::gzip::gzip(tables::PLAIN)),
        #[cfg(feature = "gzip")]
        ("atoms.txt.gz", crate::gzip::gzip(trajectories::DUMP).repeat(2)),
    ]);
    #[cfg(feature = "vtk")]
    samples.extend(crate::vtk::samples().into_iter().chain(crate::volumes::samples()));
    #[cfg(feature = "gltf")]
    samples.extend(crate::gltf::samples());
    samples
}

/// `scripts/fuzz` sets `TANGENCY_SEED_DIR`, and gets the samples in a folder for each extension.
#[test]
fn every_sample_is_read() {
    let own = tempfile::tempdir().unwrap();
    let seeds = std::env::var_os("TANGENCY_SEED_DIR").map_or(own.path().to_owned(), Into::into);
    for (number, (name, bytes)) in samples().into_iter().enumerate() {
        let folder = seeds.join(Path::new(name).extension().unwrap());
        let path = folder.join(format!("{number}-{name}"));
        std::fs::create_dir_all(folder).unwrap();
        std::fs::write(&path, bytes).unwrap();
        assert!(!Reader::new().frames(path).unwrap().next().unwrap().unwrap().positions().is_empty());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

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
