//! gzip around any format.

use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tangency::io::Reader;

use crate::tables::PLAIN;
use crate::trajectories::DUMP;
use crate::{assert_refused, damaged, read};

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    std::fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

#[test]
fn every_format_reads_the_same_in_one_member_or_in_many() {
    let folder = tempfile::tempdir().unwrap();
    let frames = |name: &str, bytes: &[u8]| -> Vec<_> {
        Reader::new().frames(write(folder.path(), name, bytes)).unwrap().map(Result::unwrap).collect()
    };
    for (name, bytes) in damaged::samples().into_iter().filter(|(name, _)| !name.ends_with(".gz")) {
        let (expected, packed_name) = (frames(name, &bytes), format!("{name}.gz"));
        // bgzip ends with an empty member.
        let members: Vec<_> = bytes.chunks(101).chain([&[][..]]).flat_map(gzip).collect();
        assert_eq!(frames(&packed_name, &members), expected, "{name}");
        assert_eq!(frames(name, &gzip(&bytes)), expected, "{name}");
        assert_eq!(frames(&packed_name, &bytes), expected, "{name}");
    }
    let rays = write(folder.path(), "rays.csv.gz", &gzip("0,1,2,0,0,-1\n"));
    assert_eq!(Reader::new().rays(rays).unwrap()[0].origin(), [0.0, 1.0, 2.0]);
}

#[test]
fn a_trajectory_streams_and_keeps_the_frames_before_a_cut() {
    let (folder, member) = (tempfile::tempdir().unwrap(), gzip(DUMP));
    let bytes = member.repeat(3000);
    let path = write(folder.path(), "a.dump.gz", &bytes[..bytes.len() - member.len() / 2]);
    let mut frames: Vec<_> = Reader::new().frames(&path).unwrap().collect();
    assert!(frames.pop().unwrap().unwrap_err().to_string().contains("the gzip data is cut short"));
    assert!(frames.len() == 2999 && frames.iter().all(Result::is_ok));

    let mut frames = Reader::new().frames(&path).unwrap();
    frames.next().unwrap().unwrap();
    // A reader that held the whole file would not notice.
    std::fs::write(&path, "").unwrap();
    assert!(frames.count() < 1000);
}

#[test]
fn damage_is_named() {
    let mut bytes = gzip(PLAIN);
    assert_refused("a.csv.gz", &bytes[..bytes.len() - 1], None, "the gzip data is cut short");
    assert_refused("a.csv.gz", gzip(&bytes), None, "gzip within gzip");
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert_refused("a.csv.gz", bytes, None, "the gzip data is damaged");
    assert_refused("a.csv.gz", gzip("x,y,z\n1,2,three\n"), Some(2), "not a number");
}

#[test]
fn a_bomb_is_refused_near_its_start() {
    // 16 GiB in all.
    let bomb = gzip(" ".repeat(1 << 20)).repeat(1 << 14);
    let message = read("a.stl.gz", bomb).unwrap_err().to_string();
    assert!(message.contains("limit of 64 MiB plus 200 times its size: unpack it"), "{message}");
}
