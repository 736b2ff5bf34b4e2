"""The contacts of a mesh with itself, tile by tile.

A tile gets each vertex and triangle whose grown AABB meets it. A pair belongs to the tile that
holds the lower corner of the overlap of its two features' grown AABBs.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import _arrays, _devices
from .._arrays import Doubles, Floats, Words
from .._contacts import ContactKind
from .._devices import Backend
from .._scene import Scene
from . import _graphs
from ._graphs import Table, task
from ._tiles import Tiling

if TYPE_CHECKING:
    from dask.array import Array

# A pair also counts if it misses by a far smaller share of its size.
_SLACK = 1e-9


class MeshPairs(NamedTuple):
    """Lazy arrays of sorted rows. Compute both in one call, so that they share their work.

    Attributes:
        vertex_face: Rows of a vertex and a triangle.
        edge_edge: Rows of four vertices: the lower and the higher of one edge, and those of a later
            edge.
    """

    vertex_face: "Array"
    edge_edge: "Array"


def _grown(corners: Floats, reach: float) -> tuple[Doubles, Doubles]:
    """The AABB of each row of corners. A part of a row has an AABB within it."""
    lower, upper = corners.min(axis=1).astype(np.float64), corners.max(axis=1).astype(np.float64)
    size = (upper - lower).max(axis=1, keepdims=True)
    growth = reach + _SLACK * (reach + size)
    return np.nextafter(lower - growth, -np.inf), np.nextafter(upper + growth, np.inf)


def _checked(chunk: Table, first: int, vertices: int) -> Words:
    is_valid = (chunk >= 0) & (chunk < vertices) & (chunk % 1 == 0)
    _graphs.check("triangles", chunk, first, is_valid, f"indices below {vertices}")
    return chunk.astype(np.uint32)


def _requests(triangles: Words, starts: Sequence[int]) -> list[Table]:
    return _graphs.split_sorted(np.unique(triangles)[:, None], starts)


def _look_up(positions: Table, first: int, requests: Sequence[Table]) -> list[Floats]:
    points = _graphs.checked_points(positions, first)
    return [points[wanted[:, 0] - first] for wanted in requests]


def _scatter_triangles(
    triangles: Words, first: int, answers: Sequence[Floats], tiling: Tiling, reach: float
) -> list[tuple[Table, ...]]:
    """For each tile: vertices and their positions, and triangles and their numbers."""
    vertices, corners = np.unique(triangles, return_inverse=True)
    points, corners = np.concatenate(answers), corners.reshape(-1, 3)
    pieces: list[tuple[Table, ...]] = []
    for rows in tiling.reached(*_grown(points[corners], reach)):
        used = np.unique(corners[rows])
        pieces.append(
            (vertices[used], points[used], triangles[rows], (rows + first).astype(np.uint32))
        )
    return pieces


def _scatter_vertices(
    positions: Table, first: int, tiling: Tiling, reach: float
) -> list[tuple[Table, ...]]:
    """The same with no triangles, for the vertices that are in none."""
    points, none = _graphs.checked_points(positions, first), np.empty((0, 3), np.uint32)
    reached = tiling.reached(*_grown(points[:, None], reach))
    return [((rows + first).astype(np.uint32), points[rows], none, none[:, 0]) for rows in reached]


def _search(
    parts: Sequence[tuple[Table, ...]],
    tile: int,
    tiling: Tiling,
    query: tuple[float, float, Backend],
    starts: Sequence[int],
) -> list[Table]:
    """The pieces of the vertex-face rows, and then those of the edge-edge rows."""
    repeated, points, triangles, faces = (np.concatenate(own) for own in zip(*parts, strict=True))
    vertices, firsts = np.unique(repeated, return_index=True)
    (radius, margin, backend), points = query, points[firsts]
    scene = Scene(backend)
    scene.add_mesh(points, np.searchsorted(vertices, triangles), radius)
    found = scene.contacts(margin=margin, geometry=False, max_contacts=2**63)

    corners = np.where(found.vertices < 0, found.vertices[:, :, :1], found.vertices)
    lower = [_grown(points[corners[:, side]], radius + margin / 2)[0] for side in (0, 1)]
    is_own = tiling.holds(tile, np.maximum(*lower))
    on_face = is_own & (found.kind == ContactKind.VERTEX_FACE)
    vertex_face = np.stack([vertices[found.a[on_face]], faces[found.b[on_face]]], 1)
    edge_edge = vertices[corners[is_own & ~on_face, :, :2]].reshape(-1, 4)
    return _graphs.split_sorted(vertex_face, starts) + _graphs.split_sorted(edge_edge, starts)


def _tiling(sample: Floats, count: int) -> Tiling:
    return Tiling.of(sample.astype(np.float64), count, np.full(3, np.inf))


def mesh_pairs(
    positions: object,
    triangles: object,
    *,
    radius: float = 0.0,
    margin: float = 0.0,
    tiles: int | None = None,
    backend: Backend = "auto",
) -> MeshPairs:
    """Finds a mesh's contacts with itself, with no process holding all of it.

    They are exactly those of one scene with the whole mesh. Join several meshes into one first.

    Args:
        positions: (n, 3) vertices, as a Dask array or any other.
        triangles: (m, 3) indices of those.
        radius: Half the thickness.
        margin: As for `Scene.contacts`.
        tiles: How many pieces space is cut into. By default each has about 260,000 triangles.
        backend: As for a `Scene`. Each worker opens its own device.
    """
    _devices.checked(backend)
    given = {"radius": radius, "margin": margin}
    radius, margin = (float(np.float32(_arrays.lengths(*own, ()))) for own in given.items())
    points, starts = _graphs.chunks_of(_graphs.by_rows("positions", positions, 3))
    chunks, firsts = _graphs.chunks_of(_graphs.by_rows("triangles", triangles, 3))
    count, reach = _graphs.tile_count(tiles, 4 * firsts[-1]), radius + margin / 2
    tiling = task(_tiling)(_graphs.sample(points, starts, count), count)

    # Each chunk of triangles asks each chunk of vertices for the positions that it needs.
    faces = [task(_checked)(*own, starts[-1]) for own in zip(chunks, firsts, strict=False)]
    requests = zip(*(task(_requests, len(points))(own, starts) for own in faces), strict=True)
    asked = zip(points, starts, map(list, requests), strict=False)
    answers = zip(*(task(_look_up, len(faces))(*own) for own in asked), strict=True)

    answered = zip(faces, firsts, map(list, answers), strict=False)
    by_chunk = [task(_scatter_triangles, count)(*own, tiling, reach) for own in answered]
    by_chunk += [
        task(_scatter_vertices, count)(*own, tiling, reach)
        for own in zip(points, starts, strict=False)
    ]
    search, query = task(_search, 2 * len(points)), (radius, margin, backend)
    by_tile = enumerate(zip(*by_chunk, strict=True))
    found = [list(search(list(parts), tile, tiling, query, starts)) for tile, parts in by_tile]
    return MeshPairs(
        _graphs.merged([own[: len(points)] for own in found], 2),
        _graphs.merged([own[len(points) :] for own in found], 4),
    )
