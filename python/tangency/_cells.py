"""Periodic cells."""

from dataclasses import dataclass

import numpy as np

from . import _arrays
from ._arrays import ArrayLike, Doubles, Flags
from ._errors import InputError


@dataclass(frozen=True, init=False, eq=False, repr=False)
class PeriodicBox:
    """A cell whose opposite faces are joined. It may be slanted, and smaller than a contact.

    Args:
        vectors: Its three vectors as rows, or the three sides of a box along the axes.
        origin: The corner that they start from.
        periodic: Which of them are periodic. The others are ignored, and are stored as zero.
    """

    vectors: Doubles
    origin: Doubles
    periodic: Flags

    def __init__(
        self, vectors: ArrayLike, origin: ArrayLike = (0, 0, 0), periodic: ArrayLike = True
    ) -> None:
        given = _arrays.doubles("vectors", vectors, (3, 3), (3,))
        axes = np.broadcast_to(_arrays.numbers("periodic", periodic, (), (3,)), 3).astype(bool)
        rows = np.where(axes[:, None], np.diag(given) if given.ndim == 1 else given, 0.0)
        corner = _arrays.doubles("origin", origin, (3,)).copy()
        _arrays.require_in_range("vectors", rows)
        _arrays.require_in_range("origin", corner)
        if axes.any() and np.linalg.matrix_rank(rows) < axes.sum():
            message = "a periodic vector is zero, or lies in the line or plane of the others"
            raise InputError(message, "vectors")
        for name, own in {"vectors": rows, "origin": corner, "periodic": axes}.items():
            object.__setattr__(self, name, _arrays.frozen(own))

    def __repr__(self) -> str:
        vectors, origin, periodic = self._lists()
        return f"PeriodicBox({vectors}, origin={origin}, periodic={periodic})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PeriodicBox) and self._lists() == other._lists()

    def __hash__(self) -> int:
        return hash(tuple(self.vectors.flat))

    def __reduce__(self) -> tuple[type["PeriodicBox"], tuple[object, ...]]:
        return type(self), self._lists()

    def _lists(self) -> tuple[list[list[float]], list[float], list[bool]]:
        return self.vectors.tolist(), self.origin.tolist(), self.periodic.tolist()


def duals(box: PeriodicBox) -> Doubles:
    """The rows that give a point's place along each periodic vector, in cells, and else zero."""
    if box.periodic.all():
        return np.linalg.inv(box.vectors).T.astype(np.float64)
    rows = np.zeros((3, 3))
    if box.periodic.any():
        rows[box.periodic] = np.linalg.pinv(box.vectors[box.periodic]).T
    return rows
