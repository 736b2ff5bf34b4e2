"""The results of casts and probes."""

from enum import IntEnum
from functools import cached_property
from os import PathLike
from typing import Any, NoReturn

import numpy as np
import numpy.typing as npt

from . import _core
from ._arrays import Floats, Indices, frozen


class FeatureKind(IntEnum):
    """A part of a body."""

    VERTEX = 0
    EDGE = 1
    FACE = 2
    BOX = 3


class Hits:
    """What casts or probes found, as read-only columns, sorted by query and then by distance.

    A query that finds nothing has no row.
    """

    def __init__(self, core: _core.Hits, queries: int, *, are_distances: bool = False) -> None:
        self._core = core
        self._queries = queries
        self._are_distances = are_distances

    def __len__(self) -> int:
        return len(self._core)

    def __repr__(self) -> str:
        return f"<Hits: {len(self):,} for {self._queries:,} queries>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("Hits do not pickle: take the columns that you need, which are arrays")

    def _column(self, name: str) -> npt.NDArray[Any]:
        table = frozen(self._core.column(name))
        return table[:, 0] if table.shape[1] == 1 else table

    @cached_property
    def query(self) -> Indices:
        """The row of the ray, point or shape."""
        return self._column("query")

    @cached_property
    def body(self) -> Indices:
        """The body that it found."""
        return self._column("body")

    @cached_property
    def kind(self) -> npt.NDArray[np.uint8]:
        """The `FeatureKind` of what it found."""
        return self._column("kind")

    @cached_property
    def index(self) -> Indices:
        """That feature's index among its body's particles, edges, triangles or boxes."""
        return self._column("index")

    @cached_property
    def vertices(self) -> Indices:
        """(n, 3): the feature's vertices, padded with -1."""
        return self._column("vertices")

    @cached_property
    def weights(self) -> Floats:
        """(n, 3): their barycentric weights at the point."""
        return self._column("weights")

    @cached_property
    def distance(self) -> Floats:
        """How far a cast travelled, or a probe's gap. It is 0 where they overlap."""
        return self._column("distance")

    @cached_property
    def depth(self) -> Floats:
        """Where they overlap, how far the shape must move along the normal to be free."""
        return self._column("depth")

    @cached_property
    def signed_distance(self) -> Floats:
        """The distance less the depth."""
        return self._column("signed_distance")

    @cached_property
    def point(self) -> Floats:
        """(n, 3): the point on the feature's surface."""
        return self._column("point")

    @cached_property
    def normal(self) -> Floats:
        """(n, 3): the outward unit normal there."""
        return self._column("normal")

    @property
    def stats(self) -> dict[str, Any]:
        """The query's work counts, and under "ms" the time of each stage."""
        return self._core.stats()

    def write(self, path: str | PathLike[str]) -> None:
        """Writes them as `tangency cast` does or, for distances, as `tangency distance` does."""
        self._core.write(path, self._are_distances)
