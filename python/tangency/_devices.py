"""Opens each device once in a process, when it is first used."""

import atexit
import os
from functools import cache
from typing import Literal, TypeAlias, get_args

from . import _arrays, _core

Backend: TypeAlias = Literal["auto", "cpu", "gpu"]


@cache
def _open(backend: str, _process: int) -> _core.Engine:
    return _core.Engine(backend)


# A device's thread must end before its driver is unloaded.
atexit.register(_open.cache_clear)


def checked(backend: object) -> str:
    return _arrays.choice("backend", backend, get_args(Backend))


def engine(backend: str) -> _core.Engine:
    return _open(checked(backend), os.getpid())


def device_name(backend: Backend = "auto") -> str:
    """Opens a backend's device, and describes it. A software adapter is labelled as one."""
    return engine(backend).name()
