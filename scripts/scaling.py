"""Measures how the time and peak memory of `tangency detect --pairs` grow with the scene.

Run it as `scripts/bench scaling`.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path


def detect(args: argparse.Namespace, table: Path, *flags: str) -> tuple[float, float]:
    """Returns one run's milliseconds, and the peak resident megabytes of its process."""
    command = [args.binary, "detect", table, "--pairs", "--json", "--backend", args.backend, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"detect failed on {table.name}")
    unit = 1 if sys.platform == "darwin" else 1024
    return json.loads(output)["ms"]["total"], usage.ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--scene", default="uniform")
    parser.add_argument("--counts", type=int, nargs=2, default=[1_000_000, 10_000_000])
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()

    runs: list[list[tuple[float, float, float]]] = [[], []]
    with tempfile.TemporaryDirectory() as folder:
        tables = [Path(folder) / f"{count}.npy" for count in args.counts]
        for count, table in zip(args.counts, tables, strict=True):
            generate = [args.binary, "generate", args.scene, "--count", str(count), "--out", table]
            subprocess.run(generate, check=True, stdout=subprocess.DEVNULL)
        # The sizes take turns, so that a slow spell of the machine falls on both.
        for _ in range(args.rounds):
            for table, results in zip(tables, runs, strict=True):
                first, peak = detect(args, table)
                results.append((detect(args, table, "--repeat", "3")[0], first, peak))

    small, large = ([statistics.median(column) for column in zip(*r, strict=True)] for r in runs)
    print(f"{args.scene} on the {args.backend}: {args.counts[0]} and {args.counts[1]} spheres")
    labels = ["steady frame, ms", "first frame, ms", "peak memory, MB"]
    for label, before, after in zip(labels, small, large, strict=True):
        print(f"  {label:17} {before:8.1f} {after:8.1f}  {after / before:.1f}x")


if __name__ == "__main__":
    main()
