"""Times awkward inputs at two sizes, to show that the cost follows the size.

Run it as `scripts/bench cliffs`. Each time is that of a whole command, reading included.
"""

import math
import statistics
import tempfile
import time
from pathlib import Path

import command


def write_stars(path: Path, corners: int, faces: int) -> None:
    lines = []
    for face in range(faces):
        for corner in range(corners):
            angle, radius = math.tau * corner / corners, 1 + corner % 2
            lines.append(f"v {radius * math.cos(angle):.9f} {radius * math.sin(angle):.9f} {face}")
        lines.append("f " + " ".join(str(corner - corners) for corner in range(corners)))
    path.write_text("\n".join(lines) + "\n")


def one_star(folder: Path, size: int) -> list[object]:
    write_stars(folder / "faces.obj", size, 1)
    return ["detect", folder / "faces.obj", "--no-self"]


def concave_faces(folder: Path, size: int) -> list[object]:
    write_stars(folder / "faces.obj", 128, size)
    return ["detect", folder / "faces.obj", "--no-self"]


def hits_on_one_ray(folder: Path, size: int) -> list[object]:
    (folder / "row.csv").write_text("".join(f"{x},0,0,0.25\n" for x in range(size)))
    (folder / "ray.csv").write_text("-1,0,0,1,0,0\n")
    return ["cast", folder / "row.csv", "--rays", folder / "ray.csv", "--all", "--verify"]


def comments_above_a_table(folder: Path, size: int) -> list[object]:
    (folder / "notes.csv").write_text('# run: "a", step 1\n' * size + "x,y,z,radius\n0,0,0,1\n")
    return ["detect", folder / "notes.csv"]


def main() -> None:
    parser = command.parser(__doc__, rounds=3)
    parser.add_argument("--shrink", type=int, default=1, help="divides every size")
    args = parser.parse_args()
    for job, full in [
        (one_star, 200_000),
        (concave_faces, 4000),
        (hits_on_one_ray, 80_000),
        (comments_above_a_table, 100_000),
    ]:
        sizes, medians = [full // args.shrink // 4, full // args.shrink], []
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                words, times = job(Path(folder), size), []
                for _ in range(args.rounds):
                    start = time.perf_counter()
                    command.run(args.binary, *words, "--backend", "cpu")
                    times.append(time.perf_counter() - start)
            medians.append(statistics.median(times))
        ratio = medians[1] / medians[0]
        print(f"{job.__name__}: {medians[1]:.2f} s at {sizes[1]}, {ratio:.1f}x that at {sizes[0]}")


if __name__ == "__main__":
    main()
