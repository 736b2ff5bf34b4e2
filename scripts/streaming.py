"""Measures the peak memory of `tangency batch` over few frames and over many.

Run it as `scripts/bench streaming`.
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np

import command


def write_trajectory(frames: list[Path], path: Path) -> None:
    with path.open("w") as out:
        for frame in frames:
            rows = np.load(frame)
            out.write(f"{len(rows)}\nProperties=pos:R:3:radius:R:1\n")
            np.savetxt(out, rows, "%.8g")


def main() -> None:
    parser = command.parser(__doc__, rounds=3)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--frames", type=int, nargs=2, default=[50, 500])
    parser.add_argument("--backends", nargs="+", choices=["cpu", "gpu"], default=["cpu", "gpu"])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in args.frames:
            frames = folder / str(count)
            command.generate(args.binary, "uniform", args.count, frames, "--frames", count)
            write_trajectory(sorted(frames.iterdir()), frames.with_suffix(".xyz"))
        print(f"peak memory over {args.frames[0]} and {args.frames[1]} frames of {args.count}")
        for backend in args.backends:
            for label, suffix in [("a folder", ""), ("one file", ".xyz")]:
                flags = ["--events", "--backend", backend, "--out", folder / "rows.npy"]
                few, many = (
                    statistics.median(
                        command.query(args.binary, "batch", folder / f"{count}{suffix}", *flags)[
                            "megabytes"
                        ]
                        for _ in range(args.rounds)
                    )
                    for count in args.frames
                )
                print(f"  {backend}, {label}: {few:6.1f} MB {many:6.1f} MB  {many / few:.2f}x")


if __name__ == "__main__":
    main()
