"""A scene's casts and probes."""

from contextlib import AbstractContextManager
from typing import Any, Literal, TypeAlias, TypedDict, Unpack, get_args

import numpy as np
import numpy.typing as npt

from . import _arrays, _options
from ._arrays import ArrayLike, Indices
from ._bodies import NO_ROTATION
from ._errors import InputError, naming
from ._hits import Hits
from ._state import State

Wanted: TypeAlias = Literal["first", "any", "all"]


class CastShapes(TypedDict, total=False):
    """What is cast, and what it can hit. Each is one value for all, or one for each.

    Attributes:
        radius: Makes it a sphere.
        ends: Makes it a capsule, from its point to this one.
        reach: How far it travels, or the largest gap at which a probe finds a feature.
        mask: The bits of the layers that it can hit. Default: all.
        world: Default 0.
    """

    radius: ArrayLike
    ends: ArrayLike
    reach: ArrayLike
    mask: ArrayLike
    world: ArrayLike


class ProbeShapes(CastShapes, total=False):
    """A probe may also be a solid box.

    It also has all of `CastShapes`.

    Attributes:
        half_extents: Makes it a box around its point.
        rotations: That box's quaternion (x, y, z, w).
    """

    half_extents: ArrayLike
    rotations: ArrayLike


_WIDTHS = {"radius": (), "reach": (), "mask": (), "world": (), "rotations": (4,)}


def _broadcast(given: dict[str, Any]) -> dict[str, npt.NDArray[Any]]:
    """Each with one row for each query, and no copy of a shared row."""
    arrays, count = {}, None
    for name, value in given.items():
        row = _WIDTHS.get(name, (3,))
        convert = _arrays.words if name in ("mask", "world") else _arrays.floats
        arrays[name] = array = convert(name, value, (count, *row), row)
        count = len(array) if array.ndim > len(row) else count
    rows = 1 if count is None else count
    return {
        name: np.broadcast_to(array, (rows, *_WIDTHS.get(name, (3,))))
        for name, array in arrays.items()
    }


def _shapes(first: dict[str, ArrayLike], shapes: CastShapes, allowed: type) -> dict[str, Any]:
    """The `first` arrays are the points and any directions."""
    _options.check_names(shapes, allowed)
    is_box = "half_extents" in shapes
    for name in shapes.keys() & ({"radius", "ends"} if is_box else {"rotations"}):
        raise InputError("a box has half_extents and rotations, and no radius or ends", name)
    turn = {"rotations": NO_ROTATION} if is_box else {}
    arrays = _broadcast({**first, "mask": _arrays.ALL_LAYERS, "world": 0, **turn, **shapes})
    boxes = (arrays["half_extents"], arrays["rotations"]) if is_box else None
    absent = dict.fromkeys(("radius", "ends", "reach"))
    return {**absent, **arrays, "points": arrays[next(iter(first))], "boxes": boxes}


def _naming(points: str, shapes: CastShapes) -> AbstractContextManager[None]:
    phrases = {
        "radius": "radius",
        "reach": "reach",
        "half_extents": "extent",
        "rotations": "rotation",
    }
    both = f"{points} or ends" if "ends" in shapes else points
    return naming(both, directions="direction", count="number of features", **phrases)


def _wanted(hits: Wanted, max_hits: int | None) -> tuple[str, int | None]:
    limit = None if max_hits is None else _arrays.whole("max_hits", max_hits, 64)
    return _arrays.choice("hits", hits, get_args(Wanted)), limit


class Probes(State):
    def cast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        hits: Wanted = "first",
        max_hits: int | None = None,
        **shapes: Unpack[CastShapes],
    ) -> Hits:
        """Finds what rays, spheres or capsules hit. No ray slips between two triangles.

        Args:
            origins: (n, 3), or one for all.
            directions: The same. They need not be of unit length.
            hits: Whether each gives its first hit, any one, or all.
            max_hits: More than this in all raise `LimitError`.
            **shapes: See `CastShapes`.
        """
        casts = _shapes({"origins": origins, "directions": directions}, shapes, CastShapes)
        with _naming("origins", shapes):
            found = self._core.cast(casts, casts["directions"], *_wanted(hits, max_hits))
        return Hits(found, len(casts["points"]))

    def overlaps(
        self,
        points: ArrayLike,
        *,
        hits: Wanted = "all",
        max_hits: int | None = None,
        **shapes: Unpack[ProbeShapes],
    ) -> Hits:
        """Finds the features that touch each probe, or come within its `reach`."""
        probes = _shapes({"points": points}, shapes, ProbeShapes)
        with _naming("points", shapes):
            return Hits(
                self._core.overlaps(probes, *_wanted(hits, max_hits)), len(probes["points"])
            )

    def closest_points(self, points: ArrayLike, **shapes: Unpack[ProbeShapes]) -> Hits:
        """Finds the nearest point of the scene to each probe, or the deepest if it overlaps."""
        probes = _shapes({"points": points}, shapes, ProbeShapes)
        with _naming("points", shapes):
            return Hits(
                self._core.closest_points(probes), len(probes["points"]), are_distances=True
            )

    def nearest_features(self, points: ArrayLike, count: int, **shapes: Unpack[CastShapes]) -> Hits:
        """Finds the `count` nearest features of each point or sphere, for a count up to 128."""
        probes = _shapes({"points": points}, shapes, CastShapes)
        with _naming("points", shapes):
            found = self._core.nearest_features(probes, _arrays.whole("count", count))
        return Hits(found, len(probes["points"]), are_distances=True)

    def signed_distances(self, points: ArrayLike, **shapes: Unpack[CastShapes]) -> Hits:
        """As `closest_points`, with a `signed_distance` that is negative inside a solid mesh."""
        probes = _shapes({"points": points}, shapes, CastShapes)
        with _naming("points", shapes):
            found = self._core.signed_distances(probes)
        return Hits(found, len(probes["points"]), are_distances=True)

    def inside(self, points: ArrayLike, **shapes: Unpack[CastShapes]) -> Indices:
        """For each point, the solid mesh that it lies in, or -1."""
        with _naming("points", shapes):
            return self._core.inside(_shapes({"points": points}, shapes, CastShapes))[:, 0]
