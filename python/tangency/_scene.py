"""The scene, put together from its parts."""

from os import PathLike
from typing import Literal, TypeAlias, get_args

import numpy as np

from . import _arrays
from ._arrays import ArrayLike
from ._bodies import Bodies
from ._cells import PeriodicBox
from ._contacts import Contacts, core_of
from ._devices import Backend
from ._errors import naming
from ._motion import Motion
from ._probes import Probes
from ._queries import Queries
from ._state import locked

UpdatePolicy: TypeAlias = Literal["auto", "refit", "rebuild"]


class Scene(Bodies, Motion, Queries, Probes):
    """Bodies that can touch, and the BVHs and memory that queries on them reuse.

    Arrays are copied in, and coordinates are rounded to `float32`. Queries release the GIL, and
    those on one scene take turns. A scene pickles, without its BVHs.

    Args:
        backend: "auto" is a hardware GPU if there is one, and otherwise the CPU. "gpu" takes a
            software adapter too. The device is opened when the scene is first used.
    """

    def __init__(self, backend: Backend = "auto") -> None:
        super().__init__(backend)

    def __repr__(self) -> str:
        kinds = [own.kind for own in self._record.bodies.values()]
        parts = [f"{kinds.count(kind):,} × {kind}" for kind in dict.fromkeys(kinds)] or ["empty"]
        if kinds and self._opened is not None:
            vertices, triangles = self._opened.counts()
            parts += [f"{vertices:,} vertices"] + [f"{triangles:,} triangles"] * (triangles > 0)
        parts += ["periodic"] * bool(self._record.cells)
        return f"<Scene on {self._record.backend!r}: {', '.join(parts)}>"

    @locked
    def set_periodic_box(self, box: PeriodicBox | None, *, world: int | None = None) -> None:
        """Makes particles meet the periodic images of each other and of fixed walls.

        With a `world`, the box is that world's alone. `None` takes it away.
        """
        box = None if box is None else _arrays.instance("box", box, PeriodicBox)
        world = None if world is None else _arrays.whole("world", world)
        with naming("box"):
            self._core.set_periodic_box(world, None if box is None else box._lists())
        self._record.cells.pop(world, None)
        if box is not None:
            self._record.cells[world] = box._lists()

    @locked
    def set_update_policy(self, policy: UpdatePolicy) -> None:
        """Chooses how BVHs follow the bodies. Only speed changes."""
        chosen = _arrays.choice("policy", policy, get_args(UpdatePolicy))
        self._core.set_updates(chosen, self._record.skin)
        self._record.policy = chosen

    @locked
    def set_skin(self, skin: float) -> None:
        """Sets the skin of the BVHs and the pair cache. Only speed changes."""
        skin = _arrays.real("skin", skin)
        with naming("skin"):
            self._core.set_updates(self._record.policy, skin)
        self._record.skin = skin

    def rebuild(self) -> None:
        """Has the next query build its BVHs anew."""
        self._core.rebuild()

    def write_contacts(self, path: str | PathLike[str], contacts: Contacts) -> None:
        """Writes the columns of `tangency detect --out`, in the format that the name gives.

        Vertices have their indices in the scene's bodies, and not any `BodyData.source_indices`.
        """
        self._core.write_contacts(path, core_of("contacts", contacts))

    def write_picture(
        self,
        path: str | PathLike[str],
        contacts: Contacts | None = None,
        *,
        points: ArrayLike = (),
        size: tuple[int, int] = (1024, 768),
        towards_eye: ArrayLike = (0.6, 0.55, 1.0),
        up: ArrayLike = (0.0, 1.0, 0.0),
    ) -> None:
        """Draws the scene as a PNG file, with marks at the contacts and at any other points.

        Each side of `size` is cut to the range from 1 to 4,096 pixels.
        """
        view = []
        for name, given in {"towards_eye": towards_eye, "up": up}.items():
            direction = _arrays.floats(name, given, (3,))
            is_valid = np.isfinite(direction) & direction.any()
            _arrays.require(name, direction, is_valid, "part of a finite direction")
            view.append(direction.tolist())
        marked = None if contacts is None else core_of("contacts", contacts)
        pixels = _arrays.words("size", size, (2,)).tolist()
        self._core.write_picture(path, marked, _arrays.points("points", points), pixels, view)
