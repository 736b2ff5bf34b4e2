"""Builds a benchmark program as a crate of its own, with its own library and dependencies."""

import json
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
FOLDER = TARGET / "crates"


def write(name: str, source: Path, dependency: str, library: Path = ROOT) -> Path:
    """`dependency` is a line of the manifest. Returns the crate's folder."""
    crate = FOLDER / name
    crate.mkdir(parents=True, exist_ok=True)
    (crate / "Cargo.toml").write_text(f"""[workspace]
[package]
name = "{name}"
edition = "2024"
[[bin]]
name = "{name}"
path = {json.dumps(str(source))}
[dependencies]
{dependency}
tangency = {{ path = {json.dumps(str(library))}, default-features = false }}
""")
    shutil.copy(library / "Cargo.lock", crate)
    return crate


def build(crate: Path) -> Path:
    subprocess.run(["cargo", "build", "--release", "--target-dir", TARGET], cwd=crate, check=True)
    return TARGET / "release" / crate.name


def lint(crate: Path) -> None:
    subprocess.run(
        ["cargo", "clippy", "--target-dir", TARGET, "--", "-D", "warnings"], cwd=crate, check=True
    )


def released_library() -> Path:
    """It needs the released commit in the history."""
    commit = (ROOT / "tests/compat/released/commit").read_text().strip()
    library, archive = FOLDER / commit, FOLDER / "release.tar"
    if not library.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run(["git", "archive", "-o", archive, commit], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, library)
    return library
