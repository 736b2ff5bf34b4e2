"""A neighbour list with the interface of vesin's."""

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arrays, _cells, _core, _devices
from ._arrays import ArrayLike, Doubles
from ._devices import Backend
from ._errors import InputError, naming


def cell_of(box: ArrayLike, periodic: ArrayLike, name: str) -> tuple[list[list[float]], ...]:
    """As the extension takes it. Errors speak of the box by this name."""
    try:
        cell = _cells.PeriodicBox(box, periodic=periodic)
    except InputError as error:
        argument = name if error.argument == "vectors" else error.argument
        raise type(error)(error.args[0], argument, error.index) from None
    return cell.vectors.tolist(), _cells.duals(cell).tolist()


def check_quantities(quantities: str, known: str) -> None:
    for quantity in _arrays.instance("quantities", quantities, str):
        _arrays.choice("quantities", quantity, known)


class NeighborList:
    """Finds the pairs of points that are nearer than a cutoff, as `vesin.NeighborList` does.

    Each pair is decided in `float64` on your own numbers, and one at exactly the cutoff is out.

    Args:
        cutoff: The distance.
        full_list: Whether each pair is listed in both directions.
        sorted: Whether a full list is sorted by `i`. A half list always is.
        skin: Above zero, pairs are kept between calls until points have moved by half of it.
            Below zero, the library chooses it. The results are the same.
        backend: As for a `Scene`.
    """

    def __init__(
        self,
        *,
        cutoff: float,
        full_list: bool,
        sorted: bool = False,
        skin: float = 0.0,
        backend: Backend = "auto",
    ) -> None:
        self.cutoff = float(_arrays.lengths("cutoff", cutoff, ()))
        self.full_list = bool(full_list)
        self.sorted = bool(sorted)
        self.skin = _arrays.real("skin", skin)
        self._backend = _devices.checked(backend)
        self._search: tuple[float, _core.Neighbours] | None = None

    def __repr__(self) -> str:
        return f"NeighborList(cutoff={self.cutoff}, full_list={self.full_list}, skin={self.skin})"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_search": None}

    def compute(
        self,
        points: ArrayLike,
        box: ArrayLike,
        periodic: ArrayLike,
        quantities: str = "ij",
        copy: bool = True,
    ) -> tuple[npt.NDArray[Any], ...]:
        """Gives an array for each letter of `quantities`.

        Args:
            points: (n, 3). They need not lie in the box.
            box: Its three vectors as rows. Those that are not periodic are ignored.
            periodic: One flag for all three, or one each.
            quantities: "i" and "j" are the indices, and "P" is both. "S" is the periodic shift,
                "D" the vector `points[j] - points[i] + S @ box`, "d" its length, "n" the count.
            copy: Ignored: the arrays are always yours.
        """
        check_quantities(quantities, "ijPSdDn")
        given = _arrays.numbers("points", points, (None, 3))
        cell, cutoff = cell_of(box, periodic, "box"), _arrays.lengths("cutoff", self.cutoff, ())
        if self._search is None or self._search[0] != self.skin:
            with naming("skin"):
                engine = _devices.engine(self._backend)
                self._search = self.skin, _core.Neighbours(engine, self.skin)
        needs_sort = self.sorted and self.full_list
        wanted = set(quantities) - {"n"} | ({"i"} if needs_sort or "n" in quantities else set())
        exact: Doubles = _arrays.converted(given, np.float64)
        with naming("points", box="cell"):
            letters = "".join(wanted)
            found = self._search[1].compute(
                exact, None, float(cutoff), cell, self.full_list, letters
            )
        columns = finished(dict(zip(letters, found, strict=True)), needs_sort)
        for letter in wanted & {"d", "D"} if given.dtype.kind == "f" else ():
            columns[letter] = columns[letter].astype(given.dtype, copy=False)
        if "n" in quantities:
            columns["n"] = np.array(len(columns["i"]))
        return tuple(columns[letter] for letter in quantities)


def finished(tables: dict[str, npt.NDArray[Any]], needs_sort: bool) -> dict[str, npt.NDArray[Any]]:
    """With single columns flat, and sorted by "i" if need be."""
    columns = {name: own[:, 0] if own.shape[1] == 1 else own for name, own in tables.items()}
    if not needs_sort:
        return columns
    order = np.argsort(columns["i"], kind="stable")
    return {name: own.take(order, axis=0) for name, own in columns.items()}
