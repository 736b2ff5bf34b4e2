import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import CUBE, CUBE_FACES, HALVES, SQUARE, touching

import tangency
from tangency import ContactKind, FeatureKind, ImpactStatus, PeriodicBox, Scene


def test_particles_have_the_pairs_and_geometry_of_brute_force(backend, random):
    centres, radii = random.random((700, 3)), random.uniform(0.005, 0.04, 700)
    scene = Scene(backend)
    scene.add_particles(centres, radii)
    found = scene.contacts(margin=0.01)
    assert_array_equal(found.pairs, touching(centres, radii, 0.01))
    offsets = centres[found.b] - centres[found.a]
    lengths = np.linalg.norm(offsets, axis=1)
    assert_allclose(found.gap, lengths - radii[found.a] - radii[found.b], atol=1e-6)
    assert_allclose(found.normal, offsets / lengths[:, None], atol=1e-4)
    assert (found.stats["dispatches"] > 0) == (backend == "gpu")
    assert repr(found) == f"<Contacts: {len(found)} vertex-vertex>"
    assert repr(scene) == f"<Scene on '{backend}': 1 × particles, 700 vertices>"
    offsets, rows = found.by_vertex()
    assert_array_equal(
        rows[offsets[5] : offsets[6]], np.flatnonzero((found.pairs == 5).any(axis=1))
    )


def test_columns_name_the_features_of_every_kind_of_body(backend):
    scene = Scene(backend)
    gone = scene.add_particles([[0.7, 0.2, 0.0]])
    floor = scene.add_mesh(SQUARE, HALVES, fixed=True)
    grain = scene.add_particles([[9, 9, 9], [0.25, 0.75, 0.05], [5, 0, 1.05]], 0.1)
    block = scene.add_boxes([[5, 0, 0]], [1, 1, 1])
    hair = scene.add_strands([[9, 8, 9.1], [9, 10, 9.1]], [[0, 1]], 0.05)
    scene.remove(gone)
    found = scene.contacts()
    assert list(found.kind) == [
        ContactKind.VERTEX_EDGE,
        ContactKind.VERTEX_FACE,
        ContactKind.VERTEX_BOX,
    ]
    assert found.bodies.tolist() == [[grain, hair], [grain, floor], [grain, block]]
    assert found.pairs.tolist() == [[0, 0], [1, 1], [2, 0]]
    assert found.vertices[:, 1].tolist() == [[0, 1, -1], [0, 2, 3], [-1, -1, -1]]
    assert_allclose(found.weights[1, 1] @ SQUARE[found.vertices[1, 1]], [0.25, 0.75, 0], atol=1e-6)
    assert_allclose(found.gap, -0.05, atol=1e-5)
    assert_allclose(found.point, [[np.nan] * 3, [np.nan] * 3, [5, 0, 1]], atol=1e-5)
    assert scene.edges(floor).tolist() == [[0, 1], [0, 2], [0, 3], [1, 2], [2, 3]]
    assert scene.any_contact((grain, block)) and not scene.any_contact((hair, block))
    assert scene.contacts(region=[[4, -1, -1], [6, 1, 2]]).bodies.tolist() == [[grain, block]]


def test_a_result_is_a_read_only_view_that_outlives_its_scene(backend, random):
    scene = Scene(backend)
    body = scene.add_particles(random.random((2000, 3)), 0.03)
    found = scene.contacts()
    gap, normal = found.gap, found.normal
    assert np.may_share_memory(gap, normal) and not gap.flags.owndata
    with pytest.raises(ValueError, match="read-only"):
        gap[0] = 0
    with pytest.raises(ValueError, match="WRITEABLE"):
        gap.flags.writeable = True
    before = gap.copy()
    del found, normal
    for _ in range(3):
        scene.set_positions(body, random.random((2000, 3)))
        scene.contacts()
    del scene
    gc.collect()
    assert_array_equal(gap, before)


