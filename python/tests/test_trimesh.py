import pickle

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from shapes import sorted_rows
from trimesh.ray import ray_triangle

import tangency
from tangency.trimesh import RayMeshIntersector


@pytest.fixture(params=[(1.0, 0.0), (30.0, 1e7)], ids=["near", "far from the origin"])
def mesh(request, random):
    mesh, (scale, offset) = trimesh.creation.torus(1.0, 0.4, 24, 12), request.param
    mesh.vertices = (mesh.vertices + random.normal(0, 0.01, mesh.vertices.shape)) * scale + offset
    return mesh


def test_rays_and_points_have_trimeshs_answers(mesh, backend, random, rounds):
    ours, theirs = RayMeshIntersector(mesh, backend=backend), ray_triangle.RayMeshIntersector(mesh)
    for _ in rounds(1):
        targets, directions = random.uniform(*mesh.bounds, (500, 3)), random.normal(0, 1, (500, 3))
        rays = targets - directions * mesh.scale * random.choice([0, 1, 1e4], (500, 1)), directions
        for multiple_hits in True, False:
            found = [
                own.intersects_location(*rays, multiple_hits=multiple_hits)
                for own in (ours, theirs)
            ]
            rows = [sorted_rows(ray, face, location) for location, ray, face in found]
            assert len(rows[0]) > 200
            assert_array_equal(rows[0][:, :2], rows[1][:, :2])
            assert_allclose(rows[0][:, 2:], rows[1][:, 2:], rtol=0, atol=1e-8 * mesh.scale)
        assert_array_equal(ours.intersects_first(*rays), theirs.intersects_first(*rays))
        assert_array_equal(ours.intersects_any(*rays), theirs.intersects_any(*rays))
        assert_array_equal(
            ours.intersects_id(*rays, max_hits=1), ours.intersects_id(*rays, multiple_hits=False)
        )
        assert_array_equal(ours.contains_points(targets), theirs.contains_points(targets))


def test_a_ray_through_an_edge_or_a_vertex_has_one_location():
    box = trimesh.creation.box([2, 2, 2])
    rays = [[0, 0, 5], [-3, -3, -3], [0.5, 0.5, 0]], [[0, 0, -1], [1, 1, 1], [0, 0, 1]]
    found = [
        own(box).intersects_location(*rays)
        for own in (RayMeshIntersector, ray_triangle.RayMeshIntersector)
    ]
    assert_allclose(*(sorted_rows(ray, location.round(9)) for location, ray, _ in found))


def test_a_ray_beside_an_edge_has_the_triangle_that_float64_gives(random):
    sphere = trimesh.creation.icosphere(2)
    ends = sphere.vertices[sphere.edges_unique]
    targets = ends.mean(axis=1) + random.normal(0, 1e-8, (len(ends), 3))
    rays = 3 * targets + [0.1, 0.2, 0.3], -2 * targets - [0.1, 0.2, 0.3]
    ours, theirs = RayMeshIntersector(sphere), ray_triangle.RayMeshIntersector(sphere)
    assert_array_equal(ours.intersects_first(*rays), theirs.intersects_first(*rays))


def test_it_serves_as_a_meshs_own_and_follows_its_changes():
    box = trimesh.creation.box([2, 2, 2])
    box.ray = RayMeshIntersector(box)
    points = [[0.5, 0, 0], [5, 0, 0]]
    assert box.contains(points).tolist() == [True, False]
    box.apply_translation([5, 0, 0])
    assert pickle.loads(pickle.dumps(box)).contains(points).tolist() == [False, True]
    assert_allclose(trimesh.proximity.signed_distance(box, points), [-3.5, 1])


def test_nothing_to_hit_and_bad_rays():
    empty = RayMeshIntersector(trimesh.Trimesh())
    assert empty.intersects_location([[0, 0, 0]], [[1, 0, 0]])[0].shape == (0, 3)
    assert empty.intersects_first([], []).shape == empty.contains_points([]).shape == (0,)
    with pytest.raises(tangency.InputError, match=r"ray_directions: element \[1, 0\]"):
        empty.intersects_any(np.zeros((2, 3)), [[1, 0, 0], [np.nan, 0, 0]])


def test_a_ray_does_not_hit_the_face_that_it_has_just_left(random):
    box, origins = trimesh.creation.box([1000, 1000, 1000]), random.uniform(-400, 400, (60, 3))
    origins[:, 2], directions = (
        np.repeat([500 + 1e-5, -500 + 1e-5, 500], 20),
        random.normal(0, 0.1, (60, 3)),
    )
    directions[:, 2], directions[-1] = 1, 0
    ours, theirs = RayMeshIntersector(box), ray_triangle.RayMeshIntersector(box)
    rays = origins[:-1], directions[:-1]
    assert_array_equal(
        ours.intersects_first(origins, directions), [*theirs.intersects_first(*rays), -1]
    )
    assert_array_equal(*(sorted_rows(*own.intersects_id(*rays)) for own in (ours, theirs)))
