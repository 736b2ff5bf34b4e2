//! Reading files as people save them, refusing those that cannot be trusted, and writing.

mod damaged;
mod encodings;
mod faces;
mod formats;
mod frames;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "gzip")]
mod gzip;
mod long_lines;
mod meshes;
#[cfg(feature = "off")]
mod off;
mod tables;
mod trajectories;
#[cfg(feature = "vtk")]
mod volumes;
#[cfg(feature = "vtk")]
mod vtk;
mod weld;
mod writing;

use tangency::BodyData;
use tangency::io::{FileError, read_body};

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<BodyData, FileError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read_body(folder.path().join(name))
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, line: Option<usize>, cause: &str) {
    let error = read(name, bytes).expect_err(cause);
    let message = error.to_string();
    assert!(message.contains(name) && message.contains(cause) && error.line() == line, "{cause}: {error}");
}
