"""Draws the ratios to peers that earlier runs of `scripts/bench` have kept.

Run it as `scripts/bench chart`.
"""

import argparse
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

import ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("target/peers.svg"))
    args = parser.parse_args()
    jobs = sorted(ratios.load().items(), key=lambda job: job[1])
    if not jobs:
        raise SystemExit("There is nothing to draw: run `scripts/bench` first.")

    figure = Figure(figsize=(8, 0.8 + 0.24 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [name.replace(" | ", ", against ") for name, _ in jobs],
        [ratio - 1 for _, ratio in jobs],
        left=1,
        color=["#2a7ab0" if ratio >= 1 else "#c8502d" for _, ratio in jobs],
    )
    axes.bar_label(bars, [f"{ratio:.2g}\N{MULTIPLICATION SIGN}" for _, ratio in jobs], padding=3)
    axes.set_xscale("log")
    axes.set_xlim(min(jobs[0][1], 1) / 2, max(jobs[-1][1], 1) * 2)
    axes.set_xticks([1], ["as fast"])
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["left", "top", "right"]].set_visible(False)
    axes.tick_params(left=False)
    axes.margins(y=0.01)
    figure.suptitle("The CPU backend's speed ÷ a peer's, on equal threads")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(args.out, metadata={"Date": None} if args.out.suffix == ".svg" else None)


if __name__ == "__main__":
    main()
