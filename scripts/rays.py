"""Times embreex beside the tangency binary, one thread each: a build, and rays' first hits.

Run it as `scripts/bench rays`. The mesh is cloth-ball 92 if `TANGENCY_DATA` is set, or else a fold.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from embreex import mesh_construction, rtcore_scene
from plyfile import PlyData

import command


def main() -> None:
    parser = command.parser(__doc__, rounds=5)
    parser.add_argument("--count", type=int, default=1_000_000, help="rays")
    args = parser.parse_args()
    # embreex casts on one thread.
    os.environ["RAYON_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        mesh, table = Path(folder) / "fold.ply", Path(folder) / "rays.npy"
        if data := os.environ.get("TANGENCY_DATA"):
            mesh = Path(data) / "cloth-ball" / "92.ply"
        else:
            command.generate_fold(args.binary, args.count // 10, mesh)
        ply = PlyData.read(mesh)
        vertices = np.column_stack([ply["vertex"][axis] for axis in "xyz"]).astype(np.float32)
        faces = np.vstack(ply["face"]["vertex_indices"]).astype(np.int32)
        bounds = vertices.min(axis=0), vertices.max(axis=0)
        ends = np.random.default_rng(0).uniform(*bounds, (2, args.count, 3)).astype(np.float32)
        origins, directions = ends[0], ends[1] - ends[0]
        np.save(table, np.hstack([origins, directions]))

        job = ["cast", mesh, "--rays", table, "--backend", "cpu"]
        theirs, ours, hits = [], [], 0
        for _ in range(args.rounds):
            start = time.perf_counter()
            scene = rtcore_scene.EmbreeScene()
            mesh_construction.TriangleMesh(scene, vertices, faces)
            hits = int((scene.run(origins, directions) >= 0).sum())
            theirs.append(1e3 * (time.perf_counter() - start))
            ours.append(command.steady_milliseconds(args.binary, *job))
        first = command.query(args.binary, *job)

    peer, median = statistics.median(theirs), statistics.median(ours)
    print(f"{mesh.name}: {args.count} rays\n  {peer:8.1f} ms  embreex gives {hits} on one thread")
    ratio = f"{peer / median:5.2f}x as fast"
    print(f"  {median:8.1f} ms  {ratio}, {first['contacts']} rows on {first['device']}")


if __name__ == "__main__":
    main()
