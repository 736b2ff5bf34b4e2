"""The pairs of particles, tile by tile.

A pair belongs to the tile that holds its smaller particle. The larger one is then within its own
diameter plus the margin of that tile, so each particle's own radius decides whose halo it is in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .. import _arrays, _cells, _devices
from .._arrays import Doubles, Floats
from .._cells import PeriodicBox
from .._devices import Backend
from .._errors import InputError
from .._scene import Scene
from . import _graphs
from ._graphs import Table, task
from ._tiles import Tiling

if TYPE_CHECKING:
    from dask.array import Array

_PARTICLE = np.dtype([("centre", "f4", 3), ("radius", "f4"), ("index", "u4")])
# Far more than is lost in `float64` on the way to a tile.
_SLACK = 1e-9


@dataclass(frozen=True)
class _Query:
    margin: float
    box: PeriodicBox | None
    shifts: bool
    backend: Backend

    def axes(self) -> tuple[Doubles, Doubles]:
        """Unit normals to the cell's faces, completed to three, and the width along each."""
        if self.box is None or not self.box.periodic.any():
            return np.eye(3), np.full(3, np.inf)
        is_periodic = self.box.periodic
        # The library rounds the vectors.
        vectors = self.box.vectors.astype(np.float32)
        normals = _cells.duals(PeriodicBox(vectors, periodic=is_periodic))
        normals[~is_periodic] = np.linalg.svd(vectors.astype(np.float64))[2][is_periodic.sum() :]
        lengths = np.linalg.norm(normals, axis=1)
        return normals / lengths[:, None], np.where(is_periodic, 1 / lengths, np.inf)

    def places(self, centres: Floats) -> Doubles:
        """Along those axes, and wrapped. Each row's value is the same in any batch and process."""
        points = centres.astype(np.float64)
        if self.box is None:
            return points
        normals, periods = self.axes()
        places = sum((points[:, [axis]] * normals[:, axis] for axis in range(3)), np.zeros(3))
        for axis in np.flatnonzero(np.isfinite(periods)):
            places[:, axis] = np.minimum(
                places[:, axis] % periods[axis], np.nextafter(periods[axis], 0)
            )
        return places


def _tiling(sample: Floats, count: int, query: _Query) -> Tiling:
    return Tiling.of(query.places(sample), count, query.axes()[1])


def _scatter(
    positions: Table, radii: Table | float, first: int, tiling: Tiling, query: _Query
) -> list[tuple[Table, Table]]:
    """For each tile, a chunk's particles that it needs, and whether it holds each."""
    particles = np.empty(len(positions), _PARTICLE)
    particles["centre"] = centres = _graphs.checked_points(positions, first)
    particles["radius"] = _arrays.floats("radii", radii, (), (None,))
    particles["index"] = np.arange(first, first + len(positions))
    sizes = particles["radius"].astype(np.float64)
    _graphs.check("radii", sizes, first, (sizes >= 0) & (sizes <= 1e18), "from 0 to 1e18")
    places, reach = query.places(centres), 2 * sizes + query.margin
    extent = np.abs(centres).sum(axis=1, dtype=np.float64) + np.abs(places).sum(axis=1)
    reach = (reach + _SLACK * reach + _SLACK**1.5 * extent)[:, None]
    reached = enumerate(tiling.reached(places - reach, places + reach))
    return [(particles[rows], tiling.holds(tile, places[rows])) for tile, rows in reached]


def _search(
    parts: Sequence[tuple[Table, Table]], query: _Query, starts: Sequence[int]
) -> list[Table]:
    particles, is_held = (np.concatenate(own) for own in zip(*parts, strict=True))
    scene, radii = Scene(query.backend), particles["radius"].copy()
    scene.add_particles(particles["centre"], radii)
    scene.set_periodic_box(query.box)
    try:
        found = scene.contacts(
            margin=query.margin, geometry=False, shifts=query.shifts, max_contacts=2**63
        )
    except InputError as error:
        if error.index is None:
            raise
        row, reason = int(particles["index"][error.index]), error.args[0].partition(": ")[2]
        raise InputError(f"row {row}: {reason}", "positions", row) from None
    is_own = is_held[np.where(radii[found.a] <= radii[found.b], found.a, found.b)]
    rows = particles["index"].copy()[found.pairs[is_own]]
    if query.shifts:
        rows = np.hstack([rows, found.shift[is_own].view(np.uint32)])
    return _graphs.split_sorted(rows, starts)


def pairs(
    positions: object,
    radii: object,
    *,
    margin: float = 0.0,
    box: PeriodicBox | None = None,
    shifts: bool = False,
    tiles: int | None = None,
    backend: Backend = "auto",
) -> "Array":
    """Finds the pairs of spheres whose gap is at most `margin`, with no process holding them all.

    Args:
        positions: (n, 3), as a Dask array or any other.
        radii: One for all, or (n,).
        margin: As for `Scene.contacts`.
        box: A periodic cell. A pair then has a row for each image in reach.
        shifts: Whether each row ends with the three numbers of its periodic shift.
        tiles: How many pieces space is cut into. By default each has about a million particles.
        backend: As for a `Scene`. Each worker opens its own device.

    Returns:
        A lazy array of sorted (a, b) rows: exactly the `pairs` of one scene with all the spheres.
        It has a chunk, of unknown length, for the `a` of each chunk of `positions`.
    """
    box = None if box is None else _arrays.instance("box", box, PeriodicBox)
    _devices.checked(backend)
    query = _Query(float(np.float32(_arrays.lengths("margin", margin, ()))), box, shifts, backend)
    centres = _graphs.by_rows("positions", positions, 3)
    chunks, starts = _graphs.chunks_of(centres)
    if np.ndim(radii) == 0:  # type: ignore[arg-type]
        sizes: Sequence[object] = [float(_arrays.lengths("radii", radii, ()))] * len(chunks)  # type: ignore[arg-type]
    else:
        each = _graphs.by_rows("radii", radii)
        if len(each) != len(centres):
            raise InputError(f"there are {len(each)} for {len(centres)} positions", "radii")
        sizes = _graphs.chunks_of(each.rechunk(centres.chunks[:1]))[0]

    count = _graphs.tile_count(tiles, len(centres))
    tiling = task(_tiling)(_graphs.sample(chunks, starts, count), count, query)
    inputs = zip(chunks, sizes, starts, strict=False)
    by_chunk = [list(task(_scatter, count)(*own, tiling, query)) for own in inputs]
    by_tile = zip(*by_chunk, strict=True)
    found = [list(task(_search, len(chunks))(list(parts), query, starts)) for parts in by_tile]
    return _graphs.merged(found, 2, 3 if shifts else 0)
