"""Moving a scene's bodies."""

from typing import Any

from . import _arrays
from ._arrays import ArrayLike
from ._bodies import NO_ROTATION
from ._errors import naming
from ._state import State, locked

_ZERO = (0.0, 0.0, 0.0)


def _vector(name: str, value: ArrayLike, length: int | None = 3) -> list[float]:
    array = _arrays.doubles(name, value, (length,))
    _arrays.require_in_range(name, array)
    return list(array.tolist())


def _pose(position: ArrayLike, rotation: ArrayLike, prefix: str = "") -> tuple[list[float], ...]:
    return _vector(f"{prefix}position", position), _vector(f"{prefix}rotation", rotation, 4)


class Motion(State):
    @locked
    def set_positions(self, body: int, positions: ArrayLike) -> None:
        """Moves a body's vertices, and brings it to rest there. It drops any pose and modes."""
        own = self._body(body)
        with naming("positions"):
            self._core.set_motion(body, _arrays.points("positions", positions), None)
        own.drop_pose()

    @locked
    def set_motion(self, body: int, start: ArrayLike, end: ArrayLike) -> None:
        """Puts a body at `start`, and has each vertex move straight to `end` in later sweeps."""
        own, starts = self._body(body), _arrays.points("start", start)
        ends = _arrays.floats("end", end, starts.shape).copy()
        with naming("start", end="at the end"):
            self._core.set_motion(body, starts, ends)
        own.drop_pose()
        own.end = ends

    def _place(self, body: int, call: str, *arguments: Any) -> None:  # noqa: ANN401
        own = self._body(body)
        rest = self._core.positions(body) if own.rest is None else own.rest
        getattr(self._core, call)(body, *arguments)
        own.rest, own.end = rest, None
        if call == "set_modes":
            # It keeps its pose.
            pose = own.placement and own.placement[1][0]
            is_modal = own.placement is not None and own.placement[0] == "set_modal_motion"
            own.placement = pose and ("set_pose", (pose[1] if is_modal else pose,))
            own.modes, own.modal_pose = arguments[0], None
        else:
            own.placement = call, arguments
            own.modal_pose = arguments[0] if call == "set_modal_motion" else own.modal_pose

    @locked
    def set_pose(
        self, body: int, position: ArrayLike = _ZERO, rotation: ArrayLike = NO_ROTATION
    ) -> None:
        """Turns the shape that a body was last given by a quaternion (x, y, z, w), and shifts it.

        A large body then costs a query only what is near something else.
        """
        with naming("position", rotation="rotation"):
            self._place(body, "set_pose", _pose(position, rotation))

    @locked
    def set_rigid_motion(
        self,
        body: int,
        position: ArrayLike = _ZERO,
        rotation: ArrayLike = NO_ROTATION,
        *,
        shift: ArrayLike = _ZERO,
        spin: ArrayLike = _ZERO,
    ) -> None:
        """Puts a body at a pose, from which later sweeps follow its true arc.

        `shift` and `spin` are its velocity and its angular velocity, each times the step's length.
        """
        motion = _pose(position, rotation), _vector("shift", shift), _vector("spin", spin)
        with naming("position", rotation="rotation", shift="at the end"):
            self._place(body, "set_rigid_motion", *motion)

    @locked
    def set_modes(self, body: int, modes: ArrayLike) -> None:
        """Gives a body a basis to deform by: (modes, vertices, 3) displacements in its own frame."""
        with naming("modes"):
            self._place(body, "set_modes", _arrays.floats("modes", modes, (None, None, 3)).copy())

    @locked
    def set_modal_pose(
        self,
        body: int,
        coordinates: ArrayLike,
        position: ArrayLike = _ZERO,
        rotation: ArrayLike = NO_ROTATION,
    ) -> None:
        """Deforms a body by a coordinate for each of its modes, and puts it at a pose."""
        start = _vector("coordinates", coordinates, None), _pose(position, rotation)
        with naming("coordinates", rotation="rotation"):
            self._place(body, "set_modal_motion", start, None)

    @locked
    def set_modal_motion(
        self,
        body: int,
        start: ArrayLike,
        end: ArrayLike,
        position: ArrayLike = _ZERO,
        rotation: ArrayLike = NO_ROTATION,
        *,
        end_position: ArrayLike | None = None,
        end_rotation: ArrayLike | None = None,
    ) -> None:
        """Has each vertex move straight between two sets of coordinates, and optionally poses."""
        first = _vector("start", start, None), _pose(position, rotation)
        end_position = position if end_position is None else end_position
        end_rotation = rotation if end_rotation is None else end_rotation
        last = _vector("end", end, len(first[0])), _pose(end_position, end_rotation, "end_")
        with naming("start", rotation="rotation", end="at the end"):
            self._place(body, "set_modal_motion", first, last)
