//! What the release did still holds. `scripts/record-release` wrote `released/`, with the release's own code.
#![cfg(feature = "cli")]

mod commands;
mod json;
mod packed;
mod stored_files;
mod tables;

use std::path::{Path, PathBuf};

/// Far above rounding and the closeness of a sweep, and far below any change of meaning. The scenes are a few units wide.
const TOLERANCE: f64 = 1e-3;

fn released(name: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat/released").join(name)
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE
}
