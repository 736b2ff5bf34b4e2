"""Cuts space into tiles of about equal load, by a k-d tree over a sample."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from .._arrays import Doubles, Flags

Rows: TypeAlias = npt.NDArray[np.intp]

# With this many samples for each, a tile's load is good to about 3%.
SAMPLES_PER_TILE = 1000


@dataclass(frozen=True)
class Tiling:
    """Tile t holds the points from `lower[t]` up to, but not including, `upper[t]`.

    A run of tiles is cut in its middle, and `axes[t]` is that of the cut just before tile t. An
    axis with a period runs from 0 to that, and the others are unbounded.
    """

    lower: Doubles
    upper: Doubles
    axes: Rows
    periods: Doubles

    @classmethod
    def of(cls, sample: Doubles, count: int, periods: Doubles) -> "Tiling":
        is_periodic = np.isfinite(periods)
        lower = np.tile(np.where(is_periodic, 0.0, -np.inf), (count, 1))
        upper, axes = np.tile(periods, (count, 1)), np.zeros(count, np.intp)
        runs = [(0, count, sample)]
        for first, end, points in runs:
            if end - first == 1:
                continue
            middle = (first + end) // 2
            if len(points):
                # Quartiles, since a stray point is no reason to cut across its axis.
                axis = np.ptp(np.quantile(points, [0.25, 0.75], axis=0), axis=0).argmax()
                at = np.quantile(points[:, axis], (middle - first) / (end - first))
            else:
                axis, at = 0, np.clip(0.0, lower[first, 0], upper[first, 0])
            axes[middle], upper[first:middle, axis], lower[middle:end, axis] = axis, at, at
            is_before = points[:, axis] < at
            runs += [(first, middle, points[is_before]), (middle, end, points[~is_before])]
        return cls(lower, upper, axes, periods)

    def __len__(self) -> int:
        return len(self.axes)

    def holds(self, tile: int, points: Doubles) -> Flags:
        return np.asarray(((self.lower[tile] <= points) & (points < self.upper[tile])).all(axis=1))

    def reached(self, lower: Doubles, upper: Doubles) -> list[Rows]:
        """For each tile, the rows of the boxes that meet it or one of its periodic images."""
        found: list[Rows] = []
        sides = np.ascontiguousarray(lower.T), np.ascontiguousarray(upper.T)

        def descend(first: int, end: int, rows: Rows) -> None:
            if end - first == 1:
                found.append(rows)
                return
            middle = (first + end) // 2
            axis = self.axes[middle]
            low, high, period = sides[0][axis, rows], sides[1][axis, rows], self.periods[axis]
            for start, stop in (first, middle), (middle, end):
                least, most = self.lower[start, axis], self.upper[stop - 1, axis]
                meets = (low <= most) & (least <= high)
                if np.isfinite(period):
                    meets |= (low + period <= most) | (least <= high - period)
                descend(start, stop, rows[meets])

        descend(0, len(self), np.arange(len(lower)))
        return found


def sample_of(points: npt.NDArray[np.float32], share: float, seed: int) -> npt.NDArray[np.float32]:
    count = min(len(points), int(np.ceil(share * len(points))))
    return points[np.random.default_rng(seed).choice(len(points), count, replace=False)]
