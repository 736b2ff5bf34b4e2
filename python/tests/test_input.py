import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import HALVES, SQUARE

import tangency
from tangency import InputError, PeriodicBox, Scene

LATTICE = np.array([[x, y, z] for x in range(4) for y in range(3) for z in range(2)])


class Foreign:
    """An array of another library, which has only DLPack."""

    def __init__(self, array, is_on_host=True):
        self._array, self._is_on_host = array, is_on_host

    def __dlpack__(self, **options):
        if not self._is_on_host:
            raise BufferError("it is on a device")
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def unaligned(array):
    copy = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copy[:] = array
    return copy


FORMS = [
    *(
        lambda own, dtype=dtype: own.astype(dtype)
        for dtype in ["f2", "f4", "f8", "g", ">f4", "i1", "u2", ">i4", "u8"]
    ),
    lambda own: np.asfortranarray(own, "f4"),
    lambda own: np.repeat(own.astype("f4"), 2, axis=1)[:, ::2],
    lambda own: own[::-1].astype("u4")[::-1],
    lambda own: unaligned(own.astype("f4")),
    lambda own: Foreign(own.astype("f8").T.copy().T),
    np.ndarray.tolist,
]


@pytest.mark.parametrize("form", FORMS)
def test_any_dtype_order_and_stride_is_taken(form):
    scene = Scene("cpu")
    grains = scene.add_particles(form(LATTICE), 0.5)
    assert_array_equal(scene.positions(grains), LATTICE)
    assert len(scene.contacts()) == 46
    mesh = scene.add_mesh(form(SQUARE), form(HALVES), layer=2)
    assert len(scene.edges(mesh)) == 5
    assert len(scene.cast(form(LATTICE + [0, 0, 1]), [0, 0, -1], mask=2)) == 8


def spoilt(array, place, value):
    copy = np.array(array, float)
    copy[place] = value
    return copy


