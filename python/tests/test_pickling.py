import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import CUBE, CUBE_FACES, HALVES, SQUARE

import tangency
from tangency import PeriodicBox, Scene


def busy_scene(backend="cpu"):
    """It has all that a pickle must hold. tests/data/scene-v1.pickle is this, so do not change it."""
    scene, places = Scene(backend), np.linspace([0.1, 0.2, 0.05], [0.9, 0.8, 0.1], 9)
    gone = scene.add_particles(places, 1.0)
    grains = scene.add_particles(places[:8], np.linspace(0.05, 0.12, 8))
    scene.set_motion(grains, places[:8], places[:8] - [0, 0, 0.5])
    scene.set_vertex_layers(grains, [1, 1, 1, 4, 1, 1, 1, 1])
    scene.append(grains, places[8:], 0.1)
    scene.set_enabled(grains, [6], False)
    sheet = scene.add_mesh(SQUARE, HALVES[:1], segments=[[1, 3]], mask=1, rings=1)
    scene.set_triangles(sheet, HALVES)
    scene.set_radius(sheet, 0.01)
    scene.set_modes(sheet, [SQUARE[:, ::-1], SQUARE])
    scene.set_modal_motion(sheet, [0.05, 0.1], [0, 0], [0, 0, -0.01])
    scene.set_rigid_motion(sheet, [0, 0, 0.01], [0, 0, 0.1, 1], spin=[0.3, 0, 0])
    hair = scene.add_strands(SQUARE, [[0, 2]], 0.02, detection="speculative")
    scene.set_pose(hair, [0, 0, 0.15])
    scene.set_modes(hair, [SQUARE])
    boxes = scene.add_boxes([[0, 0, 0], [0.5, 0.5, 0]], [0.2, 0.1, 0.1], [1, 2, 3, 4], 0.01)
    scene.set_enabled(boxes, [0], False)
    scene.set_pose(boxes, [0, 0, 0.2])
    scene.add_mesh(CUBE * 0.1 + 0.2, CUBE_FACES, solid=True, fixed=True)
    scene.set_excluded_pairs(sheet, grains, [[0, 1]])
    scene.set_excluded_pairs(gone, grains, [[0, 0]])
    scene.remove(gone)
    scene.remove(scene.add_particles([]))
    scene.set_update_policy("refit")
    scene.set_skin(0.01)
    return scene


def assert_alike(scene, other):
    assert scene.bodies == other.bodies
    for query in Scene.contacts, Scene.sweep:
        ours, theirs = query(scene, margin=0.02), query(other, margin=0.02)
        assert len(ours) > 20
        for column in "keys", "bodies", "gap":
            assert_array_equal(getattr(ours, column), getattr(theirs, column))
    for own in scene, other:
        own.set_pose(2, [0, 0, 1])
        own.set_modal_pose(3, [0.5])
        assert own.add_particles([[0, 0, 0]]) == 7
    for body in scene.bodies:
        assert_array_equal(scene.positions(body), other.positions(body))


@pytest.mark.parametrize(
    "clone", [lambda own: pickle.loads(pickle.dumps(own)), copy.copy, copy.deepcopy]
)
def test_a_copy_answers_as_the_original_and_is_independent(backend, clone):
    scene = busy_scene(backend)
    assert_alike(clone(clone(scene)), scene)


def test_a_pickle_of_version_1_opens(root):
    assert_alike(
        pickle.loads((root / "python/tests/data/scene-v1.pickle").read_bytes()), busy_scene()
    )


def test_cells_are_kept_and_the_callers_arrays_are_not():
    scene, start, end = (
        Scene("cpu"),
        np.float32([[0.5, 0, 0], [8, 0, 0]]),
        np.float32([[0.5, 0, 0], [11, 0, 0]]),
    )
    scene.set_motion(scene.add_particles(start, 0.25, world=3), start, end)
    scene.set_periodic_box(PeriodicBox([50, 50, 50]))
    scene.set_periodic_box(pickle.loads(pickle.dumps(PeriodicBox([10, 10, 10]))), world=3)
    end[:] = start[:] = 0
    assert pickle.loads(pickle.dumps(scene)).sweep().time == pytest.approx([2 / 3], abs=1e-3)


def test_a_later_format_is_refused():
    with pytest.raises(tangency.UnsupportedError, match="format 2"):
        Scene("cpu").__setstate__({"version": 2})


def test_results_say_that_they_do_not_pickle():
    with pytest.raises(TypeError, match="take the columns"):
        pickle.dumps(Scene("cpu").contacts())


def test_an_appended_vertex_has_the_same_layers_in_a_copy():
    scene = Scene("cpu")
    body = scene.add_particles([[0, 0, 0]], 1)
    scene.set_vertex_layers(body, [1], [1])
    scene.append(body, [[0.5, 0, 0]], 1)
    for own in copy.copy(scene), scene:
        own.set_filter(body, layer=2)
        assert len(own.contacts()) == 1
