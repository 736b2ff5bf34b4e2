"""Times a build and the k nearest of as many probes as points, beside kiddo, pykdtree and scipy.

Run it as `scripts/bench nearest`. Every side starts from nothing, on all the cores.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree

import command
import crates
import ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--k", type=int, nargs="+", default=[1, 8, 32])
    parser.add_argument("--lint", action="store_true", help="only run clippy on nearest.rs")
    args = parser.parse_args()
    crate = crates.write("nearest", crates.ROOT / "scripts/nearest.rs", 'kiddo = "=6.3.2"')
    if args.lint:
        crates.lint(crate)
        return
    program = crates.build(crate)
    coordinates = np.random.default_rng(0).random((2, args.count, 3), np.float32)
    points, probes = coordinates
    peers: dict[str, Callable[[int], object]] = {
        "pykdtree": lambda k: KDTree(points).query(probes, k),
        "scipy": lambda k: cKDTree(points, balanced_tree=False).query(probes, k, workers=-1),
    }
    with tempfile.TemporaryDirectory() as folder:
        coordinates.tofile(table := Path(folder) / "points")
        for k in args.k:
            ours, theirs = [], defaultdict(list)
            for _ in range(args.rounds):
                for name, search in peers.items():
                    start = time.perf_counter()
                    search(k)
                    theirs[name].append(1e3 * (time.perf_counter() - start))
                kiddo, own = map(float, command.run(program, table, k).split())
                theirs["kiddo"].append(kiddo)
                ours.append(own)
            medians = {name: round(statistics.median(times)) for name, times in theirs.items()}
            fastest = min(medians, key=medians.__getitem__)
            ratios.report(
                f"The {k} nearest points" if k > 1 else "The nearest point",
                fastest,
                ours,
                theirs[fastest],
            )
            print(f"  all peers, in ms: {medians}")


if __name__ == "__main__":
    main()
