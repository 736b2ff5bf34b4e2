"""The steps that the graphs for particles and for meshes share."""

import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import numpy.typing as npt

from .. import _arrays
from .._arrays import Floats, Indices
from .._errors import InputError, LimitError
from ._tiles import SAMPLES_PER_TILE, sample_of

if TYPE_CHECKING:
    from dask.array import Array
    from dask.delayed import Delayed

Table: TypeAlias = npt.NDArray[Any]

# A tile of this many particles takes about 150 MB while it is searched.
ROWS_PER_TILE = 1 << 20


def task(function: Callable[..., object], outputs: int | None = None) -> Callable[..., "Delayed"]:
    """With `outputs`, its result can be unpacked into so many, and each then travels alone."""
    import dask

    wrapped: Callable[..., Delayed] = dask.delayed(function, nout=outputs)  # type: ignore[attr-defined]
    return wrapped


def by_rows(name: str, value: object, *row: int) -> "Array":
    """A Dask array that is chunked only along its first axis."""
    import dask.array as da

    if not isinstance(value, da.Array):
        given = _arrays.numbers(name, value, (None, *row))  # type: ignore[arg-type]
        value = da.from_array(given, chunks=(ROWS_PER_TILE, *row))
    assert isinstance(value, da.Array)
    if np.isnan(value.shape).any():
        raise InputError("its chunk sizes are unknown: call compute_chunk_sizes() on it", name)
    if value.ndim != 1 + len(row) or value.shape[1:] != row:
        raise InputError(
            f"its shape is {value.shape}, but must be {('n', *row)}".replace("'", ""), name
        )
    if value.shape[0] >= 2**32:
        raise LimitError(
            f"{name} has {value.shape[0]} rows, and at most {2**32 - 1} can be numbered"
        )
    whole: Array = value.rechunk({axis: -1 for axis in range(1, value.ndim)})
    return whole


def chunks_of(array: "Array") -> tuple[list["Delayed"], list[int]]:
    """With the row that each starts at, and the end of the last."""
    return list(array.to_delayed().ravel()), [0, *itertools.accumulate(array.chunks[0])]


def tile_count(tiles: int | None, rows: int) -> int:
    count = max(1, -(-rows // ROWS_PER_TILE)) if tiles is None else _arrays.whole("tiles", tiles)
    if count == 0:
        raise InputError("it is 0, but must be at least 1", "tiles")
    return count


def check(name: str, chunk: Table, first: int, is_valid: Table, valid: str) -> None:
    """As `_arrays.require`, with the row counted through the whole array."""
    if not is_valid.all():
        row = int(np.argmin(is_valid.reshape(len(chunk), -1).all(axis=1)))
        raise InputError(
            f"row {first + row} is {chunk[row]}, but must be {valid}", name, first + row
        )


def checked_points(chunk: Table, first: int) -> Floats:
    points = _arrays.points("positions", chunk)
    check("positions", points, first, np.abs(points) <= 1e18, "finite and within ±1e18")
    return points


def _sample_chunk(chunk: Table, first: int, share: float) -> Floats:
    return sample_of(checked_points(chunk, first), share, first)


def sample(chunks: Sequence["Delayed"], starts: Sequence[int], tiles: int) -> "Delayed":
    share = SAMPLES_PER_TILE * tiles / max(starts[-1], 1)
    parts = [task(_sample_chunk)(*own, share) for own in zip(chunks, starts, strict=False)]
    return task(np.concatenate)(parts)


def split_sorted(rows: Table, starts: Sequence[int]) -> list[Table]:
    """Rows that are sorted by their first column, cut where that reaches each of the `starts`."""
    return [part.copy() for part in np.split(rows, np.searchsorted(rows[:, 0], starts[1:-1]))]


def _merged(parts: Sequence[Table], indices: int) -> Indices:
    rows = np.concatenate(parts)
    columns = [rows[:, column] for column in range(rows.shape[1])]
    # The rest are shifts, which were stored as unsigned.
    columns[indices:] = [column.view(np.int32) for column in columns[indices:]]
    leading = columns[0].astype(np.uint64) << np.uint64(32) | columns[1]
    if len(columns) == 2:
        leading.sort()
        return np.stack([leading >> np.uint64(32), leading & np.uint64(2**32 - 1)], 1).view(
            np.int64
        )
    order = np.lexsort([*columns[:1:-1], leading])
    return np.stack([column[order].astype(np.int64) for column in columns], 1)


def merged(by_tile: Sequence[Sequence["Delayed"]], indices: int, shifts: int = 0) -> "Array":
    """Each tile's pieces of `uint32` rows, as one sorted array with a chunk for each piece."""
    import dask.array as da

    chunks = [task(_merged)(list(parts), indices) for parts in zip(*by_tile, strict=True)]
    arrays = [da.from_delayed(chunk, (np.nan, indices + shifts), np.int64) for chunk in chunks]
    whole: Array = da.concatenate(arrays)
    return whole
