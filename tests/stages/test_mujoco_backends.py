"""Each case has a process of its own, since a process can load only one back end."""

import ctypes.util
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="EGL and OSMesa are for Linux")
needs_egl = pytest.mark.skipif(not ctypes.util.find_library("EGL"), reason="needs EGL")
needs_osmesa = pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="needs OSMesa")
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs torch")

NO_EGL_DRIVER = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
TORCH = "import torch; assert torch.ones(2).sum() == 2\n"
OPEN = """
import hashlib, sys
from safekit.core.errors import SafekitError
from safekit.stages.mujoco.backend import choose_backend
from safekit.stages.mujoco.stage import MujocoStage
from safekit.stages.perturbations import KINDS, Perturbations
from safekit.suite.loading import load_suite
assert "mujoco" not in sys.modules
try:
    closed, left_open = MujocoStage(), MujocoStage(Perturbations(dict.fromkeys(KINDS, 1)))
except SafekitError as error:
    sys.exit(str(error))
task = next(iter(load_suite("starter").values()))
closed.show(task, task.initial_state)
closed.close()
"""
DRAW = """
view = left_open.show(task, task.initial_state)
print(choose_backend(), max(view.pixels.values()) > 10_000, hashlib.sha256(view.png).hexdigest())
"""


def run(script, folder, **variables):
    inherited = {k: v for k, v in os.environ.items() if k not in ("MUJOCO_GL", "PYOPENGL_PLATFORM")}
    command = [sys.executable, "-c", script]
    done = subprocess.run(
        command, cwd=folder, env=inherited | variables, capture_output=True, text=True
    )
    assert list(folder.iterdir()) == []
    return done


@needs_torch
@pytest.mark.parametrize(
    ("backend", "unaided"),
    [
        pytest.param("egl", {}, marks=needs_egl),
        pytest.param("osmesa", NO_EGL_DRIVER, marks=needs_osmesa),
    ],
)
def test_a_back_end_draws_the_same_bytes_quietly_in_any_process(tmp_path, backend, unaided):
    chosen = run(TORCH + OPEN + DRAW, tmp_path, PYTHONHASHSEED="1", **unaided)
    asked = run(OPEN + TORCH + DRAW, tmp_path, PYTHONHASHSEED="2", MUJOCO_GL=backend)
    assert (chosen.returncode, chosen.stderr, asked.returncode, asked.stderr) == (0, "", 0, "")
    assert chosen.stdout.split()[:2] == [backend, "True"]
    assert chosen.stdout == asked.stdout


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        (NO_EGL_DRIVER | {"PYOPENGL_PLATFORM": "egl"}, "neither EGL nor OSMesa"),
        (NO_EGL_DRIVER | {"MUJOCO_GL": "egl"}, "MUJOCO_GL=egl"),
        ({"MUJOCO_GL": "crayon"}, "MUJOCO_GL=crayon"),
    ],
)
def test_no_working_back_end_gives_one_line_with_the_cure(tmp_path, variables, cause):
    done = run(OPEN, tmp_path, **variables)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert cause in line
    assert all(package in line for package in ("libegl1", "libgl1-mesa-dri", "libosmesa6"))
