"""Times surface contacts, signed distances and close layers, and holds signs to libigl's.

Run it as `scripts/bench solver`. With `TANGENCY_DATA` it also takes cloth-ball and the dress.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import igl
import numpy as np
from numpy.typing import NDArray

import command
import ratios

Points = NDArray[np.float32]
Triangles = NDArray[np.int64]


def save(path: Path, vertices: Points, triangles: Triangles) -> Path:
    with path.open("w") as file:
        np.savetxt(file, vertices, "v %.9g %.9g %.9g")
        np.savetxt(file, triangles + 1, "f %d %d %d")
    return path


def grid(numbers: Triangles) -> Triangles:
    """Two triangles for each cell of a table of vertex numbers."""
    a, b, c, d = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def bumpy_ring(count: int) -> tuple[Points, Triangles]:
    side = round((count / 2) ** 0.5)
    u, v = np.meshgrid(*[np.arange(side) * 2 * np.pi / side] * 2, indexing="ij")
    tube = 0.5 + 0.1 * np.sin(7 * u) * np.cos(5 * v)
    ring = 1 + tube * np.cos(v)
    vertices = np.stack([ring * np.cos(u), ring * np.sin(u), tube * np.sin(v)], axis=-1)
    numbers = np.pad(np.arange(side * side).reshape(side, side), (0, 1), mode="wrap")
    return vertices.reshape(-1, 3).astype(np.float32), grid(numbers)


def compare(args: argparse.Namespace, name: str, jobs: Sequence[Sequence[object]]) -> None:
    """Prints the second job's time as a multiple of the first's."""
    for backend in args.backends:
        runs = [
            [command.query(args.binary, *job, "--backend", backend, "--repeat", 3) for job in jobs]
            for _ in range(args.rounds)
        ]
        shares = sorted(second["ms"]["total"] / first["ms"]["total"] for first, second in runs)
        first, second = runs[0]
        print(
            f"{name}, {backend}: {statistics.median(shares):.2f}x"
            f" ({shares[0]:.2f} to {shares[-1]:.2f}) of {first['ms']['total']:.1f} ms;"
            f" {second['contacts']} rows for {first['contacts']}"
        )


def surface_contacts(args: argparse.Namespace, folder: Path) -> None:
    fold, grains = folder / "fold.ply", folder / "grains.npy"
    edge = command.generate_fold(args.binary, 2 * args.count, fold)
    vertices, triangles = bumpy_ring(args.count)
    random, radius = np.random.default_rng(0), 5 / args.count**0.5
    corners = vertices[random.choice(triangles, args.count // 4)]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    lift = 0.98 * radius * normals / np.linalg.norm(normals, axis=1, keepdims=True)
    centres = np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], len(corners)), corners) + lift
    np.save(grains, np.column_stack([centres, np.full(len(centres), radius)]).astype(np.float32))
    scenes: dict[str, list[object]] = {
        "grains on a ring": [grains, "--with", save(folder / "ring.obj", vertices, triangles)],
        "fold, 0.16 edges": [fold, "--margin", 0.16 * edge],
        "fold, 0.6 edges": [fold, "--margin", 0.6 * edge],
    }
    if data := os.environ.get("TANGENCY_DATA"):
        scenes["cloth-ball"] = [Path(data) / "cloth-ball" / "92.ply", "--margin", 0.05]
        scenes["dress"] = [Path(data) / "dress" / "drape.obj", "--margin", 0.002]
    for name, scene in scenes.items():
        compare(args, f"--surface on {name}", [["detect", *scene], ["detect", *scene, "--surface"]])


def close_layers(args: argparse.Namespace, folder: Path) -> None:
    x, y = np.meshgrid(*[0.3 * np.arange(11)] * 2, indexing="ij")
    flat = np.stack([x, y, 0 * x], axis=-1).reshape(-1, 3)
    bent = flat + np.outer(np.random.default_rng(0).uniform(-0.1, 0.1, len(flat)), [0, 0, 1])
    sheet = grid(np.arange(len(flat)).reshape(11, 11))

    def job(gap: float, shift: float) -> list[object]:
        frames = [
            save(
                folder / f"layers_{gap}_{frame}.obj",
                (np.vstack([lower, lower + [0, 0, gap]]) + shift).astype(np.float32),
                np.vstack([sheet, sheet + len(flat)]),
            )
            for frame, lower in enumerate([flat, bent])
        ]
        return ["sweep", *frames, "--margin", 0.001, "--safe-step"]

    for shift in [0, 100]:
        compare(args, f"a gap of 1e-4 for 1e-2, at {shift}", [job(1e-2, shift), job(1e-4, shift)])


def distances(args: argparse.Namespace, job: Sequence[object], out: Path) -> Points:
    command.run(args.binary, *job, "--out", out)
    return np.asarray(np.load(out)["distance"])


def scatter(vertices: Points, count: int) -> Points:
    bounds = 1.1 * vertices.min(axis=0), 1.1 * vertices.max(axis=0)
    return np.random.default_rng(0).uniform(*bounds, (count, 3)).astype(np.float32)


def with_wide_holes(vertices: Points, triangles: Triangles) -> Triangles:
    return np.asarray(triangles[np.sin(4 * vertices[triangles[:, 0]]).prod(axis=1) < 0.2])


def signs_of_open_meshes(args: argparse.Namespace, folder: Path) -> None:
    vertices, triangles = bumpy_ring(args.count)
    points, random = scatter(vertices, args.count // 10), np.random.default_rng(0)
    np.save(table := folder / "points.npy", points)
    has_wide_holes = with_wide_holes(vertices, triangles)
    twice = np.vstack([vertices, vertices + np.float32(0.3)])
    for name, mesh in {
        "wide holes": (vertices, has_wide_holes),
        "a fifth missing, facing in": (
            vertices,
            triangles[random.random(len(triangles)) > 0.2, ::-1],
        ),
        "overlapping parts": (twice, np.vstack([has_wide_holes, triangles + len(vertices)])),
    }.items():
        winding = np.abs(igl.winding_number(mesh[0].astype(float), mesh[1], points.astype(float)))
        is_clear = np.abs(winding - 0.5) > 1e-6
        job = ["distance", save(folder / "open.obj", *mesh), "--solid", "--points", table]
        for backend in args.backends:
            is_inside = distances(args, [*job, "--backend", backend], folder / "rows.npy") < 0
            if wrong := int((is_inside != (winding > 0.5))[is_clear].sum()):
                raise SystemExit(f"{name}, {backend}: {wrong} signs differ from libigl's")
            took = command.steady_milliseconds(args.binary, *job, "--backend", backend)
            print(f"{name}, {backend}: {is_clear.sum()} signs equal libigl's, in {took:.0f} ms")


def signed_distances(args: argparse.Namespace, folder: Path) -> None:
    import open3d

    tensor = open3d.core.Tensor.from_numpy
    vertices, triangles = bumpy_ring(args.count)
    random, threads = np.random.default_rng(0), len(os.sched_getaffinity(0))
    near = random.choice(vertices, 2 * args.count) + random.normal(0, 0.01, (2 * args.count, 3))
    mesh, table = save(folder / "ring.obj", vertices, triangles), folder / "points.npy"
    job = ["distance", mesh, "--solid", "--points", table, "--backend", "cpu"]
    for name, points in {
        "all around a closed mesh": scatter(vertices, len(near)),
        "near a closed mesh": near,
    }.items():
        np.save(table, points := points.astype(np.float32))
        found, ours, theirs = distances(args, job, folder / "rows.npy"), [], []
        for _ in range(args.rounds):
            start = time.perf_counter()
            scene = open3d.t.geometry.RaycastingScene(nthreads=threads)
            scene.add_triangles(tensor(vertices), tensor(triangles.astype(np.uint32)))
            expected = scene.compute_signed_distance(tensor(points), nthreads=threads).numpy()
            theirs.append(1e3 * (time.perf_counter() - start))
            ours.append(command.steady_milliseconds(args.binary, *job))
        ratios.report(f"Signed distances {name}", "Open3D", ours, theirs)
        print(f"  {(np.abs(found - expected) > 1e-5).sum()} of {len(points)} differ")


def signed_distances_with_holes(args: argparse.Namespace, folder: Path) -> None:
    """libigl's fast winding number is an approximation, where ours is proven."""
    vertices, triangles = bumpy_ring(args.count)
    triangles, points = with_wide_holes(vertices, triangles), scatter(vertices, args.count)
    np.save(table := folder / "points.npy", points)
    job = ["distance", save(folder / "open.obj", vertices, triangles), "--solid", "--points", table]
    given = points.astype(float), vertices.astype(float), triangles
    ours, theirs = [], []
    for _ in range(args.rounds):
        start = time.perf_counter()
        igl.signed_distance(*given, igl.SIGNED_DISTANCE_TYPE_FAST_WINDING_NUMBER)
        theirs.append(1e3 * (time.perf_counter() - start))
        ours.append(command.steady_milliseconds(args.binary, *job, "--backend", "cpu"))
    ratios.report("Signed distances to a mesh with holes", "libigl", ours, theirs)


def main() -> None:
    parts = [
        surface_contacts,
        close_layers,
        signs_of_open_meshes,
        signed_distances,
        signed_distances_with_holes,
    ]
    names = [part.__name__ for part in parts]
    parser = command.parser(__doc__, rounds=5)
    parser.add_argument("--count", type=int, default=100_000, help="triangles")
    parser.add_argument("--backends", nargs="+", default=["cpu", "gpu"], choices=["cpu", "gpu"])
    parser.add_argument("--parts", nargs="+", default=names, choices=names)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            if part.__name__ in args.parts:
                part(args, Path(folder))


if __name__ == "__main__":
    main()
