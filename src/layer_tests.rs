//! Each folder imports only from the layers below it.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. Modules of one layer may not import from each other.
const LAYERS: &[&[&str]] = &[
    &["types"],
    &["geometry"],
    &["job"],
    &["cpu", "gpu"],
    &["runner", "bodies"],
    &["query"],
    &["scene"],
    &["engine"],
    &["character", "verify", "generate", "io"],
];

const STAGES: [&str; 6] = ["bvh", "broadphase", "narrowphase", "ccd", "cast", "sampling"];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// What a file of the library names at the crate's root, less its comments and tests. `depth` is that of its module.
fn root_names(source: &str, depth: usize) -> Vec<&str> {
    let lines = source.lines().take_while(|line| !line.starts_with("mod tests {"));
    let up_to_root = "super::".repeat(depth);
    let mut names = Vec::new();
    for code in lines.filter_map(|line| line.split("//").next()) {
        for path in code.split("crate::").skip(1).chain(code.split(&up_to_root).skip(1)) {
            names.extend(path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next());
        }
    }
    names
}

/// The names that `file`, a path within `src`, may not use.
fn faults<'a>(file: &Path, source: &'a str) -> Vec<&'a str> {
    let module = file.with_extension("");
    let module: Vec<_> =
        module.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
    let own = layer(module[0]).unwrap_or_else(|| panic!("{} is in no layer", module[0]));
    // An item of `lib.rs` has no layer, and nor has `crate::{…}`.
    let is_allowed = |name: &str| name == module[0] || layer(name).is_some_and(|other| other < own);
    root_names(source, module.len()).into_iter().filter(|name| !is_allowed(name)).collect()
}

#[test]
fn each_folder_imports_only_from_those_below_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut checked = 0;
    for path in files_under(src.clone()) {
        let file = path.strip_prefix(&src).unwrap();
        let is_exempt =
            ["bin", "lib.rs", "bvh_tests.rs", "layer_tests.rs"].iter().any(|name| file.starts_with(name));
        if !(is_exempt || file.ends_with("tests.rs")) {
            assert_eq!(faults(file, &fs::read_to_string(&path).unwrap()), [""; 0], "{}", file.display());
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
fn an_import_from_above_is_seen_however_it_is_written() {
    for (file, source, expected) in [
        ("job/mod.rs", "use crate::types::Error; // crate::Scene", &[][..]),
        ("job/mod.rs", "use crate::query::ccd;", &["query"]),
        ("job/mod.rs", "use super::scene::Scene;", &["scene"]),
        ("cpu/bvh/fit.rs", "use super::super::simd;", &[]),
        ("cpu/bvh/fit.rs", "let device = super::super::super::gpu::open();", &["gpu"]),
        ("geometry/aabb.rs", "fn f() -> crate::Result<()> {}", &["Result"]),
        ("geometry/aabb.rs", "use crate::{\n    query,\n};", &[""]),
    ] {
        assert_eq!(faults(Path::new(file), source), expected, "{source}");
    }
}

#[test]
fn both_backends_and_the_shaders_have_a_folder_for_each_stage() {
    for (parent, stage) in
        ["src/cpu", "src/gpu", "shaders"].into_iter().flat_map(|parent| STAGES.map(|stage| (parent, stage)))
    {
        assert!(Path::new(env!("CARGO_MANIFEST_DIR")).join(parent).join(stage).is_dir(), "{parent}/{stage}");
    }
}
