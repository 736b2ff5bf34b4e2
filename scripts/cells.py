"""Checks pairs and shifts against vesin's, in random slanted, thin and partly periodic cells."""

from pathlib import Path

import numpy as np
import vesin
from numpy.typing import NDArray

import command

Floats = NDArray[np.float64]
Row = tuple[int, ...]


def as_f32(values: Floats) -> Floats:
    """Both sides get the numbers that tangency holds."""
    return values.astype(np.float32).astype(np.float64)


def random_vectors(random: np.random.Generator) -> Floats:
    """Rows with lengths from a third of the cutoff to six times it, slanted and turned."""
    slant = np.eye(3) + np.tril(random.uniform(-0.6, 0.6, (3, 3)), -1)
    turn = np.linalg.qr(random.normal(size=(3, 3))).Q
    return as_f32(np.diag(np.exp(random.uniform(-1.1, 1.8, 3))) @ slant @ turn)


def canonical(a: int, b: int, *shift: int) -> Row:
    """Either end may list a pair. This is tangency's choice."""
    is_reversed = (a, (0, 0, 0)) > (b, shift)
    return (b, a, *(-cells for cells in shift)) if is_reversed else (a, b, *shift)


def words(values: Floats) -> str:
    return " ".join(map(repr, values.ravel().tolist()))


def check(binary: Path, backend: str, count: int, folder: Path) -> None:
    """Each cell is a frame of one file."""
    random, frames = np.random.default_rng(0), []
    expected: list[Row] = []
    for frame in range(count):
        vectors, periodic = random_vectors(random), random.random(3) < 0.75
        # Most points lie outside the cell, as unwrapped positions do.
        wraps = random.integers(-2, 3, (random.integers(1, 40), 3)) * periodic
        points = as_f32((random.random(wraps.shape) + wraps) @ vectors)
        pbc = " ".join("T" if axis else "F" for axis in periodic)
        frames.append(f'{len(points)}\nLattice="{words(vectors)}" pbc="{pbc}"\n')
        frames.extend(f"X {words(point)}\n" for point in points)
        search = vesin.NeighborList(cutoff=1.0, full_list=False)
        found = search.compute(points, vectors, periodic.tolist(), quantities="ijS")
        rows = np.column_stack(found).astype(np.int64).tolist()
        expected.extend(sorted((frame, *canonical(*row)) for row in rows))

    trajectory, table = folder / "cells.xyz", folder / "shifts.npy"
    trajectory.write_text("".join(frames))
    flags = ["--margin", 1, "--pairs", "--shifts", "--backend", backend, "--out", table]
    command.run(binary, "batch", trajectory, *flags)
    if np.load(table)[["frame", "a", "b", "sx", "sy", "sz"]].tolist() != expected:
        raise SystemExit("vesin and tangency disagree in a periodic cell")
    print(f"{count} random periodic cells, {len(expected)} pairs and shifts, the same as vesin's")
