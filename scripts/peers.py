"""Times PyPI's neighbour searches beside the tangency binary, on the same spheres.

It also checks periodic cells against vesin. Run it as `scripts/bench peers`,
which installs what it needs.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import vesin
from numpy.typing import NDArray
from scipy.spatial import cKDTree

import cells
import command
import ratios

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Search = Callable[[Floats, float], tuple[Indices, Indices]]


def vesin_search(centres: Floats, cutoff: float) -> tuple[Indices, Indices]:
    search = vesin.NeighborList(cutoff=cutoff, full_list=False)
    first, second = search.compute(
        points=centres, box=np.zeros((3, 3)), periodic=False, quantities="ij"
    )
    return first, second


def scipy_search(centres: Floats, cutoff: float) -> tuple[Indices, Indices]:
    pairs = cKDTree(centres, balanced_tree=False).query_pairs(cutoff, output_type="ndarray")
    return pairs[:, 0], pairs[:, 1]


PEERS: dict[str, Search] = {"vesin": vesin_search, "scipy": scipy_search}


def time_peer(search: Search, centres: Floats, radii: Floats) -> tuple[float, float, Indices]:
    """Returns the milliseconds to the pairs and to the sorted pairs, and the pairs as keys."""
    cutoff = 2 * float(radii.max())
    equal_radii = radii.min() == radii.max()
    start = time.perf_counter()
    first, second = search(centres, cutoff)
    if not equal_radii:
        offsets = centres[first] - centres[second]
        touching = np.einsum("ij,ij->i", offsets, offsets) <= (radii[first] + radii[second]) ** 2
        first, second = first[touching], second[touching]
    found = time.perf_counter()
    keys = pack(np.minimum(first, second), np.maximum(first, second))
    keys.sort()
    return 1e3 * (found - start), 1e3 * (time.perf_counter() - start), keys


def pack(first: Indices, second: Indices) -> Indices:
    return np.asarray(first.astype(np.int64) << 32 | second.astype(np.int64))


def compare(args: argparse.Namespace, scene: str, folder: Path) -> None:
    table, contacts = folder / "spheres.npy", folder / "contacts.npy"
    command.generate(args.binary, scene, args.count, table)
    spheres = np.load(table).astype(np.float64)
    centres, radii = np.ascontiguousarray(spheres[:, :3]), spheres[:, 3].copy()

    detect = ["detect", table, "--pairs", "--backend", args.backend]
    device = command.query(args.binary, *detect, "--out", contacts)["device"]
    rows = np.load(contacts)
    expected = pack(rows["a"], rows["b"])
    for name, search in PEERS.items():
        if not np.array_equal(time_peer(search, centres, radii)[2], expected):
            raise SystemExit(f"{name} and tangency disagree on {scene}")

    # The sides take turns, so that a slow spell of the machine falls on all of them.
    ours: list[float] = []
    theirs: dict[str, list[tuple[float, float]]] = {name: [] for name in PEERS}
    for _ in range(args.rounds):
        ours.append(command.steady_milliseconds(args.binary, *detect))
        for name, search in PEERS.items():
            theirs[name].append(time_peer(search, centres, radii)[:2])

    median = statistics.median(ours)
    print(f"{scene}, {args.count} spheres, {len(expected)} pairs, the same from every side")
    print(f"  tangency {median:8.1f} ms sorted, on {device}")
    for name, times in theirs.items():
        unsorted, ordered = (statistics.median(column) for column in zip(*times, strict=True))
        print(
            f"  {name:8} {ordered:8.1f} ms sorted ({ordered / median:.2f}x),"
            f" {unsorted:.1f} ms unsorted ({unsorted / median:.2f}x)"
        )
    if scene == "uniform":
        ratios.report("Sparse spheres", "vesin", ours, [found for found, _ in theirs["vesin"]])


def compare_dense(args: argparse.Namespace, folder: Path) -> None:
    """Equal spheres in a periodic unit cube, with 40 neighbours each."""
    count, table = args.count // 4, folder / "dense.npy"
    radius = np.float32((40 / count * 3 / (4 * np.pi)) ** (1 / 3) / 2)
    centres = np.random.default_rng(0).random((count, 3), np.float32)
    np.save(table, np.column_stack([centres, np.full(count, radius)]))
    detect = ["detect", table, "--pairs", "--periodic", "1,1,1", "--backend", args.backend]
    expected, points = command.query(args.binary, *detect)["contacts"], centres.astype(np.float64)
    ours, theirs = [], []
    for _ in range(args.rounds):
        ours.append(command.steady_milliseconds(args.binary, *detect))
        start = time.perf_counter()
        search = vesin.NeighborList(cutoff=2 * float(radius), full_list=False)
        first, _ = search.compute(points=points, box=np.eye(3), periodic=True, quantities="ij")
        theirs.append(1e3 * (time.perf_counter() - start))
        if len(first) != expected:
            raise SystemExit("vesin and tangency disagree on the dense scene")
    ratios.report("Dense periodic spheres", "vesin", ours, theirs)


def main() -> None:
    parser = command.parser(__doc__, rounds=5)
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--count", type=int, default=1_000_000)
    # One cutoff for all of `clustered` would list nearly every pair within its small clumps.
    scenes = ["uniform", "mixed"]
    parser.add_argument("--scenes", nargs="+", choices=scenes, default=scenes)
    parser.add_argument("--cells", type=int, default=300, help="how many cells to check")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cells.check(args.binary, args.backend, args.cells, Path(folder))
        for scene in args.scenes:
            compare(args, scene, Path(folder))
        compare_dense(args, Path(folder))


if __name__ == "__main__":
    main()
