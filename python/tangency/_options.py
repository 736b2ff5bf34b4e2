"""The keyword options of bodies and queries."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, SupportsFloat, TypeAlias, TypedDict, get_args

from . import _arrays
from ._arrays import ArrayLike
from ._errors import InputTypeError

Detection: TypeAlias = Literal["discrete", "swept_against_fixed", "swept", "speculative"]


class Filter(TypedDict, total=False):
    """What a body may touch. The default lets it touch everything, itself included.

    Attributes:
        layer: The bits of the layers that it is in. Default 1.
        mask: The bits of the layers that it meets. Default: all 32.
        self_collision: Whether its features meet each other. Default true.
        fixed: A fixed body meets neither itself nor another fixed one. It can still be moved.
        solid: Whether a mesh has an inside.
        rings: Leaves out two of its features if a path of at most this many edges joins them.
        world: Bodies in different worlds never meet.
        detection: How sweeps follow it. Default "swept".
    """

    layer: int
    mask: int
    self_collision: bool
    fixed: bool
    solid: bool
    rings: int
    world: int
    detection: Detection


class _Output(TypedDict, total=False):
    geometry: bool
    ordered: bool


class _Near(_Output, total=False):
    margin: SupportsFloat
    shifts: bool
    max_contacts: int


class ContactOptions(_Near, total=False):
    """The options of `Scene.contacts`.

    Attributes:
        margin: Pairs count if their gap is at most this. Default 0.
        shifts: Whether each pair has the periodic image of `b`, even where only one is in reach.
        max_contacts: More than this many raise `LimitError`. Default 100 million.
        geometry: Whether to compute gaps, normals, points and weights. Default true.
        ordered: Whether to sort the pairs by kind, `a` and `b`. Default true.
        surface: Keeps only the contacts where a vertex or edge is locally nearest to the other
            surface.
        crease_angle: Asks for surface contacts, with creases that bend by less than this taken as
            flat.
        merged: Keeps one of the pairs that have the same closest features.
        bounds_only: Reports the pairs whose AABBs come within the margin, and tests them no
            further.
        region: A lower and an upper corner. Both features' AABBs must touch that box.
    """

    surface: bool
    crease_angle: SupportsFloat
    merged: bool
    bounds_only: bool
    region: ArrayLike


class CrossingOptions(_Output, total=False):
    """The options of `Scene.crossings`.

    It also has `geometry` and `ordered`, as `ContactOptions` does.

    Attributes:
        adjacent: Also finds neighbouring triangles that are folded flat onto each other.
        max_crossings: More than this many raise `LimitError`. Default 100 million.
    """

    adjacent: bool
    max_crossings: int


class SweepOptions(_Near, total=False):
    """The options of `Scene.sweep`, `Scene.safe_step` and `Scene.limit_motion`.

    It also has `margin`, `geometry`, `ordered`, `shifts` and `max_contacts`, as
    `ContactOptions` does.

    Attributes:
        resting_fraction: A pair within the margin limits a step once its distance falls to this
            share. Default 0.1.
        max_steps: The most steps of conservative advancement that a pair takes in `float32`.
            Default 128.
        max_turn: The largest rotation of one substep, in radians. Default 0.1.
    """

    resting_fraction: SupportsFloat
    max_steps: int
    max_turn: SupportsFloat


class SpeculativeOptions(_Near, total=False):
    """The options of `Scene.speculative_contacts`.

    It also has `margin`, `geometry`, `ordered`, `shifts` and `max_contacts`, as
    `ContactOptions` does.

    Attributes:
        max_turn: As for a sweep.
        drop_ghosts: Leaves out the pairs that a sweep shows to pass by.
    """

    max_turn: SupportsFloat
    drop_ghosts: bool


DEFAULT_FILTER = Filter(
    layer=1,
    mask=_arrays.ALL_LAYERS,
    self_collision=True,
    fixed=False,
    solid=False,
    rings=0,
    world=0,
    detection="swept",
)

_COUNTS = ("max_contacts", "max_crossings")
_BY_TYPE: dict[object, Callable[[str, Any], object]] = {
    bool: _arrays.flag,
    SupportsFloat: _arrays.real,
    int: lambda name, value: _arrays.whole(name, value, 64 if name in _COUNTS else 32),
    Detection: lambda name, value: _arrays.choice(name, value, get_args(Detection)),
    ArrayLike: lambda name, value: _arrays.floats(name, value, (2, 3)).tolist(),
}


def check_names(options: Mapping[str, object], allowed: type) -> None:
    """Raises for a keyword that the `allowed` TypedDict lacks."""
    known = allowed.__annotations__
    for name in options.keys() - known.keys():
        raise InputTypeError(f"there is no such option here, only {', '.join(known)}", name)


def checked(options: Mapping[str, object], allowed: type) -> dict[str, object]:
    """As plain Python values, of the types that the `allowed` TypedDict has."""
    check_names(options, allowed)
    types = allowed.__annotations__
    return {name: _BY_TYPE[types[name]](name, value) for name, value in options.items()}


_UNSET = dict.fromkeys(
    name
    for kind in (ContactOptions, CrossingOptions, SweepOptions, SpeculativeOptions)
    for name in kind.__annotations__
)


def of_query(options: Mapping[str, object], allowed: type) -> dict[str, object]:
    """The extension takes every query's options at once."""
    return {**_UNSET, **checked(options, allowed)}
