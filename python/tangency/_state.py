"""What every part of a scene shares: its record, and the library's scene."""

import threading
from typing import Any

from . import _arrays, _devices, _pickling
from ._core import Scene as CoreScene
from ._errors import InputError
from ._records import BodyRecord, SceneRecord


class State:
    def __init__(self, backend: str) -> None:
        self._record = SceneRecord(_devices.checked(backend))
        self._opening = threading.Lock()
        self._opened: CoreScene | None = None
        self._unpickled: dict[int, dict[str, Any]] = {}

    @property
    def _core(self) -> CoreScene:
        """Made on first use, so that a scene can pass through a process with no GPU."""
        if self._opened is None:
            with self._opening:
                if self._opened is None:
                    self._opened = _pickling.restored(self._record, self._unpickled)
                    self._unpickled = {}
        return self._opened

    def __getstate__(self) -> dict[str, Any]:
        if self._opened is None:
            return _pickling.packed(self._record, self._unpickled)
        return _pickling.saved(self._opened, self._record)

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = _pickling.aligned(state)
        self._record = _pickling.record_of(state)
        self._opening = threading.Lock()
        self._opened = None
        self._unpickled = state["bodies"]

    def _body(self, body: int, name: str = "body") -> BodyRecord:
        record = self._record.bodies.get(_arrays.whole(name, body))
        if record is None:
            raise InputError(f"body {body} is not in this scene", name)
        return record
