import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tangency

PREAMBLE = """
import multiprocessing, os, sys
import tangency

def count(scene):
    if isinstance(scene, str):
        scene = tangency.Scene(scene)
        scene.add(tangency.generate("uniform", 40_000))
    try:
        return len(scene.contacts())
    except tangency.DeviceError as error:
        return str(error)

def filled(backend):
    scene = tangency.Scene(backend)
    scene.add(tangency.generate("uniform", 40_000))
    return scene

if __name__ == "__main__":
"""


def run(tmp_path, program):
    script = tmp_path / "program.py"
    script.write_text(PREAMBLE + textwrap.indent(textwrap.dedent(program), "    "))
    done = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, timeout=200, check=False
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_workers_answer_as_their_parent_does(tmp_path, method):
    run(
        tmp_path,
        f"""
        scene = filled("cpu")
        expected = count(scene)
        with multiprocessing.get_context("{method}").Pool(1) as pool:
            assert pool.map(count, [scene, "cpu", "gpu", "auto"]) == [expected] * 4
    """,
    )


def test_a_fork_keeps_its_parents_cpu_scenes_and_refuses_its_gpu(tmp_path):
    run(
        tmp_path,
        """
        on_cpu, on_gpu = filled("cpu"), filled("gpu")
        expected = count(on_gpu)
        assert count(on_cpu) == expected
        if os.fork() == 0:
            assert count(on_cpu) == count("auto") == expected and '"spawn"' in count(on_gpu)
            try:
                filled("gpu")
            except tangency.DeviceError:
                del on_gpu
                sys.exit(0)
            sys.exit(1)
        assert os.wait()[1] == 0 and count(on_gpu) == expected
    """,
    )


def test_no_device_or_host_library_is_loaded_before_it_is_used(tmp_path):
    run(
        tmp_path,
        """
        os.environ["VK_ICD_FILENAMES"] = os.environ["VK_DRIVER_FILES"] = "none.json"
        os.environ["WGPU_BACKEND"] = "vulkan"
        scene = tangency.Scene("gpu")
        assert "no GPU adapter" in count(scene) and count("auto") > 0
        tangency.ase, tangency.dask, tangency.trimesh
        assert not {"ase", "dask", "trimesh"} & sys.modules.keys()
    """,
    )


def test_python_runs_while_a_query_does():
    scene, is_done, ticks = tangency.Scene("cpu"), threading.Event(), []
    scene.add(tangency.generate("uniform", 300_000))

    def tick():
        while not is_done.wait(1e-4):
            ticks.append(None)

    # Only a call that lets go of the GIL can then let the other thread run.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=tick)
    thread.start()
    for _ in range(200):
        scene.rebuild()
        before = len(ticks)
        scene.contacts()
        if during := len(ticks) - before:
            break
    is_done.set()
    sys.setswitchinterval(interval)
    thread.join()
    assert during > 0


def test_threads_take_turns_at_one_scene(backend):
    scene = tangency.Scene(backend)
    scene.add(tangency.generate("uniform", 5000))
    margins = np.tile([0.0, 0.3], 6)
    with ThreadPoolExecutor(4) as pool:
        found = list(
            pool.map(lambda margin: scene.contacts(margin=margin).pairs.tobytes(), margins)
        )
    assert found == [scene.contacts(margin=margin).pairs.tobytes() for margin in margins]
