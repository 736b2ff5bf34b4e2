"""Reading, generating and writing bodies."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Literal, TypeAlias, get_args

import numpy as np
import numpy.typing as npt

from . import _arrays, _core
from ._arrays import ArrayLike, Floats, Words
from ._cells import PeriodicBox
from ._errors import InputError, naming

Preset: TypeAlias = Literal["uniform", "mixed", "clustered", "fold"]


@dataclass(frozen=True, eq=False, repr=False)
class BodyData:
    """A body outside any scene, for `Scene.add`. What it lacks is `None`.

    Attributes:
        triangles: Only a mesh has them.
        radii: One for each particle.
        radius: One for the whole body.
        ids: The particles' ids in their file.
        source_indices: Each vertex's index in its file, if some may have been left out: by welding,
            or from inside a volume mesh.
    """

    positions: Floats
    triangles: Words | None = None
    segments: Words | None = None
    radii: Floats | None = None
    radius: float | None = None
    ids: npt.NDArray[np.uint64] | None = None
    periodic_box: PeriodicBox | None = None
    source_indices: Words | None = None

    def __repr__(self) -> str:
        arrays = {
            "vertices": self.positions,
            "triangles": self.triangles,
            "segments": self.segments,
        }
        parts = [f"{len(own):,} {name}" for name, own in arrays.items() if own is not None]
        return f"<BodyData: {', '.join(parts + ['periodic'] * (self.periodic_box is not None))}>"


def _unpacked(core: _core.BodyData) -> BodyData:
    positions, triangles, segments = map(core.array, ("positions", "triangles", "segments"))
    columns = map(core.array, ("radii", "ids", "source_indices"))
    radii, ids, sources = (None if own is None else own[:, 0] for own in columns)
    box = None
    if (cell := core.periodic_box()) is not None:
        origin, vectors = cell
        periodic = [vector is not None for vector in vectors]
        box = PeriodicBox([vector or [0.0] * 3 for vector in vectors], origin, periodic)
    assert positions is not None
    return BodyData(positions, triangles, segments, radii, core.radius(), ids, box, sources)


def _options(
    input_format: str | None, origin: ArrayLike, ignore_cell: bool
) -> tuple[str | None, list[float], bool]:
    if input_format is not None:
        _arrays.instance("input_format", input_format, str)
    return input_format, _arrays.doubles("origin", origin, (3,)).tolist(), bool(ignore_cell)


def read(
    path: str | PathLike[str],
    *,
    input_format: str | None = None,
    origin: ArrayLike = (0, 0, 0),
    ignore_cell: bool = False,
    weld: float | None = None,
) -> BodyData:
    """Reads a file of one frame, in any format that the `tangency` command reads.

    Args:
        path: Its extension gives the format.
        input_format: The format, such as "ply", if it does not.
        origin: Taken off each position before that is rounded, for data far from the origin.
        ignore_cell: Whether to leave out any periodic cell.
        weld: Merges the vertices of a mesh or of strands that lie within this distance.
    """
    distance = None if weld is None else _arrays.real("weld", weld)
    with naming("input_format", weld="welding distance"):
        options = _options(input_format, origin, ignore_cell)
        return _unpacked(_core.Frames.only(path, options, distance))


def read_frames(
    path: str | PathLike[str],
    *,
    input_format: str | None = None,
    origin: ArrayLike = (0, 0, 0),
    ignore_cell: bool = False,
) -> Iterator[BodyData]:
    """Reads the frames of a trajectory one at a time. It has `read`'s options but `weld`."""
    with naming("input_format"):
        frames = _core.Frames(path, _options(input_format, origin, ignore_cell))
    return (_unpacked(frame) for frame in iter(frames.next, None))


def write(
    path: str | PathLike[str],
    positions: ArrayLike | BodyData,
    triangles: ArrayLike | None = None,
    *,
    segments: ArrayLike | None = None,
    radii: ArrayLike | None = None,
) -> None:
    """Writes a mesh, strands or particles, in the format that the name gives.

    A `BodyData` may stand for all its arrays.
    """
    if isinstance(data := positions, BodyData):
        radii = data.radii
        if data.radius is not None and data.triangles is None and data.segments is None:
            radii = np.full(len(data.positions), data.radius)
        return write(path, data.positions, data.triangles, segments=data.segments, radii=radii)
    vertices = _arrays.points("positions", data)
    sizes = None if radii is None else _arrays.floats("radii", radii, (len(vertices),))
    edges = None if segments is None else _arrays.words("segments", segments, (None, 2))
    faces = None if triangles is None else _arrays.words("triangles", triangles, (None, 3))
    if sizes is not None and (edges is not None or faces is not None):
        raise InputError("only particles have them", "radii")
    with naming("positions", radii="radius", segments="segment ", triangles="triangle "):
        _core.BodyData(vertices, sizes, edges, faces).write(path)


def generate(scene: Preset, count: int, *, frame: int = 0, seed: int = 0) -> BodyData:
    """Makes a benchmark scene of so many particles or triangles, as `tangency generate` does."""
    name = _arrays.choice("scene", scene, get_args(Preset))
    numbers = _arrays.whole("count", count), _arrays.whole("frame", frame)
    return _unpacked(_core.generate(name, *numbers, _arrays.whole("seed", seed, 64)))
