"""Times ipctk beside the tangency binary, on the same meshes.

Run it as `scripts/bench cloth`. The cloth-ball frames are timed if `TANGENCY_DATA` is set.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipctk
import numpy as np
from numpy.typing import NDArray

import command
import meshes
import ratios


def read_mesh(path: Path) -> tuple[Any, NDArray[np.float64]]:
    """Returns ipctk's mesh, whose making neither side is charged for, and its vertices."""
    vertices, faces = map(np.asfortranarray, meshes.read(path))
    return ipctk.CollisionMesh(vertices, ipctk.edges(faces), faces), vertices


def race(
    args: argparse.Namespace, title: str, peer: Callable[[], object], *variants: list[object]
) -> tuple[list[float], list[float]]:
    """Times the peer, and each variant of the command on each backend.

    Returns the times of the last variant, which is most like the peer, on the first backend, and
    the peer's.
    """
    jobs = [[*job, "--backend", backend] for backend in args.backends for job in variants]
    firsts = [command.query(args.binary, *job) for job in jobs]
    ours: list[list[float]] = [[] for _ in jobs]
    theirs = []
    # The sides take turns, so that a slow spell of the machine falls on all of them.
    for _ in range(args.rounds):
        start = time.perf_counter()
        answer = peer()
        theirs.append(1e3 * (time.perf_counter() - start))
        summary = len(answer) if hasattr(answer, "__len__") else answer
        del answer
        for job, times in zip(jobs, ours, strict=True):
            times.append(command.steady_milliseconds(args.binary, *job))

    peer_time = statistics.median(theirs)
    print(f"{title}\n  {peer_time:8.1f} ms  ipctk gives {summary}")
    for job, first, times in zip(jobs, firsts, ours, strict=True):
        median, flags = statistics.median(times), job[len(variants[0]) : -2]
        print(
            f"  {median:8.1f} ms  {peer_time / median:5.2f}x as fast, {first['contacts']} rows,"
            f" {first['megabytes']:.0f} MB",
            *flags,
            f"on {first['device']}",
        )
    return ours[len(variants) - 1], theirs


def contacts(args: argparse.Namespace, path: Path, margin: float) -> None:
    mesh, vertices = read_mesh(path)

    def peer() -> object:
        collisions = ipctk.NormalCollisions()
        collisions.build(mesh, vertices, margin, broad_phase=ipctk.LBVH())
        return collisions

    detect: list[object] = ["detect", path, "--margin", margin]
    times = race(
        args, f"{path.name}: contacts within {margin:.4g}", peer, detect, [*detect, "--merge"]
    )
    ratios.report("Cloth contacts, merged", "ipctk", *times)


def crossings(args: argparse.Namespace, path: Path) -> None:
    mesh, vertices = read_mesh(path)

    def peer() -> object:
        return ipctk.has_intersections(mesh, vertices, ipctk.LBVH())

    race(args, f"{path.name}: crossings", peer, ["intersect", path])


def sweep(args: argparse.Namespace, start: Path, end: Path) -> None:
    (mesh, before), (_, after) = read_mesh(start), read_mesh(end)

    def peer() -> object:
        return ipctk.compute_collision_free_stepsize(
            mesh, before, after, broad_phase=ipctk.LBVH(), narrow_phase_ccd=ipctk.AdditiveCCD()
        )

    job: list[object] = ["sweep", start, end]
    times = race(args, f"{start.name} to {end.name}: sweep", peer, job, [*job, "--safe-step"])
    ratios.report("Cloth CCD, safe step", "ipctk", *times)


def main() -> None:
    parser = command.parser(__doc__, rounds=3)
    parser.add_argument("--backends", nargs="+", choices=["cpu", "gpu"], default=["cpu", "gpu"])
    parser.add_argument("--count", type=int, default=200_000, help="triangles in the fold")
    queries = ["contacts", "crossings", "sweep"]
    parser.add_argument("--queries", nargs="+", choices=queries, default=queries)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        edge = command.generate_fold(args.binary, args.count, Path(folder), "--frames", 2)
        scenes = [(sorted(Path(folder).iterdir()), 0.6 * edge)]
        if data := os.environ.get("TANGENCY_DATA"):
            scenes.append(([Path(data) / "cloth-ball" / f"{n}.ply" for n in (92, 93)], 0.05))
        for (start, end), margin in scenes:
            if "contacts" in args.queries:
                contacts(args, start, margin)
            if "crossings" in args.queries:
                crossings(args, start)
            if "sweep" in args.queries:
                sweep(args, start, end)


if __name__ == "__main__":
    main()
