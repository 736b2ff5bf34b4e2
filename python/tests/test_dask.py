import os
import signal

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, futures_of
from numpy.testing import assert_array_equal

import tangency
from tangency import ContactKind, PeriodicBox, Scene
from tangency.dask import map_frames, mesh_pairs, pairs


def single_run(centres, radii, margin=0.0, box=None):
    scene = Scene("cpu")
    scene.add_particles(centres, radii)
    scene.set_periodic_box(box)
    return scene.contacts(margin=margin, shifts=True)


@pytest.mark.parametrize("tiles", [1, 5, 32])
def test_mixed_radii_give_the_single_runs_pairs(tiles, backend):
    cloud = tangency.generate("clustered", 6000)
    radii = cloud.radii.copy() if cloud.radii is not None else np.full(6000, cloud.radius)
    radii[[17, 4000]], radii[::7] = np.ptp(cloud.positions) / 4, 0
    expected = single_run(cloud.positions, radii, 0.01).pairs
    found = pairs(
        da.from_array(cloud.positions, (2500, 2)),
        da.from_array(radii, 999),
        margin=0.01,
        tiles=tiles,
        backend=backend,
    )
    assert len(expected) > 6000
    assert_array_equal(found.compute(), expected, strict=True)


def test_a_lattice_whose_particles_lie_on_the_cuts():
    centres = np.argwhere(np.ones((9, 8, 3)))
    for box in None, PeriodicBox([9, 8, 3]):
        assert_array_equal(
            pairs(centres, 0.5, box=box, tiles=300).compute(),
            single_run(centres, 0.5, box=box).pairs,
        )


def test_random_cells_give_the_single_runs_pairs_and_shifts(random, rounds):
    for _ in rounds(12):
        vectors = np.diag(random.uniform(1, 12, 3)) + random.uniform(-0.3, 0.3, (3, 3))
        box = PeriodicBox(vectors, random.normal(0, 5, 3), random.random(3) < 0.7)
        centres, radii = random.uniform(-1, 2, (400, 3)) @ vectors, random.uniform(0, 0.9, 400) ** 3
        expected = single_run(centres, radii, 0.1, box)
        found = pairs(
            da.from_array(centres, (150, 3)),
            radii,
            margin=0.1,
            box=box,
            shifts=True,
            tiles=random.integers(1, 12),
        )
        assert_array_equal(found.compute(), np.hstack([expected.pairs, expected.shift]))


@pytest.mark.parametrize("tiles", [1, 13])
def test_a_mesh_has_the_single_runs_contacts(tiles, random):
    cloth = tangency.generate("fold", 4000)
    # With loose vertices, one huge triangle, and numbers that have nothing to do with places.
    points = np.vstack([cloth.positions, cloth.positions[::50]])
    faces = np.vstack([cloth.triangles, [[0, 1000, len(cloth.positions) - 1]]])
    order = random.permutation(len(points))
    points, faces = points[order], random.permutation(np.argsort(order)[faces])
    edge = np.linalg.norm(np.subtract(*cloth.positions[cloth.triangles[0, :2]]))
    scene = Scene("cpu")
    scene.add_mesh(points, faces, 0.1 * edge)
    expected = scene.contacts(margin=0.3 * edge)
    on_face = expected.kind == ContactKind.VERTEX_FACE
    arrays = da.from_array(points, (900, 3)), da.from_array(faces, (1500, 3))
    vertex_face, edge_edge = dask.compute(
        *mesh_pairs(*arrays, radius=0.1 * edge, margin=0.3 * edge, tiles=tiles)
    )
    assert min(len(vertex_face), len(edge_edge)) > 500
    assert_array_equal(vertex_face, expected.pairs[on_face])
    assert_array_equal(edge_edge, expected.vertices[~on_face, :, :2].reshape(-1, 4))


def test_empty_and_bad_input():
    assert pairs(np.empty((0, 3)), 1.0, tiles=3).compute().shape == (0, 2)
    centres = np.zeros((10, 3))
    centres[7, 1] = np.nan
    with pytest.raises(tangency.InputError, match="positions: row 7"):
        pairs(da.from_array(centres, (3, 3)), 1.0).compute()
    far = np.where(np.arange(10)[:, None] == 8, 1e6, np.arange(10)[:, None] / 10) * [1, 1, 1]
    with pytest.raises(tangency.InputError, match="positions: row 8: it lies more than"):
        pairs(far, 0.01, box=PeriodicBox(np.eye(3) + 0.1), tiles=4).compute()
    with pytest.raises(tangency.InputError, match="radii: there are 9 for 10"):
        pairs(centres, np.ones(9))
    with pytest.raises(tangency.InputError, match="triangles: row 1"):
        mesh_pairs(np.eye(3), [[0, 1, 2], [0, 1, 3]]).vertex_face.compute()


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def test_frames_are_mapped_in_order_from_arrays_and_from_files(client, tmp_path):
    frames = np.stack(
        [tangency.generate("uniform", 300, seed=seed).positions for seed in range(20)]
    )
    scene = Scene("cpu")
    body = scene.add_particles(frames[0], 0.6)
    paths = [tmp_path / f"{number}.npy" for number in range(20)]
    for path, frame in zip(paths, frames, strict=True):
        np.save(path, frame)
    expected = [len(single_run(frame, 0.6)) for frame in frames]
    for given, scheduler in (
        (frames, client),
        (paths, client),
        (da.from_array(frames, 3), "threads"),
    ):
        counts = map_frames(lambda scene: len(scene.contacts()), scene, body, given)
        assert counts.compute(scheduler=scheduler) == expected
    assert len(set(expected)) > 5
    assert_array_equal(scene.positions(body), frames[0])


def test_the_pairs_are_the_same_when_a_worker_is_killed_midway(client):
    cloud = tangency.generate("clustered", 200_000)
    radii = cloud.radius if cloud.radii is None else cloud.radii
    victim, process = next(iter(client.run(os.getpid).items()))
    found = client.persist(
        pairs(da.from_array(cloud.positions, (25_000, 3)), radii, tiles=24, backend="cpu")
    )

    def has_searched(dask_worker):
        return any(
            "_search" in str(key)
            for key in dask_worker.state.tasks
            if dask_worker.state.tasks[key].state in ("memory", "executing")
        )

    while not client.run(has_searched, workers=[victim])[victim]:
        assert not all(future.done() for future in futures_of(found))
    os.kill(process, signal.SIGKILL)
    assert not all(future.done() for future in futures_of(found))
    assert_array_equal(found.compute(scheduler=client), single_run(cloud.positions, radii).pairs)


def test_a_frame_with_no_radii_has_the_scenes_own(tmp_path):
    scene, paths = Scene("cpu"), [tmp_path / "with.npy", tmp_path / "without.npy"]
    body = scene.add_particles([[0, 0, 0]], 2)
    for path, row in zip(paths, ([0.0, 0, 0, 1], [0.0, 0, 0]), strict=True):
        np.save(path, [row])
    radii = map_frames(lambda scene: scene.radii(body)[0], scene, body, paths)
    assert radii.compute(scheduler="threads") == [1, 2]