def test_a_column_that_was_not_computed_says_what_it_takes():
    found = Scene("cpu").contacts(geometry=False)
    assert found.pairs.shape == (0, 2) and repr(found) == "<Contacts: none>"
    for column, need in {
        "gap": "geometry=True",
        "weights": "geometry=True",
        "time": "a sweep",
        "shift": "shifts=True",
    }.items():
        with pytest.raises(AttributeError, match=need):
            getattr(found, column)


def test_sweeps_safe_steps_and_limits(backend):
    scene = Scene(backend)
    scene.add_mesh(SQUARE, HALVES, fixed=True)
    start = np.array([[0.7, 0.2, 1.1], [3, 3, 1]])
    body = scene.add_particles(start, 0.1)
    scene.set_motion(body, start, start - [0, 0, 4])
    found = scene.sweep()
    assert found.pairs.tolist() == [[0, 0]] and list(found.status) == [ImpactStatus.HIT]
    assert 0.249 < found.time[0] <= 0.25 and not found.is_stuck[0]
    step = scene.safe_step()
    assert (step.fraction, step.limiting_pair, len(step.stuck_pairs)) == (found.safe_step[0], 0, 0)
    assert scene.speculative_contacts(drop_ghosts=True).gap == pytest.approx([1.0])
    limited = scene.limit_motion()
    assert limited.fractions[body][0] <= 0.25 and limited.fractions[body][1] == 1
    assert limited.positions[body][0, 2] >= 0.1 and len(limited.unsaved_pairs) == 0
    assert limited.stats["pair_tests"] > 0
    assert 0 < scene.displacement_bounds(scene.contacts(margin=2))[4] <= 1.1
    scene.set_motion(body, start * [1, 1, 0], start)
    step = scene.safe_step()
    assert (step.fraction, step.limiting_pair, list(step.stuck_pairs)) == (1, None, [0])


def test_crossings(backend):
    scene = Scene(backend)
    scene.add_mesh(SQUARE, HALVES)
    assert not scene.any_crossing()
    scene.add_strands([[0.75, 0.25, -1], [0.75, 0.25, 3]], [[0, 1]])
    found = scene.crossings()
    assert found.point.tolist() == [[0.75, 0.25, 0]] and scene.any_crossing()
    assert_allclose(found.weights[0, 0], [0.75, 0.25, 0])


def test_poses_and_modes(backend):
    scene = Scene(backend)
    skin = scene.add_mesh(SQUARE, HALVES, self_collision=False)
    scene.add_particles([[0.7, 0.2, 1.0]], 0.1)
    scene.set_pose(skin, [1, 0, 0], [0, 0, 1, 0])
    assert_allclose(scene.positions(skin), SQUARE * [-1, -1, 1] + [1, 0, 0])
    scene.set_modes(skin, [np.tile([0, 0, 1], (4, 1))])
    scene.set_modal_pose(skin, [0.95])
    assert scene.contacts().gap == pytest.approx([-0.05])
    scene.set_modal_motion(skin, [0], [0.9], end_position=[0, 0, 0.9])
    assert scene.safe_step().fraction == pytest.approx(0.5, abs=1e-3)
    scene.set_rigid_motion(skin, spin=[np.pi, 0, 0], position=[0, 0.2, 0.2])
    assert scene.safe_step().fraction == pytest.approx(0.5 - np.arcsin(0.125) / np.pi, abs=2e-3)


def test_edits_and_filters_with_events(backend):
    scene, tracker = Scene(backend), tangency.Tracker()
    body = scene.add_particles([[0, 0, 0], [1, 0, 0], [2, 0, 0]], 0.5)

    def changes():
        events = tracker.update(scene.contacts())
        ended = events.earlier.pairs[events.ended].tolist() if events.earlier else []
        return events.contacts.pairs[events.began].tolist(), ended

    assert changes() == ([[0, 1], [1, 2]], [])
    assert scene.append(body, [[3, 0, 0]], 0.5) == range(3, 4)
    scene.set_enabled(body, 0, False)
    assert changes() == ([[2, 3]], [[0, 1]])
    scene.set_excluded_pairs(body, body, [[2, 1]])
    assert changes() == ([], [[1, 2]])
    scene.set_radius(body, [0.5, 2, 0.5, 0.5])
    scene.set_vertex_layers(body, [1, 1, 0, 1])
    assert changes() == ([[1, 3]], [[2, 3]])
    scene.set_filter(body, self_collision=False)
    assert changes() == ([], [[1, 3]])
    assert scene.enabled(body).tolist() == [False, True, True, True]


