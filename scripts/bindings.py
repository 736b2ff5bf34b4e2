"""Times the Python package beside the same query in Rust, and its neighbour list beside vesin's.

Run it as `scripts/bench bindings`. TANGENCY_DATA adds cloth-ball.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tangency
import vesin

import command


def steady_milliseconds(work: Callable[[], object]) -> float:
    """As the command's `--repeat 3` has it."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def report(name: str, ours: list[float], theirs: list[float], other: str) -> None:
    ratios = sorted(own / base for own, base in zip(ours, theirs, strict=True))
    print(
        f"{name}: {statistics.median(ours):.1f} ms, {statistics.median(ratios):.2f} of {other}"
        f" {statistics.median(theirs):.1f} ms ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    )


def against_rust(args: argparse.Namespace, name: str, path: Path, margin: float) -> None:
    """From positions to sorted contacts with geometry, with a full build."""
    data, scene = tangency.read(path), tangency.Scene("cpu")
    body, doubles = scene.add(data), data.positions.astype(np.float64)
    scene.set_update_policy("rebuild")

    def call() -> object:
        scene.set_positions(body, data.positions)
        found = scene.contacts(margin=margin)
        return found.keys, found.gap, found.normal

    def unpacked() -> object:
        scene.set_positions(body, doubles)
        found = scene.contacts(margin=margin)
        return found.pairs, found.gap, found.normal

    detect = "detect", path, "--backend", "cpu", "--margin", margin
    rounds = [
        (
            command.steady_milliseconds(args.binary, *detect),
            *map(steady_milliseconds, (call, unpacked)),
        )
        for _ in range(args.rounds)
    ]
    rust, plain, full = map(list, zip(*rounds, strict=True))
    report(f"{name}, float32 in and views out", plain, rust, "Rust's")
    report(f"{name}, float64 in and `pairs` unpacked", full, rust, "Rust's")


def against_vesin(args: argparse.Namespace, data: tangency.BodyData, is_periodic: bool) -> None:
    points = data.positions.astype(np.float64)
    points -= points.min(axis=0)
    cutoff = 2 * float(data.radius if data.radii is None else data.radii[0])  # type: ignore[arg-type]
    system = points, np.diag(points.max(axis=0) * 1.0001), is_periodic, "ijS"
    ours = tangency.NeighborList(cutoff=cutoff, full_list=False, backend="cpu")
    theirs = vesin.NeighborList(cutoff=cutoff, full_list=False)
    lists = ours.compute(*system), theirs.compute(*system)
    keys = [np.sort(np.minimum(i, j) << 32 | np.maximum(i, j)) for i, j, _ in lists]
    if not np.array_equal(keys[0], keys[1]):
        raise SystemExit("vesin and tangency disagree")
    calls = (lambda: ours.compute(*system)), (lambda: theirs.compute(*system))
    rounds = [tuple(map(steady_milliseconds, calls)) for _ in range(args.rounds)]
    own, other = map(list, zip(*rounds, strict=True))
    report(f"NeighborList, {'periodic' if is_periodic else 'open'}", own, other, "vesin's")


def main() -> None:
    parser = command.parser(__doc__, rounds=7)
    parser.add_argument("--count", type=int, default=1_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "uniform.npy"
        command.generate(args.binary, "uniform", args.count, table)
        against_rust(args, "uniform", table, 0.0)
        if data := os.environ.get("TANGENCY_DATA"):
            against_rust(args, "cloth-ball 92", Path(data) / "cloth-ball/92.ply", 0.05)
        for is_periodic in False, True:
            against_vesin(args, tangency.read(table), is_periodic)


if __name__ == "__main__":
    main()
