"""Measures how the time and peak memory of `tangency detect --pairs` grow with the scene.

Run it as `scripts/bench scaling`.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import command


def prepare(args: argparse.Namespace, count: int, folder: Path) -> list[object]:
    """Writes a scene, and returns the arguments that detect its contacts."""
    path, margin = folder / f"{count}.ply", 0.0
    if args.scene == "fold":
        margin = 0.6 * command.generate_fold(args.binary, count, path)
    else:
        path = path.with_suffix(".npy")
        command.generate(args.binary, args.scene, count, path)
    return ["detect", path, "--margin", margin, "--pairs", "--backend", args.backend]


def main() -> None:
    parser = command.parser(__doc__, rounds=5)
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--scene", default="uniform")
    parser.add_argument("--counts", type=int, nargs=2, default=[1_000_000, 10_000_000])
    args = parser.parse_args()

    runs: list[list[tuple[float, float, float]]] = [[], []]
    with tempfile.TemporaryDirectory() as folder:
        jobs = [prepare(args, count, Path(folder)) for count in args.counts]
        # The sizes take turns, so that a slow spell of the machine falls on both.
        for _ in range(args.rounds):
            for job, results in zip(jobs, runs, strict=True):
                first = command.query(args.binary, *job)
                steady = command.steady_milliseconds(args.binary, *job)
                results.append((steady, first["ms"]["total"], first["megabytes"]))

    small, large = ([statistics.median(column) for column in zip(*r, strict=True)] for r in runs)
    print(f"{args.scene} on the {args.backend}: {args.counts[0]} and {args.counts[1]} elements")
    labels = ["steady frame, ms", "first frame, ms", "peak memory, MB"]
    for label, before, after in zip(labels, small, large, strict=True):
        print(f"  {label:17} {before:8.1f} {after:8.1f}  {after / before:.1f}x")


if __name__ == "__main__":
    main()
