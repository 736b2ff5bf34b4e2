"""The results of the queries for pairs."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NoReturn, TypeVar

import numpy as np
import numpy.typing as npt

from . import _core
from ._arrays import Flags, Floats, Indices, Words, frozen, instance

T = TypeVar("T")


class ContactKind(IntEnum):
    """The kinds of the two features of a contact, `a` first."""

    VERTEX_VERTEX = 0
    VERTEX_EDGE = 1
    VERTEX_FACE = 2
    EDGE_EDGE = 3
    VERTEX_BOX = 4
    BOX_BOX = 5
    EDGE_FACE = 7


class ImpactStatus(IntEnum):
    """What a sweep knows of a pair."""

    HIT = 0
    TOUCHING = 1
    UNRESOLVED = 2
    SPECULATIVE = 3


@dataclass(frozen=True)
class Estimate:
    """How many contacts a sampled frame has in all.

    Attributes:
        contacts: Those found, and an unbiased estimate of those missed.
        low: The lower end of a 95% interval.
        high: Its upper end.
        is_exact: Whether the exact answer fitted in the budget.
        found_within_frames: A contact that lasts so many frames is found, if that can be promised.
    """

    contacts: int
    low: int
    high: int
    is_exact: bool
    found_within_frames: int | None


def _present(column: T | None, need: str) -> T:
    if column is None:
        raise AttributeError(f"these contacts have no such column: it takes {need}")
    return column


class Contacts:
    """Contacts, crossings or impacts, as read-only columns with a row for each pair.

    They stay valid whatever happens to the scene. `keys`, `gap`, `normal`, `shift`, `time`,
    `safe_step` and a crossing's `point` are views of the library's memory. The others are made
    when they are first read. A column that the query did not compute raises `AttributeError`.
    """

    def __init__(self, core: _core.Contacts) -> None:
        self._core = core

    def __len__(self) -> int:
        return len(self._core)

    def __repr__(self) -> str:
        counts = enumerate(np.bincount(self.kind))
        kinds = [f"{n:,} {ContactKind(kind).name.lower()}" for kind, n in counts if n]
        return f"<Contacts: {', '.join(kinds).replace('_', '-') or 'none'}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("Contacts do not pickle: take the columns that you need, which are arrays")

    @cached_property
    def keys(self) -> npt.NDArray[np.uint64]:
        """The packed keys: 3 bits of kind, 29 of `a`, 29 of `b` and 3 spare, numbered scene-wide."""
        return self._core.keys()[:, 0]

    @cached_property
    def kind(self) -> npt.NDArray[np.uint8]:
        """Each pair's `ContactKind`."""
        return frozen((self.keys >> np.uint64(61)).astype(np.uint8))

    @cached_property
    def pairs(self) -> Indices:
        """(n, 2): `a` and `b`."""
        return frozen(self._core.pairs())

    @property
    def a(self) -> Indices:
        """The first feature's index among its body's vertices, edges, triangles or boxes."""
        return self.pairs[:, 0]

    @property
    def b(self) -> Indices:
        """The same for the second feature."""
        return self.pairs[:, 1]

    @cached_property
    def bodies(self) -> Indices:
        """(n, 2): the bodies of `a` and `b`."""
        return frozen(self._core.bodies())

    @cached_property
    def vertices(self) -> Indices:
        """(n, 2, 3): the vertices of `a` and of `b` in their bodies, padded with -1."""
        return frozen(self._core.vertices()).reshape(-1, 2, 3)

    @cached_property
    def weights(self) -> Floats:
        """(n, 2, 3): the weights of those vertices that give the closest points, padded with 0."""
        self._any_geometry()
        return frozen(self._core.weights()).reshape(-1, 2, 3)

    @cached_property
    def gap(self) -> Floats:
        """The distance less both radii: negative where they overlap."""
        return self._geometry()[:, 3]

    @cached_property
    def normal(self) -> Floats:
        """(n, 3): the unit direction from `a` to `b`."""
        return self._geometry()[:, :3]

    @cached_property
    def point(self) -> Floats:
        """(n, 3): where a pair crosses, or the closest or deepest point of a box. Else NaN."""
        self._any_geometry()
        crossings = self._core.crossing_geometry()
        return frozen(self._core.points()) if crossings is None else crossings[:, :3]

    @cached_property
    def shift(self) -> npt.NDArray[np.int32]:
        """(n, 3): the periodic image of `b`, in cell vectors from where you gave it."""
        return _present(self._core.shifts(), "shifts=True")

    @cached_property
    def time(self) -> Floats:
        """The time of impact, from 0 to 1. It is never later than the true one."""
        return self._impacts()[:, 0]

    @cached_property
    def safe_step(self) -> Floats:
        """The fraction of the motion that each pair allows."""
        return self._impacts()[:, 1]

    @cached_property
    def status(self) -> npt.NDArray[np.uint8]:
        """Each pair's `ImpactStatus`."""
        return frozen((self._impacts().view(np.uint32)[:, 2] & 3).astype(np.uint8))

    @cached_property
    def is_stuck(self) -> Flags:
        """Whether the cores start at distance zero. Such a pair limits no step."""
        return frozen(self._impacts().view(np.uint32)[:, 2] & 4 != 0)

    @cached_property
    def sample_weight(self) -> Floats:
        """One over the probability that a sampled frame finds each contact."""
        return _present(self._core.sample_weights(), "sampling by blocks")[:, 0]

    @property
    def estimate(self) -> Estimate:
        """For a sampled frame, how many contacts there are in all."""
        return Estimate(*_present(self._core.estimate(), "sampling"))

    @property
    def stats(self) -> dict[str, Any]:
        """The query's work counts, and under "ms" the time of each stage."""
        return self._core.stats()

    def indices_in(self, earlier: "Contacts") -> Indices:
        """Each contact's row in an earlier result of the same scene, or -1 if it is new.

        It follows pairs through edits of their bodies, and surface contacts as they slide.
        """
        return self._core.indices_in(core_of("earlier", earlier))[:, 0]

    def by_vertex(self) -> tuple[Words, Words]:
        """Gives `offsets` and `rows`: vertex v of the scene is in `rows[offsets[v]:offsets[v + 1]]`."""
        offsets, rows = self._core.by_vertex()
        return offsets[:, 0], rows[:, 0]

    def _geometry(self) -> Floats:
        return _present(
            self._core.geometry(), "contacts or impacts with geometry=True, and not bounds_only"
        )

    def _any_geometry(self) -> None:
        if self._core.geometry() is None:
            _present(self._core.crossing_geometry(), "geometry=True")

    def _impacts(self) -> Floats:
        return _present(self._core.impacts(), "a sweep")


