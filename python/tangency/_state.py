"""What every part of a scene shares: its record, and the library's scene."""

import functools
import threading
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from . import _arrays, _devices, _pickling
from ._core import Scene as CoreScene
from ._errors import InputError
from ._records import BodyRecord, SceneRecord

Own = TypeVar("Own", bound="State")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def locked(
    method: Callable[Concatenate[Own, Arguments], Result],
) -> Callable[Concatenate[Own, Arguments], Result]:
    """For a method that changes both the library's scene and the record, which must agree."""

    @functools.wraps(method)
    def call(self: Own, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with self._lock:
            return method(self, *args, **kwargs)

    return call


class State:
    def __init__(self, backend: str) -> None:
        self._record = SceneRecord(_devices.checked(backend))
        self._lock = threading.RLock()
        self._opened: CoreScene | None = None
        self._unpickled: dict[int, dict[str, Any]] = {}

    @property
    def _core(self) -> CoreScene:
        """Made on first use, so that a scene can pass through a process with no GPU."""
        if self._opened is None:
            with self._lock:
                if self._opened is None:
                    self._opened = _pickling.restored(self._record, self._unpickled)
                    self._unpickled = {}
        return self._opened

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            if self._opened is None:
                state = _pickling.packed(self._record, self._unpickled)
            else:
                state = _pickling.saved(self._opened, self._record)
            return dict(_pickling.aligned(state))

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = _pickling.aligned(state)
        self._record = _pickling.record_of(state)
        self._lock = threading.RLock()
        self._opened = None
        self._unpickled = state["bodies"]

    def _body(self, body: int, name: str = "body") -> BodyRecord:
        record = self._record.bodies.get(_arrays.whole(name, body))
        if record is None:
            raise InputError(f"body {body} is not in this scene", name)
        return record
