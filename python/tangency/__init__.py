"""Collision detection for large particle and cloth scenes, on any GPU or the CPU.

>>> import tangency
>>> scene = tangency.Scene()
>>> grains = scene.add_particles([[0, 0, 0], [0.9, 0, 0], [5, 0, 0]], radius=0.5)
>>> scene.contacts(margin=0.01).pairs
array([[0, 1]])

`tangency.ase`, `tangency.trimesh` and `tangency.dask` are imported when they are first used.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._cells import PeriodicBox
from ._contacts import ContactKind, Contacts, Estimate, ImpactStatus, LimitedMotion, SafeStep
from ._core import VERSION as __version__
from ._devices import Backend, device_name
from ._errors import (
    DeviceError,
    Error,
    FileError,
    InputError,
    InputTypeError,
    LimitError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._files import BodyData, generate, read, read_frames, write
from ._history import Events, Sampler, Tracker
from ._hits import FeatureKind, Hits
from ._neighbours import NeighborList
from ._options import ContactOptions, CrossingOptions, Filter, SpeculativeOptions, SweepOptions
from ._probes import CastShapes, ProbeShapes
from ._scene import Scene

__all__ = [
    "Backend",
    "BodyData",
    "CastShapes",
    "ContactKind",
    "ContactOptions",
    "Contacts",
    "CrossingOptions",
    "DeviceError",
    "Error",
    "Estimate",
    "Events",
    "FeatureKind",
    "FileError",
    "Filter",
    "Hits",
    "ImpactStatus",
    "InputError",
    "InputTypeError",
    "LimitError",
    "LimitedMotion",
    "NeighborList",
    "OutOfMemoryError",
    "PeriodicBox",
    "ProbeShapes",
    "SafeStep",
    "Sampler",
    "Scene",
    "SpeculativeOptions",
    "SweepOptions",
    "Tracker",
    "UnsupportedError",
    "__version__",
    "device_name",
    "generate",
    "read",
    "read_frames",
    "write",
]

# So that pickles and tracebacks have the public names, and the private modules can change.
for _name in __all__:
    if isinstance(_public := globals()[_name], type):
        _public.__module__ = __name__


if TYPE_CHECKING:
    from . import ase as ase
    from . import dask as dask
    from . import trimesh as trimesh
else:

    def __getattr__(name: str) -> ModuleType:
        if name in ("ase", "dask", "trimesh"):
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
