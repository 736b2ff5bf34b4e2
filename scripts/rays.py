"""Times Embree, through Open3D, beside the tangency binary: a build, and rays or closest points.

Run it as `scripts/bench rays`. The mesh is cloth-ball 92 if `TANGENCY_DATA` is set, or else a fold.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import command
import meshes
import ratios

Rows = NDArray[np.float32]


def camera_rays(bounds: tuple[Rows, Rows], count: int) -> Rows:
    """Row by row, from a point above one corner to a grid across the middle."""
    (lower, upper), side = bounds, round(count**0.5)
    x, z = np.meshgrid(*(np.linspace(lower[axis], upper[axis], side) for axis in (0, 2)))
    targets = np.column_stack([x.flat, np.full(side**2, (lower[1] + upper[1]) / 2), z.flat])
    eye = upper + (upper - lower) * [0, 2, 0]
    return np.hstack([np.broadcast_to(eye, targets.shape), targets - eye]).astype(np.float32)


def embree(vertices: Rows, faces: NDArray[np.uint32], rows: Rows) -> tuple[float, Rows]:
    """Returns its milliseconds, and the distance for each ray or point that finds something."""
    import open3d

    tensor, threads = open3d.core.Tensor.from_numpy, len(os.sched_getaffinity(0))
    start = time.perf_counter()
    scene = open3d.t.geometry.RaycastingScene(nthreads=threads)
    scene.add_triangles(tensor(vertices), tensor(faces))
    query = scene.cast_rays if rows.shape[1] == 6 else scene.compute_closest_points
    found = query(tensor(rows), nthreads=threads)
    milliseconds = 1e3 * (time.perf_counter() - start)
    if rows.shape[1] == 3:
        return milliseconds, np.linalg.norm(found["points"].numpy() - rows, axis=1)
    distances = found["t_hit"].numpy() * np.linalg.norm(rows[:, 3:], axis=1)
    return milliseconds, distances[np.isfinite(distances)]


def race(args: argparse.Namespace, mesh: Path, folder: Path) -> None:
    corners, triangles = meshes.read(mesh)
    vertices, faces = corners.astype(np.float32), triangles.astype(np.uint32)
    bounds = vertices.min(axis=0), vertices.max(axis=0)
    ends = np.random.default_rng(0).uniform(*bounds, (2, args.count, 3)).astype(np.float32)
    table, out = folder / "rows.npy", folder / "hits.npy"
    for name, rows in {
        "Scattered rays": np.hstack([ends[0], ends[1] - ends[0]]),
        "A camera's rays": camera_rays(bounds, args.count),
        "Closest points": ends[0, : args.count // 5],
    }.items():
        np.save(table, rows)
        verb, flag = ("cast", "--rays") if rows.shape[1] == 6 else ("distance", "--points")
        job = [verb, mesh, flag, table, "--backend", "cpu"]
        command.run(args.binary, *job, "--out", out)
        found = np.load(out)["distance"].sum(dtype=float)
        if args.alone:
            print(f"{name}: {command.steady_milliseconds(args.binary, *job):.1f} ms")
            continue
        ours, theirs = [], []
        for _ in range(args.rounds):
            milliseconds, distances = embree(vertices, faces, rows)
            if abs(distances.sum(dtype=float) / found - 1) > 1e-3:
                raise SystemExit(f"{name}: Open3D and tangency disagree")
            theirs.append(milliseconds)
            ours.append(command.steady_milliseconds(args.binary, *job))
        ratios.report(name, "Embree", ours, theirs)


def main() -> None:
    parser = command.parser(__doc__, rounds=7)
    parser.add_argument("--count", type=int, default=1_000_000, help="rays; points are a fifth")
    parser.add_argument("--alone", action="store_true", help="leave Open3D out")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        mesh = Path(folder) / "fold.ply"
        if data := os.environ.get("TANGENCY_DATA"):
            mesh = Path(data) / "cloth-ball" / "92.ply"
        else:
            command.generate_fold(args.binary, args.count // 10, mesh)
        race(args, mesh, Path(folder))


if __name__ == "__main__":
    main()
