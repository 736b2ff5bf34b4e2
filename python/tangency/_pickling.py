"""A scene as a pickle holds it: builtins and arrays, under a version."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from . import _arrays, _core, _devices
from ._errors import UnsupportedError
from ._options import DEFAULT_FILTER
from ._records import BodyRecord, SceneRecord

# Every later release must read this one: tests/data/scene-v1.pickle holds a sample.
VERSION = 1


def _items(record: BodyRecord | SceneRecord) -> dict[str, Any]:
    return {own.name: getattr(record, own.name) for own in fields(record)}


def saved(core: _core.Scene, record: SceneRecord) -> dict[str, Any]:
    def state(body: int, own: BodyRecord) -> dict[str, Any]:
        enabled = core.enabled(body)[:: 8 if own.kind == "boxes" else 1, 0]
        return {
            "record": _items(own),
            "positions": core.positions(body) if own.rest is None else own.rest,
            "radii": core.radii(body)[:, 0] if own.kind == "particles" else None,
            "disabled": np.flatnonzero(enabled == 0).astype(np.uint32),
        }

    return packed(record, {body: state(body, own) for body, own in record.bodies.items()})


def packed(record: SceneRecord, bodies: dict[int, dict[str, Any]]) -> dict[str, Any]:
    return {"version": VERSION, **_items(record), "bodies": bodies}


def aligned(value: Any) -> Any:  # noqa: ANN401
    """A state with dictionaries of its own, and aligned arrays: those in a message may not be."""
    if isinstance(value, np.ndarray):
        return _arrays.converted(value, value.dtype.type)
    if isinstance(value, dict):
        return {key: aligned(own) for key, own in value.items()}
    return tuple(map(aligned, value)) if isinstance(value, tuple) else value


def record_of(state: dict[str, Any]) -> SceneRecord:
    if state.get("version") != VERSION:
        message = f"this scene was pickled in format {state.get('version')}: upgrade tangency"
        raise UnsupportedError(message)
    bodies = {body: BodyRecord(**own["record"]) for body, own in state["bodies"].items()}
    given = {own.name: state[own.name] for own in fields(SceneRecord)}
    return SceneRecord(**{**given, "bodies": bodies})


def _add(core: _core.Scene, own: BodyRecord, state: dict[str, Any]) -> None:
    positions = state["positions"]
    if own.boxes is not None:
        body = core.add_boxes(own.boxes, own.radius, own.filter)
    elif own.segments is None:
        body = core.add_particles(positions, state["radii"], own.filter)
    elif own.triangles is None:
        body = core.add_strands(positions, own.segments, own.radius, own.filter)
    else:
        body = core.add_mesh(positions, own.triangles, own.segments, own.radius, own.filter)
    core.set_enabled(body, state["disabled"], False)
    if own.layers is not None:
        core.set_vertex_layers(body, *own.layers)
    if own.end is not None:
        core.set_motion(body, positions, own.end)
    if own.modes is not None:
        core.set_modes(body, own.modes)
    if own.modal_pose is not None:
        core.set_modal_motion(body, own.modal_pose, None)
    if own.placement is not None:
        # These names are part of the format, whatever becomes of the methods.
        placers: dict[str, Callable[..., None]] = {
            "set_pose": core.set_pose,
            "set_rigid_motion": core.set_rigid_motion,
            "set_modal_motion": core.set_modal_motion,
        }
        name, arguments = own.placement
        placers[name](body, *arguments)


def restored(record: SceneRecord, bodies: dict[int, dict[str, Any]]) -> _core.Scene:
    core = _core.Scene(_devices.engine(record.backend))
    core.set_updates(record.policy, record.skin)
    nothing = np.empty((0, 3), np.float32), np.empty(0, np.float32), dict(DEFAULT_FILTER)
    for body in range(record.next_body):
        if body in record.bodies:
            _add(core, record.bodies[body], bodies[body])
        else:
            # It uses up the number of a body that was removed.
            core.remove(core.add_particles(*nothing))
    for (a, b), pairs in record.excluded.items():
        core.set_excluded_pairs(a, b, pairs)
    for world, cell in record.cells.items():
        core.set_periodic_box(world, cell)
    return core