BAD = [
    (
        lambda s: s.add_particles(np.zeros((3, 2))),
        "positions",
        None,
        r"shape is \(3, 2\), but must be \(n, 3\)",
    ),
    (
        lambda s: s.add_particles([[0, 0, 0], [1, 1]]),
        "positions",
        None,
        "cannot be read as an array",
    ),
    (lambda s: s.add_particles("grains.csv"), "positions", None, "real numbers"),
    (lambda s: s.add_particles(LATTICE * 1j), "positions", None, "complex"),
    (lambda s: s.add_particles(Foreign(SQUARE, False)), "positions", None, "host memory"),
    (lambda s: s.add_particles(spoilt(SQUARE, (2, 1), np.nan)), "positions", 2, "y is NaN"),
    (lambda s: s.add_particles(spoilt(SQUARE, (3, 0), 1e300)), "positions", 3, "not finite"),
    (lambda s: s.add_particles(SQUARE, [1, -1, 1, 1]), "radius", 1, "negative"),
    (lambda s: s.add_particles(SQUARE, [1, 1]), "radius", None, r"must be \(\) or \(4,\)"),
    (lambda s: s.add_particles(SQUARE, fix=True), "fix", None, "no such option"),
    (lambda s: s.add_particles(SQUARE, layer=-1), "layer", None, "from 0 to 4294967295"),
    (lambda s: s.add_particles(SQUARE, fixed="no"), "fixed", None, "real numbers"),
    (lambda s: s.add_particles(SQUARE, detection="ccd"), "detection", None, "'swept'"),
    (
        lambda s: s.add_mesh(SQUARE, [[0, 1, 2], [0, 2, 4]]),
        "triangles",
        1,
        "vertex 4 is out of range",
    ),
    (
        lambda s: s.add_mesh(SQUARE, [[0, 1, 2], [0, -1, 3]]),
        "triangles",
        1,
        r"element \[1, 1\] is -1",
    ),
    (lambda s: s.add_mesh(SQUARE, [[0, 1, 2**32 + 2]]), "triangles", 0, "whole number"),
    (lambda s: s.add_mesh(SQUARE, [[0, 1, 2.5]]), "triangles", 0, "is 2.5"),
    (lambda s: s.add_mesh(SQUARE, HALVES, -1), "radius", None, "negative"),
    (lambda s: s.add_strands(SQUARE, [[0, 9]]), "segments", 0, "out of range"),
    (lambda s: s.add_boxes(SQUARE, [1, -1, 1]), "half_extents", 0, "negative"),
    (lambda s: s.add_boxes(SQUARE, [1, 1, 1], [0, 0, 0, 0]), "rotations", 0, "zero"),
    (lambda s: s.set_positions(0, SQUARE[:3]), "positions", None, "4 vertices, but 3"),
    (lambda s: s.set_positions(7, SQUARE), "body", None, "not in this scene"),
    (lambda s: s.set_positions(SQUARE, 0), "body", None, "must be an integer"),
    (lambda s: s.set_motion(0, SQUARE, spoilt(SQUARE, (1, 2), np.inf)), "end", 1, "z at the end"),
    (lambda s: s.set_pose(0, [0, np.nan, 0]), "position", 1, "finite"),
    (lambda s: s.set_pose(0, rotation=[0, 0, 0, 0]), "rotation", None, "zero"),
    (lambda s: s.set_modes(0, [SQUARE, spoilt(SQUARE, 3, np.nan)]), "modes", 1, "vertex 3"),
    (lambda s: s.set_enabled(0, [True, False, True, True], False), "indices", None, "booleans"),
    (lambda s: s.contacts(margin=-1), "margin", None, "-1"),
    (lambda s: s.contacts(crease_angle=9), "crease_angle", None, "9"),
    (lambda s: s.contacts(region=[[1, 1, 1], [0, 0, 0]]), "region", None, "must not fall"),
    (lambda s: s.sweep(resting_fraction=2), "resting_fraction", None, "2"),
    (lambda s: s.sweep(max_turn=0), "max_turn", None, "above 0"),
    (lambda s: s.crossings(margin=1), "margin", None, "no such option"),
    (lambda s: s.cast(SQUARE, SQUARE), "directions", 0, "zero"),
    (lambda s: s.cast(SQUARE, SQUARE[:2]), "directions", None, r"must be \(4, 3\) or \(3,\)"),
    (lambda s: s.cast(spoilt(SQUARE, 2, np.nan), [0, 0, 1]), "origins", 2, "NaN"),
    (lambda s: s.cast(SQUARE, [0, 0, 1], reach=[1, 1, 1, -1]), "reach", 3, "-1"),
    (lambda s: s.cast(SQUARE, [0, 0, 1], hits="last"), "hits", None, "'first'"),
    (lambda s: s.nearest_features(SQUARE, 0), "count", None, "128"),
    (lambda s: s.overlaps(SQUARE, half_extents=[1, 1, 1], radius=1), "radius", None, "a box"),
    (lambda s: PeriodicBox([[1, 0, 0], [2, 0, 0], [0, 0, 1]]), "vectors", None, "line or plane"),
    (lambda s: s.set_enabled(0, [1, 2], [False, False]), "enabled", None, "its shape"),
    (lambda s: s.add("cloth.ply"), "data", None, "must be a BodyData"),
    (lambda s: s.sample(100), "sampler", None, "must be a Sampler"),
    (lambda s: s.displacement_bounds(None), "contacts", None, "must be a Contacts"),
    (lambda s: s.write_picture("a.png", up=[0, 0, 0]), "up", 0, "direction"),
    (lambda s: Scene("cuda"), "backend", None, "'gpu'"),
]


@pytest.mark.parametrize(("call", "argument", "index", "message"), BAD)
def test_an_error_names_the_argument_and_the_element(call, argument, index, message):
    scene = Scene("cpu")
    scene.add_mesh(SQUARE, HALVES)
    before = pickle.dumps(scene)
    with pytest.raises(InputError, match=f"(?s)^{argument}: .*{message}") as raised:
        call(scene)
    sent = pickle.loads(pickle.dumps(raised.value))
    assert (type(sent), sent.argument, sent.index) == (raised.type, argument, index)
    assert pickle.dumps(scene) == before


def test_limits_and_unsupported_queries_have_their_own_types():
    scene = Scene("cpu")
    scene.add_particles(LATTICE, 0.5)
    with pytest.raises(tangency.LimitError, match="limit of 5"):
        scene.contacts(max_contacts=5)
    scene.set_periodic_box(PeriodicBox([9, 9, 9]))
    with pytest.raises(tangency.UnsupportedError, match="periodic"):
        scene.cast([0, 0, 0], [1, 0, 0])
