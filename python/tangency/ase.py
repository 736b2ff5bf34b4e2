"""A stand-in for `ase.neighborlist.neighbor_list`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from . import _arrays, _core, _devices, _neighbours
from ._arrays import ArrayLike, Doubles
from ._devices import Backend
from ._errors import InputError, naming

if TYPE_CHECKING:
    from ase import Atoms

__all__ = ["neighbor_list"]

# ASE compares a square root with the cutoff, and sums in an order of its own.
_WIDENING = 1e-9


def _by_species(cutoff: Mapping[tuple[Any, Any], float], size: int) -> Doubles:
    """A symmetric table over the atomic numbers. Pairs that are not listed never meet."""
    from ase.data import atomic_numbers

    table = np.zeros((size, size))
    for pair, distance in cutoff.items():
        numbers = [atomic_numbers.get(own, own) for own in pair] if isinstance(pair, tuple) else []
        if len(numbers) != 2 or not all(isinstance(own, int | np.integer) for own in numbers):
            raise InputError(f"{pair!r} is not a pair of symbols or atomic numbers", "cutoff")
        first, second = numbers
        length = _arrays.lengths("cutoff", distance, ())
        if 0 <= min(first, second) and max(first, second) < size:
            table[first, second] = table[second, first] = length
    return table


def neighbor_list(
    quantities: str,
    a: "Atoms",
    cutoff: ArrayLike | Mapping[tuple[Any, Any], float],
    self_interaction: bool = False,
    max_nbins: float = 1e6,
    *,
    backend: Backend = "auto",
) -> Any:  # noqa: ANN401
    """Finds the pairs of atoms that are nearer than a cutoff, in both directions and sorted by `i`.

    Args:
        quantities: Letters among "i" and "j" (indices), "S" (the periodic shift), "D" (the vector
            from i to j) and "d" (its length).
        a: The atoms.
        cutoff: A distance; a radius for each atom; or a distance for each pair of species, such
            as `{("C", "H"): 1.3, (6, 6): 1.85}`.
        self_interaction: Whether each atom is also its own neighbour, with no shift.
        max_nbins: Ignored.
        backend: As for a `Scene`.

    Returns:
        An array for each letter, or the array itself for a single one.
    """
    from ase import Atoms

    _arrays.instance("a", a, Atoms)
    _neighbours.check_quantities(quantities, "ijSdD")
    points, box = _arrays.doubles("a", a.positions, (None, 3)), np.array(a.get_cell(complete=True))
    table = None
    if isinstance(cutoff, Mapping):
        table = _by_species(cutoff, int(a.numbers.max(initial=0)) + 1)
        sizes = table[:, np.unique(a.numbers)].max(axis=1, initial=0)[a.numbers] / 2
    else:
        given = _arrays.lengths("cutoff", cutoff, (), (len(points),))
        sizes = given if given.ndim else np.full(len(points), given / 2)

    search = _core.Neighbours(_devices.engine(backend), 0.0)
    _arrays.require("a", points, np.isfinite(points), "finite")
    slack = _WIDENING * (
        sizes.max(initial=0) + np.abs(box).max() + 1e-5 * np.abs(points).max(initial=0)
    )
    with naming("a"):
        cell = _neighbours.cell_of(box, a.pbc, "a")
        found = search.compute(points, sizes, float(slack), cell, True, "ijS")
    if self_interaction:
        own = np.arange(len(points))[:, None]
        extra: list[npt.NDArray[Any]] = [own, own, np.zeros((len(points), 3), np.int32)]
        found = [np.vstack(both) for both in zip(found, extra, strict=True)]
    columns = _neighbours.finished(dict(zip("ijS", found, strict=True)), needs_sort=True)

    i, j = columns["i"], columns["j"]
    columns["S"] = shifts = columns["S"].astype(np.int64)
    columns["D"] = vectors = points[j] - points[i] + shifts.dot(box)
    columns["d"] = distances = np.sqrt((vectors * vectors).sum(axis=1))
    limits = sizes[i] + sizes[j] if table is None else table[a.numbers[i], a.numbers[j]]
    are_near = distances < limits
    results = tuple(columns[letter][are_near] for letter in quantities)
    return results[0] if len(results) == 1 else results