def core_of(name: str, contacts: Contacts) -> _core.Contacts:
    return instance(name, contacts, Contacts)._core


@dataclass(frozen=True)
class SafeStep:
    """How much of the motion is free of collision.

    Attributes:
        fraction: From 0 to 1.
        pairs: The pair that limits it, and those that are stuck.
    """

    fraction: float
    pairs: Contacts

    @property
    def limiting_pair(self) -> int | None:
        """The row of `pairs` that keeps the fraction below 1, if any does."""
        return next(map(int, np.flatnonzero(~self.pairs.is_stuck)), None)

    @property
    def stuck_pairs(self) -> Indices:
        """The rows of `pairs` whose cores start at distance zero. They limit nothing."""
        return np.flatnonzero(self.pairs.is_stuck)


@dataclass(frozen=True, eq=False)
class LimitedMotion:
    """For each vertex, a part of its motion, such that all of them together cause no collision.

    Attributes:
        fractions: By body.
        positions: By body, where those fractions take its vertices.
        unsaved_pairs: The pairs that no limit could keep apart.
    """

    fractions: dict[int, Floats]
    positions: dict[int, Floats]
    unsaved_pairs: Contacts

    @property
    def stats(self) -> dict[str, Any]:
        """The time and work of all its sweeps."""
        return self.unsaved_pairs.stats

    def __repr__(self) -> str:
        limited = sum(int((own < 1).sum()) for own in self.fractions.values())
        return f"<LimitedMotion: {limited:,} vertices held back, {len(self.unsaved_pairs):,} unsaved pairs>"
