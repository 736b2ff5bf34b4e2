"""Plots recall against time for both methods of sampling, beside the exact mode with refit.

Run it as `scripts/bench recall --out docs/sampling.svg`. TANGENCY_DATA adds cloth-ball and the dress.
"""

import argparse
import os
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import command

METHODS = {"blocks": "blocks", "pairs": "pair by pair"}
# Of the exact mode's pair tests.
SHARES = (0.02, 0.05, 0.1, 0.25, 0.5, 0.75)
FRAMES, MEASURED = 16, 6


def scenes(binary: Path, count: int, folder: Path) -> Iterator[tuple[str, Path, float]]:
    """Yields each one's title, frames and margin."""
    edge = command.generate_fold(binary, count, folder / "fold", "--frames", FRAMES)
    for edges in (0.16, 0.6):
        yield f"fold of {count:,}, margin {edges} edges", folder / "fold", edges * edge
    command.generate(binary, "uniform", 5 * count, folder / "uniform", "--frames", FRAMES)
    yield f"{5 * count:,} uniform spheres", folder / "uniform", 0.0
    if data := os.environ.get("TANGENCY_DATA"):
        for title, files, margin in (
            (
                "cloth-ball, frames 92 and 93 in turn",
                ("cloth-ball/92.ply", "cloth-ball/93.ply"),
                0.05,
            ),
            ("dress, at rest", ("dress/drape.obj",), 0.002),
        ):
            frames = Path(tempfile.mkdtemp(dir=folder))
            for number in range(FRAMES):
                source = Path(data, files[number % len(files)])
                shutil.copyfile(source, frames / f"{number:02}{source.suffix}")
            yield title, frames, margin


def plot(args: argparse.Namespace, axes: Axes, frames: Path, margin: float) -> str:
    """Returns the device's name."""

    def run(*flags: object) -> list[dict[str, Any]]:
        batch = [
            "batch",
            frames,
            "--margin",
            margin,
            "--backend",
            args.backend,
            "--update",
            "refit",
        ]
        return command.frames(args.binary, *batch, *flags)[-MEASURED:]

    def median_time(results: list[dict[str, Any]]) -> float:
        return float(statistics.median(frame["ms"]["total"] for frame in results))

    exact = run()
    contacts = max(sum(frame["contacts"] for frame in exact), 1)
    for method, label in METHODS.items():
        times, recalls = [], []
        for share in SHARES:
            sampled = run("--budget", int(share * exact[-1]["pair_tests"]), "--sampling", method)
            # The machine's speed drifts, so each point gets an exact run of its own.
            times.append(median_time(sampled) / median_time(run()))
            recalls.append(100 * sum(frame["contacts"] for frame in sampled) / contacts)
            print(
                f"  {label:12} {share:4.0%} of the tests: {recalls[-1]:5.1f}% in {times[-1]:.2f} of the time"
            )
        axes.plot(times, recalls, marker="o", label=label)
    axes.plot([1], [100], "k*", markersize=14, label="exact, with refit")
    axes.set(xlabel="time ÷ the exact mode's", xlim=(0, 2), ylim=(0, 105))
    axes.yaxis.set_major_formatter("{x:g}%")
    axes.grid(alpha=0.3)
    return str(exact[0]["device"])


def main() -> None:
    parser = command.parser(__doc__)
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--count", type=int, default=200_000, help="triangles in the fold")
    parser.add_argument("--out", type=Path, default=Path("target/sampling.svg"))
    args = parser.parse_args()

    figure = Figure(figsize=(11, 7), layout="constrained")
    panels = list(figure.subplots(2, 3, sharey=True).flat)
    first = panels[0]
    with tempfile.TemporaryDirectory() as folder:
        for title, frames, margin in scenes(args.binary, args.count, Path(folder)):
            print(title)
            axes = panels.pop(0)
            device = plot(args, axes, frames, margin)
            axes.set_title(title)
    for spare in panels:
        spare.set_axis_off()
    panels[-1].legend(*first.get_legend_handles_labels(), loc="center")
    first.set_ylabel("recall")
    shares = ", ".join(f"{100 * share:g}" for share in SHARES)
    figure.suptitle(f"Budgets of {shares}% of the exact pair tests ({device})")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(args.out, metadata={"Date": None} if args.out.suffix == ".svg" else None)


if __name__ == "__main__":
    main()
