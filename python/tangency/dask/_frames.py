"""Maps a query over a trajectory."""

import copy
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _arrays, _files
from .._cells import PeriodicBox
from .._errors import InputError
from .._scene import Scene
from ._graphs import task

if TYPE_CHECKING:
    from dask.bag import Bag

# A task's frames share a scene, and so its BVHs and its pair cache.
_FRAMES_PER_TASK = 16


def _run(
    query: Callable[[Scene], object], scene: Scene, body: int, frames: Iterable[Any]
) -> list[object]:
    # Tasks on one worker are given the same object.
    scene, results = copy.copy(scene), []
    radii, cell = scene.radii(body), scene._record.cells.get(None)
    box, had_radii, had_box = None if cell is None else PeriodicBox(*cell), False, False
    for given in frames:
        is_file = isinstance(given, str | PathLike)
        for number, frame in enumerate(
            _files.read_frames(given) if is_file else [_files.BodyData(given)]
        ):
            try:
                scene.set_positions(body, frame.positions)
            except InputError as error:
                error.add_note(
                    f"in frame {number} of {given}" if is_file else "in one of the frames"
                )
                raise
            # A frame with none has the scene's, wherever the tasks are cut.
            own = frame.radii
            if own is not None or had_radii:
                scene.set_radius(body, radii if own is None else own)
            if frame.periodic_box is not None or had_box:
                scene.set_periodic_box(frame.periodic_box or box)
            had_radii, had_box = own is not None, frame.periodic_box is not None
            results.append(query(scene))
    return results


def map_frames(query: Callable[[Scene], object], scene: Scene, body: int, frames: object) -> "Bag":
    """Moves one body of a scene through a trajectory, and calls `query(scene)` for each frame.

    Args:
        query: It returns something that pickles, such as `scene.contacts().pairs`.
        scene: Each task works on a copy, on its worker's own device.
        body: The one that moves.
        frames: Its positions as (frames, n, 3), in a Dask array or any other. Or a list of files
            that the workers can read, each of one or more frames, with any radii and cells.
            Every frame has as many vertices as the body.

    Returns:
        A lazy bag of the results, in the order of the frames.
    """
    import dask
    import dask.array as da
    import dask.bag

    _arrays.instance("scene", scene, Scene)._body(body)
    if isinstance(frames, str | PathLike):
        frames = [frames]
    if isinstance(frames, Sequence) and all(isinstance(own, str | PathLike) for own in frames):
        starts = range(0, max(len(frames), 1), _FRAMES_PER_TASK)
        parts: Iterable[object] = [list(frames[at : at + _FRAMES_PER_TASK]) for at in starts]
    else:
        if not isinstance(frames, da.Array):
            given = _arrays.numbers("frames", frames, (None, None, 3))  # type: ignore[arg-type]
            frames = da.from_array(given, chunks=(_FRAMES_PER_TASK, -1, -1))
        assert isinstance(frames, da.Array)
        if frames.ndim != 3 or frames.shape[2] != 3:
            raise InputError(f"its shape is {frames.shape}, but must be (frames, n, 3)", "frames")
        parts = np.ravel(frames.rechunk({1: -1, 2: -1}).to_delayed())
    shared = dask.delayed(copy.copy(scene), traverse=False)  # type: ignore[attr-defined]
    bag: Bag = dask.bag.from_delayed([task(_run)(query, shared, body, part) for part in parts])
    return bag
