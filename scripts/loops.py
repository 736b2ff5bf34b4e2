"""Times the loops of benches/loops with today's library and with the release, in turns.

Run it as `scripts/bench loops [NAME...]`. It needs the released commit in the history.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

import command

ROOT = Path(__file__).resolve().parent.parent


def build(name: str, library: Path, folder: Path, target: Path) -> Path:
    """Builds the loops as a crate of their own, which uses the library in `library`."""
    crate = folder / name
    crate.mkdir(parents=True, exist_ok=True)
    (crate / "Cargo.toml").write_text(f"""[workspace]
[package]
name = "{name}"
edition = "2024"
[[bin]]
name = "{name}"
path = {json.dumps(str(ROOT / "benches/loops/main.rs"))}
[dependencies]
rayon = "1"
tangency = {{ path = {json.dumps(str(library))}, default-features = false }}
""")
    shutil.copy(library / "Cargo.lock", crate)
    subprocess.run(["cargo", "build", "--release", "--target-dir", target], cwd=crate, check=True)
    return target / "release" / name


def check_out_release(folder: Path) -> Path:
    commit = (ROOT / "tests/compat/released/commit").read_text().strip()
    library = folder / commit
    if not library.exists():
        subprocess.run(
            ["git", "archive", "-o", folder / "release.tar", commit], cwd=ROOT, check=True
        )
        shutil.unpack_archive(folder / "release.tar", library)
    return library


def loop_names(binary: Path) -> list[str]:
    lines = command.run("env", "TANGENCY_BENCH_COUNT=1000", binary).splitlines()
    return list(dict.fromkeys(line.split()[0] for line in lines))


def compare(name: str, today: Path, release: Path, rounds: int) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    hashes = set()
    sides = {
        today: {"tangency": "today", "verlet": "Verlet list"},
        release: {"tangency": "release"},
    }
    for binary in [today, release] * rounds:
        for line in command.run(binary, name).splitlines():
            _, side, milliseconds, _, digest = line.split()
            hashes.add(digest)
            if side in sides[binary]:
                times[sides[binary][side]].append(float(milliseconds))
    if len(hashes) != 1:
        raise SystemExit(
            f"{name}: the results differ" if hashes else f"There is no loop named {name}."
        )
    ours = times.pop("today")
    print(f"{name}: {statistics.median(ours):.4g} ms")
    for side, theirs in times.items():
        ratios = sorted(other / own for own, other in zip(ours, theirs, strict=True))
        print(
            f"  {side}: {statistics.median(theirs):.4g} ms, {statistics.median(ratios):.2f}x as long"
            f" ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the loops to run, all by default")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    folder = target / "loops"
    today = build("loops-today", ROOT, folder, target)
    release = build("loops-release", check_out_release(folder), folder, target)
    for name in args.names or loop_names(today):
        compare(name, today, release, args.rounds)


if __name__ == "__main__":
    main()
