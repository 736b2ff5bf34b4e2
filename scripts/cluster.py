"""Finds the pairs of clustered particles in one process, and then on a local Dask cluster whose
workers each have a third of that process's memory. It also measures the halo's share.

Run it as `scripts/bench cluster`.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import tangency
from distributed import Client, LocalCluster
from numpy.typing import NDArray
from tangency.dask import _particles, _tiles

CHUNK = 1 << 20


def peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def generate(folder: Path, count: int) -> None:
    cloud = tangency.generate("clustered", count)
    radii = np.full(count, cloud.radius, np.float32) if cloud.radii is None else cloud.radii
    np.save(folder / "spheres.npy", np.column_stack([cloud.positions, radii]))


def spheres(folder: Path, first: int = 0, end: int | None = None) -> NDArray[np.float32]:
    return np.array(np.load(folder / "spheres.npy", mmap_mode="r")[first:end])


def single_run(folder: Path) -> tuple[int, float, int]:
    """Saves the keys. Returns the peak memory up to them, the seconds and their number."""
    table, scene, start = spheres(folder), tangency.Scene("cpu"), time.perf_counter()
    scene.add_particles(table[:, :3], table[:, 3])
    del table
    keys = scene.contacts(geometry=False, max_contacts=2**63).keys
    measured = peak_bytes(), time.perf_counter() - start, len(keys)
    np.save(folder / "keys.npy", keys)
    return measured


def checked_count(rows: NDArray[np.int64], folder: Path, first: int) -> int:
    """Holds a chunk of the result to the single run's pairs for its `a`."""
    keys = np.load(folder / "keys.npy", mmap_mode="r")
    start, end = np.searchsorted(keys, np.array([first, first + CHUNK], np.uint64) << np.uint64(32))
    if not np.array_equal(keys[start:end].view(np.int64), rows[:, 0] << 32 | rows[:, 1] << 3):
        raise ValueError(f"the pairs differ from particle {first} on")
    return len(rows)


def halo_shares(folder: Path, count: int, tiles: int) -> tuple[float, float]:
    """The halos as a share of the particles, and the largest tile over the mean."""
    query = _particles._Query(0.0, None, False, "cpu")
    chunks = [(spheres(folder, first, first + CHUNK), first) for first in range(0, count, CHUNK)]
    share = _tiles.SAMPLES_PER_TILE * tiles / count
    sample = np.vstack([_tiles.sample_of(own[:, :3], share, first) for own, first in chunks])
    tiling, sizes = _particles._tiling(sample, tiles, query), np.zeros(tiles)
    for own, first in chunks:
        pieces = _particles._scatter(own[:, :3], own[:, 3], first, tiling, query)
        sizes += [len(particles) for particles, _ in pieces]
    return float(sizes.sum() / count - 1), float(sizes.max() / sizes.mean())


def on_cluster(folder: Path, args: argparse.Namespace, cap: int) -> tuple[int, float, int]:
    firsts = range(0, args.count, CHUNK)
    table = da.concatenate(
        [
            da.from_delayed(
                dask.delayed(spheres)(folder, first, first + CHUNK),  # type: ignore[attr-defined]
                (min(CHUNK, args.count - first), 4),
                np.float32,
            )
            for first in firsts
        ]
    )
    cluster = LocalCluster(
        n_workers=args.workers,
        threads_per_worker=1,
        memory_limit=0 if args.no_cap else cap,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=folder,
    )
    with cluster, Client(cluster) as client:
        workers, start = set(client.run(peak_bytes)), time.perf_counter()
        chunks = tangency.dask.pairs(table[:, :3], table[:, 3], backend="cpu").to_delayed().ravel()
        check = dask.delayed(checked_count)  # type: ignore[attr-defined]
        counts = [check(rows, folder, first) for rows, first in zip(chunks, firsts, strict=True)]
        found, peaks = sum(client.gather(client.compute(counts))), client.run(peak_bytes)
        if set(peaks) != workers:
            raise SystemExit("a worker was restarted, as for going over its cap")
        return max(peaks.values()), time.perf_counter() - start, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30_000_000)
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--no-cap", action="store_true", help="for a scene smaller than Python")
    args = parser.parse_args()
    # Each step has a process of its own, since a process starts with its parent's peak memory.
    alone = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as name, alone:
        folder = Path(name)
        alone.submit(generate, folder, args.count).result()
        memory, seconds, expected = alone.submit(single_run, folder).result()
        print(f"one process: {expected} pairs in {seconds:.1f} s and {memory / 1e6:.0f} MB")
        peak, seconds, found = on_cluster(folder, args, memory // 3)
        if found != expected:
            raise SystemExit(f"the cluster found {found} pairs")
        print(
            f"{args.workers} workers: the same pairs in {seconds:.1f} s, each within {peak / 1e6:.0f} MB"
        )
        for tiles in 8, 64, 512:
            halo, load = halo_shares(folder, args.count, tiles)
            print(f"{tiles} tiles: halos add {halo:.1%}, and the largest is {load:.2f} of the mean")


if __name__ == "__main__":
    main()