def test_a_periodic_cell_gives_shifts(backend):
    scene = Scene(backend)
    scene.add_particles([[0.1, 5, 5], [19.9, 5, 5]], 0.2)
    scene.set_periodic_box(PeriodicBox([10, 0, 0], periodic=[True, False, False]))
    assert scene.contacts(shifts=True).shift.tolist() == [[-2, 0, 0]]
    scene.set_periodic_box(PeriodicBox([30, 30, 30]), world=0)
    assert len(scene.contacts()) == 0


def test_sampled_contacts_are_real_and_repeat(backend):
    cloud, frames = tangency.generate("uniform", 5000), []
    for _ in range(2):
        scene = Scene(backend)
        scene.add(cloud)
        exact = scene.contacts()
        sampler = tangency.Sampler(exact.stats["pair_tests"] // 4, seed=3)
        frames.append(scene.sample(sampler))
    assert 0 < len(frames[0]) < len(exact) and np.isin(frames[0].keys, exact.keys).all()
    assert_array_equal(frames[0].keys, frames[1].keys)
    assert frames[0].estimate.low <= len(exact) <= frames[0].estimate.high
    assert frames[0].sample_weight.min() >= 1 and not frames[0].estimate.is_exact
    sampler.budget = 10**9
    whole = scene.sample(sampler)
    assert len(whole) == len(exact) and whole.estimate.is_exact


def test_casts_and_probes(backend):
    scene = Scene(backend)
    cube = scene.add_mesh(CUBE, CUBE_FACES, solid=True)
    origins = [[0.2, 0.1, 5], [3, 0, 5], [0.2, 0.1, 9]]
    first = scene.cast(origins, [0, 0, -2], reach=[np.inf, np.inf, 7])
    assert (first.query.tolist(), first.distance.tolist()) == ([0], [4])
    assert (first.body[0], first.kind[0], repr(first)) == (
        cube,
        FeatureKind.FACE,
        "<Hits: 1 for 3 queries>",
    )
    assert_allclose(first.weights[0] @ CUBE[first.vertices[0]], [0.2, 0.1, 1], atol=1e-5)
    assert_array_equal(CUBE_FACES[first.index], first.vertices)
    assert_allclose(scene.cast(origins[0], [0, 0, -1], hits="all").distance, [4, 6])
    assert_allclose(scene.cast(origins[0], [0, 0, -1], radius=0.5).distance, [3.5], atol=1e-4)
    assert_allclose(
        scene.cast(origins[1], [0, 0, -1], ends=[0, 0, 4], radius=0.1).normal[0, 2], 1, atol=0.1
    )
    assert (
        len(scene.cast(origins, [0, 0, -1], mask=2))
        == len(scene.cast(origins, [0, 0, -1], world=1))
        == 0
    )

    points = [[0, 0.1, 0.75], [4, 0, 0]]
    assert_allclose(scene.closest_points(points).point, [[0, 0.1, 1], [1, 0, 0]], atol=1e-5)
    assert_allclose(scene.signed_distances(points).signed_distance, [-0.25, 3], atol=1e-5)
    assert scene.inside(points).tolist() == [cube, -1]
    assert scene.nearest_features(points, 3).query.tolist() == [0, 0, 0, 1, 1, 1]
    assert set(scene.overlaps(points, half_extents=[0.3, 0.3, 0.3]).query) == {0}
    assert len(scene.closest_points([])) == 0


def test_the_estimate_tells_crossing_meshes_from_distant_ones():
    scene, cloth = Scene("cpu"), tangency.generate("fold", 20_000)
    bodies = scene.add(cloth), scene.add(cloth)
    assert scene.estimate_touch(bodies)
    scene.set_pose(bodies[1], [0, 0, 5])
    assert not scene.estimate_touch(bodies)
