"""Plots recall against time for each part of the sampling, beside the exact mode with refit.

Run it as `scripts/bench recall --out docs/sampling.svg`.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import command

# Each adds one part to those before it.
VARIANTS = {
    "random pairs": "hierarchy,bias,descent,active-pairs",
    "+ hierarchy": "bias,descent,active-pairs",
    "+ bias": "descent,active-pairs",
    "+ descent": "active-pairs",
    "+ active pairs": "",
}
FRAMES, MEASURED = 10, 4


def plot(args: argparse.Namespace, axes: Axes, frames: Path, margin: float) -> str:
    """Returns the device's name."""
    batch = ["batch", frames, "--margin", margin, "--backend", args.backend]
    exact = command.frames(args.binary, *batch, "--update", "refit")[-MEASURED:]
    contacts = sum(frame["contacts"] for frame in exact)
    exact_time = statistics.median(frame["ms"]["total"] for frame in exact)
    print(f"margin {margin:.4g}: exact {exact_time:.0f} ms, {exact[-1]['pair_tests']} tests")
    for name, without in VARIANTS.items():
        times, recalls = [], []
        for budget in (args.count // 16, args.count // 4, args.count, 4 * args.count):
            flags = ["--budget", budget, *(["--without", without] if without else [])]
            sampled = command.frames(args.binary, *batch, *flags)[-MEASURED:]
            times.append(statistics.median(frame["ms"]["total"] for frame in sampled))
            recalls.append(100 * sum(frame["contacts"] for frame in sampled) / contacts)
            print(f"  {name:15} {budget:8} tests {times[-1]:7.1f} ms {recalls[-1]:8.3f}%")
        axes.plot(times, recalls, marker="o", label=name)
    axes.plot([exact_time], [100], "k*", markersize=14, label="exact, with refit")
    axes.set(xscale="log", xlabel="ms a frame", xlim=(10, None), ylim=(0, 200))
    axes.set_yscale("symlog", linthresh=0.01)
    axes.yaxis.set_major_formatter("{x:g}%")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    return str(exact[0]["device"])


def main() -> None:
    parser = command.parser(__doc__)
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--count", type=int, default=200_000, help="triangles in the fold")
    parser.add_argument("--out", type=Path, default=Path("target/sampling.svg"))
    args = parser.parse_args()

    figure = Figure(figsize=(11, 4), layout="constrained")
    panels = figure.subplots(1, 3, sharey=True)
    with tempfile.TemporaryDirectory() as folder:
        edge = command.generate_fold(args.binary, args.count, Path(folder), "--frames", FRAMES)
        for axes, edges in zip(panels, (0.16, 0.6, 1.5), strict=True):
            device = plot(args, axes, Path(folder), edges * edge)
            axes.set_title(f"margin {edges} edges")
    panels[0].set_ylabel("recall")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(f"Moving fold of {args.count:,} triangles ({device})")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(args.out, metadata={"Date": None} if args.out.suffix == ".svg" else None)


if __name__ == "__main__":
    main()
