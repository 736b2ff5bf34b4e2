"""Turns what users give into the arrays and numbers that the extension takes."""

import operator
from collections.abc import Collection
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

from ._errors import InputError, InputTypeError


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...


ArrayLike: TypeAlias = npt.ArrayLike | SupportsDLPack
Floats: TypeAlias = npt.NDArray[np.float32]
Doubles: TypeAlias = npt.NDArray[np.float64]
Words: TypeAlias = npt.NDArray[np.uint32]
Indices: TypeAlias = npt.NDArray[np.int64]
Flags: TypeAlias = npt.NDArray[np.bool_]
Shape: TypeAlias = tuple[int | None, ...]
Scalar = TypeVar("Scalar", bound=np.generic)
Kind = TypeVar("Kind")

ALL_LAYERS = 2**32 - 1


def _described(shape: Shape) -> str:
    sides = ["n" if side is None else str(side) for side in shape]
    return f"({', '.join(sides)}{',' * (len(sides) == 1)})"


def numbers(name: str, value: ArrayLike, *shapes: Shape) -> npt.NDArray[Any]:
    """An array of real numbers in one of these shapes, with no copy. `None` is any length."""
    try:
        is_foreign = hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray)
        array = np.from_dlpack(value) if is_foreign else np.asarray(value)  # type: ignore[arg-type]
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        message = f"it cannot be read as an array in host memory: {error}"
        raise InputTypeError(message, name) from error
    if array.dtype.kind not in "biuf":
        raise InputTypeError(f"it must hold real numbers, but its dtype is {array.dtype}", name)
    for shape in shapes:
        sides = zip(shape, array.shape, strict=False)
        if len(shape) == array.ndim and all(side in (None, own) for side, own in sides):
            return array
    for shape in shapes:
        # An empty list has no second axis.
        if array.shape == (0,) and shape[:1] in ((None,), (0,)):
            return array.reshape([side or 0 for side in shape])
    expected = " or ".join(map(_described, shapes))
    raise InputError(f"its shape is {array.shape}, but must be {expected}", name)


def converted(array: npt.NDArray[Any], dtype: type[Scalar]) -> npt.NDArray[Scalar]:
    """Contiguous and aligned. What overflows becomes infinite, and the library refuses that."""
    with np.errstate(over="ignore"):
        return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"])


def floats(name: str, value: ArrayLike, *shapes: Shape) -> Floats:
    return converted(numbers(name, value, *shapes), np.float32)


def doubles(name: str, value: ArrayLike, *shapes: Shape) -> Doubles:
    return converted(numbers(name, value, *shapes), np.float64)


def points(name: str, value: ArrayLike) -> Floats:
    return floats(name, value, (None, 3))


def require(name: str, array: npt.NDArray[Any], is_valid: npt.ArrayLike, valid: str) -> None:
    """Raises for the first element that is not valid."""
    if not np.all(is_valid):
        place = [int(at) for at in np.unravel_index(np.argmin(is_valid), array.shape)]
        element = f"element {place}" if place else "it"
        message = f"{element} is {array[tuple(place)]}, but must be {valid}"
        raise InputError(message, name, place[0] if place else None)


def require_in_range(name: str, array: Doubles) -> None:
    require(name, array, np.abs(array) <= 1e18, "finite and within ±1e18")


def lengths(name: str, value: ArrayLike, *shapes: Shape) -> Doubles:
    array = doubles(name, value, *shapes)
    require(name, array, (array >= 0) & (array <= 1e18), "from 0 to 1e18")
    return array


def words(name: str, value: ArrayLike, *shapes: Shape) -> Words:
    array = numbers(name, value, *shapes)
    if array.dtype.kind == "b":
        raise InputTypeError("it must hold whole numbers, and not booleans", name)
    if array.dtype != np.uint32:
        is_valid = (array >= 0) & (array < np.float64(2**32))
        if array.dtype.kind == "f":
            is_valid &= array == np.floor(array)
        require(name, array, is_valid, f"a whole number from 0 to {ALL_LAYERS}")
    return converted(array, np.uint32)


def real(name: str, value: ArrayLike) -> float:
    return float(numbers(name, value, ()))


def whole(name: str, value: object, bits: int = 32) -> int:
    try:
        number = operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        raise InputTypeError(f"it is {value!r}, but must be an integer", name) from None
    if not 0 <= number < 2**bits:
        raise InputError(f"it is {number}, but must be from 0 to {2**bits - 1}", name)
    return number


def flag(name: str, value: ArrayLike) -> bool:
    return bool(numbers(name, value, ()))


def instance(name: str, value: object, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        message = f"it is of type {type(value).__name__}, but must be a {kind.__name__}"
        raise InputTypeError(message, name)
    return value


def choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"it is {value!r}, but must be {' or '.join(map(repr, choices))}", name)
    return value


def frozen(array: npt.NDArray[Scalar]) -> npt.NDArray[Scalar]:
    array.flags.writeable = False
    return array
