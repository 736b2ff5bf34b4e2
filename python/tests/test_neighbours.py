import pickle

import ase
import ase.build
import ase.neighborlist
import numpy as np
import pytest
import vesin
from numpy.testing import assert_allclose, assert_array_equal
from shapes import sorted_rows

import tangency
from tangency.ase import neighbor_list


def any_system(random):
    """Cells are slanted, often smaller than the cutoff, and partly periodic. Points lie outside them."""
    box = np.diag(random.uniform(1, 6, 3)) + random.uniform(-0.3, 0.3, (3, 3))
    points = random.uniform(-2, 3, (random.integers(1, 60), 3)) @ box
    return points + random.choice([0, 300]), box, random.random(3) < 0.7, random.uniform(0.5, 4)


def assert_same_lists(ours, theirs):
    """Of the quantities ijSdD."""
    assert [own.dtype for own in ours] == [own.dtype for own in theirs]
    ours, theirs = sorted_rows(*ours), sorted_rows(*theirs)
    assert_array_equal(ours[:, :5], theirs[:, :5])
    assert_allclose(ours[:, 5:], theirs[:, 5:], atol=1e-11)


def lower_first(i, j, shifts, distances, vectors):
    """vesin's half list has each pair in either direction."""
    leading = np.sign(shifts) @ [4, 2, 1]
    signs = np.where((i > j) | (i == j) & (leading < 0), -1, 1).astype(np.int32)[:, None]
    return np.minimum(i, j), np.maximum(i, j), shifts * signs, distances, vectors * signs


def assert_as_vesin(points, box, periodic, cutoff, backend="cpu"):
    for full_list in False, True:
        ours = tangency.NeighborList(cutoff=cutoff, full_list=full_list, backend=backend)
        theirs = vesin.NeighborList(cutoff=cutoff, full_list=full_list)
        lists = [own.compute(points, box, periodic, "ijSdD") for own in (ours, theirs)]
        assert_same_lists(lists[0], lists[1] if full_list else lower_first(*lists[1]))
    return len(lists[0][0])


def test_random_systems_have_vesins_lists(backend, random, rounds):
    cases = rounds(60 if backend == "cpu" else 6)
    assert sum(assert_as_vesin(*any_system(random), backend) for _ in cases) > 1000


@pytest.mark.parametrize("spacing", [1.0, 0.1, 2.87])
@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("first", [0, -5.5], ids=["inside", "outside"])
def test_ties_are_decided_on_the_callers_numbers(spacing, periodic, first):
    points, box = (np.argwhere(np.ones((4, 4, 2))) + first) * spacing, np.diag([4, 4, 2]) * spacing
    atoms, counts = ase.Atoms(positions=points, cell=box, pbc=periodic), []
    for cutoff in np.outer([spacing, 2 * spacing], [1 - 1e-12, 1, 1 + 1e-12]).ravel():
        counts.append(assert_as_vesin(points, box, periodic, cutoff))
        theirs = ase.neighborlist.neighbor_list("ijSdD", atoms, cutoff)
        assert_same_lists(neighbor_list("ijSdD", atoms, cutoff, backend="cpu"), theirs)
    assert counts[0] == 0 < counts[2] < counts[3] < counts[5]


def test_points_that_float32_cannot_tell_apart_are_told_apart(random):
    points = random.random((300, 3)) * 1e-4 + np.repeat([[0, 0, 0], [1e5, 0, 0]], 150, axis=0)
    i, j = tangency.NeighborList(cutoff=2e-5, full_list=False).compute(
        points, np.zeros((3, 3)), False
    )
    near = np.triu(((points[:, None] - points) ** 2).sum(axis=2) < 2e-5**2, 1)
    assert near.sum() > 100
    assert_array_equal(np.column_stack([i, j]), np.argwhere(near))


@pytest.mark.parametrize("skin", [0.0, 0.3, -1.0])
def test_one_list_follows_a_changing_system(skin, random):
    ours = tangency.NeighborList(cutoff=1.0, full_list=True, sorted=True, skin=skin)
    theirs, points = vesin.NeighborList(cutoff=1.0, full_list=True), random.random((20_000, 3)) * 25
    for step in range(8):
        points = points[step // 5 :] + random.normal(0, 0.01, points[step // 5 :].shape)
        system = points, np.eye(3) * (25 + 0.01 * step), step != 6
        found = ours.compute(*system, "ijSdD")
        assert (np.diff(found[0]) >= 0).all()
        assert_same_lists(found, theirs.compute(*system, "ijSdD"))
    pairs, count = pickle.loads(pickle.dumps(ours)).compute(*system, "Pn")
    assert_array_equal(pairs, np.column_stack(found[:2]))
    assert count == len(pairs)


def test_empty_and_float32_input_keep_their_shapes_and_types():
    search, box = tangency.NeighborList(cutoff=1.0, full_list=True), np.eye(3)
    assert [own.shape for own in search.compute(np.empty((0, 3)), box, True, "iPSD")] == [
        (0,),
        (0, 2),
        (0, 3),
        (0, 3),
    ]
    assert (
        search.compute(np.float32([[0, 0, 0], [0.5, 0, 0]]), box, False, "d")[0].dtype == np.float32
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 0, 0], [0, np.nan, 0]], np.eye(3), True), "points: point 1"),
        (([[0, 0, 0]], np.zeros((3, 3)), True), "box: a periodic vector is zero"),
        (([[0, 0, 0]], np.eye(3), [True, False]), "periodic: its shape"),
        (([[0, 0, 0]], np.eye(3), True, "ix"), "quantities: it is 'x'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(tangency.InputError, match=message):
        tangency.NeighborList(cutoff=1.0, full_list=True).compute(*arguments)


def test_random_atoms_have_ases_lists(random, rounds):
    for _ in rounds(15):
        points, box, periodic, cutoff = any_system(random)
        atoms = ase.Atoms(random.choice([1, 6, 8], len(points)), points, cell=box, pbc=periodic)
        by_species = {("H", "C"): cutoff, (6, 6): 1.0, ("O", 1): 2.0, ("Fe", "Fe"): 1.5}
        for given in cutoff, random.uniform(0, cutoff / 2, len(points)), by_species:
            arguments = "ijSdD", atoms, given, random.random() < 0.5
            ours = neighbor_list(*arguments)
            assert (np.diff(ours[0]) >= 0).all()
            assert_same_lists(ours, ase.neighborlist.neighbor_list(*arguments))


def test_a_molecule_with_no_cell_and_a_crystal_of_one_atom():
    for atoms in ase.build.molecule("isobutane"), ase.build.bulk("Cu"), ase.Atoms():
        cutoffs = ase.neighborlist.natural_cutoffs(atoms, 1.2)
        assert_array_equal(
            neighbor_list("i", atoms, cutoffs), ase.neighborlist.neighbor_list("i", atoms, cutoffs)
        )
