import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import HALVES, SQUARE

import tangency


def command(*arguments):
    program = Path(sys.executable).with_name("tangency")
    return subprocess.run(
        [program, *arguments], capture_output=True, text=True, timeout=200, check=False
    )


def test_bodies_read_back_as_they_were_written(tmp_path):
    tangency.write(tmp_path / "sheet.ply", SQUARE, HALVES)
    sheet = tangency.read(str(tmp_path / "sheet.ply"), origin=[1, 0, 0])
    assert_array_equal(sheet.positions, SQUARE - [1, 0, 0])
    assert_array_equal(sheet.triangles, HALVES)
    assert repr(sheet) == "<BodyData: 4 vertices, 2 triangles>"
    tangency.write(tmp_path / "grains.csv", SQUARE, radii=[1, 2, 3, 4])
    tangency.write(tmp_path / "grains.npy", tangency.read(tmp_path / "grains.csv"))
    grains = tangency.read(
        (tmp_path / "grains.npy").rename(tmp_path / "grains"), input_format="npy"
    )
    assert grains.radii.tolist() == [1, 2, 3, 4] and grains.triangles is None


def test_welding_joins_a_seam_and_says_where_vertices_came_from(tmp_path):
    tangency.write(tmp_path / "seam.ply", SQUARE[np.ravel(HALVES)], [[0, 1, 2], [3, 4, 5]])
    assert tangency.read(tmp_path / "seam.ply").source_indices is None
    sheet = tangency.read(tmp_path / "seam.ply", weld=0)
    assert_array_equal(sheet.triangles, HALVES)
    assert sheet.source_indices.tolist() == [0, 1, 2, 5]
    with pytest.raises(tangency.InputError, match="weld: "):
        tangency.read(tmp_path / "seam.ply", weld=-1)


def test_frames_come_with_their_cells(tmp_path):
    frame = '2\nLattice="10 0 0 0 10 0 0 0 10" pbc="T T F"\nAr 0.1 0 0\nAr {} 0 0\n'
    (tmp_path / "run.xyz").write_text(frame.format(5) + frame.format(9.9))
    counts = []
    for data in tangency.read_frames(tmp_path / "run.xyz"):
        scene = tangency.Scene("cpu")
        scene.add(data, 0.2)
        scene.set_periodic_box(data.periodic_box)
        counts.append(len(scene.contacts()))
    assert counts == [0, 1] and data.periodic_box.periodic.tolist() == [True, True, False]
    with pytest.raises(tangency.FileError, match="several frames"):
        tangency.read(tmp_path / "run.xyz")


def test_a_bad_file_names_its_line(tmp_path):
    (tmp_path / "bad.csv").write_text("x,y,z\n0,0,0\n1,one,1\n")
    with pytest.raises(OSError, match="line 3") as raised:
        tangency.read(tmp_path / "bad.csv")
    sent = pickle.loads(pickle.dumps(raised.value))
    assert (Path(sent.path).name, sent.line) == ("bad.csv", 3)


def test_the_command_and_the_library_write_the_same(tmp_path, root, backend):
    sample, ours, theirs = root / "examples/sample.csv", tmp_path / "a.csv", tmp_path / "b.csv"
    done = command("detect", sample, "--backend", backend, "--json", "--out", theirs)
    scene = tangency.Scene(backend)
    scene.add(tangency.read(sample))
    found = scene.contacts()
    scene.write_contacts(ours, found)
    assert json.loads(done.stdout)["contacts"] == len(found) > 0
    assert ours.read_text() == theirs.read_text()

    scene.write_picture(tmp_path / "scene.png", found, size=(64, 48))
    assert np.frombuffer((tmp_path / "scene.png").read_bytes()[16:24], ">u4").tolist() == [64, 48]
    scene.closest_points([[9, 9, 9]]).write(ours)
    assert ours.read_text().startswith("point,body,index,distance")


def test_the_command_has_its_name_and_exit_statuses(root):
    assert command("--version").stdout == f"tangency {tangency.__version__}\n"
    assert command("detect", "missing.csv").returncode == command("frobnicate").returncode == 2
    assert command("detect", root / "examples/sample.csv", "--fail-on-contact").returncode == 1


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/dask.md"])
def test_the_manuals_examples_run(page, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
