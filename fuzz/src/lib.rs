//! What every target does with its input. A target is named for the extension that it gives the file.

use tangency::BodyData;
use tangency::io::Reader;

/// Reads the bytes in each way that the commands do. `scripts/fuzz` gives each run a temporary folder of its own.
pub fn read(name: &str, bytes: &[u8]) {
    let path = std::env::temp_dir().join(name);
    std::fs::write(&path, bytes).expect("the temporary folder is writable");
    // The length picks the options, so that any file of the format is a seed as it is.
    let reader = match bytes.len() % 2 {
        0 => Reader::new(),
        _ => Reader::new().origin([1e6, -2.5, 0.0]).ignore_cell(true).keep_unrounded(true),
    };
    for frame in reader.sequence([&path]) {
        match frame {
            Ok(body) => assert_sound(&body),
            Err(error) => assert!(error.to_string().contains(name)),
        }
    }
    reader.sequence([&path]).count_frames();
    drop(reader.rays(&path));
}

fn assert_sound(body: &BodyData) {
    let count = body.positions().len();
    let mut indices = body.triangles().as_flattened().iter().chain(body.segments().as_flattened());
    assert!(indices.all(|&index| (index as usize) < count));
    assert!(body.radii().is_none_or(|radii| radii.len() == count));
    assert!(body.ids().is_none_or(|ids| ids.len() == count));
}
