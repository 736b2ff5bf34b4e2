"""What a scene was given that the library does not give back. A pickle is made from these."""

from dataclasses import dataclass, field
from typing import Any

import numpy.typing as npt

from ._arrays import Floats, Words


@dataclass
class BodyRecord:
    """Its arrays are copies, since the caller's may change."""

    kind: str
    filter: dict[str, object]
    radius: float = 0.0
    triangles: Words | None = None
    segments: Words | None = None
    boxes: Floats | None = None
    layers: tuple[Words, Words] | None = None
    end: Floats | None = None
    # From its first pose or modes on: its rest shape, and the calls that lead from there.
    rest: Floats | None = None
    modes: Floats | None = None
    modal_pose: tuple[Any, ...] | None = None
    placement: tuple[str, tuple[Any, ...]] | None = None

    def drop_pose(self) -> None:
        self.rest = self.modes = self.modal_pose = self.placement = self.end = None


@dataclass
class SceneRecord:
    backend: str
    policy: str = "auto"
    skin: float = 0.0
    next_body: int = 0
    bodies: dict[int, BodyRecord] = field(default_factory=dict)
    excluded: dict[tuple[int, int], npt.NDArray[Any]] = field(default_factory=dict)
    # By world, and `None` for the whole scene's.
    cells: dict[int | None, tuple[Any, ...]] = field(default_factory=dict)
