"""Finds an OpenGL back end that works without a display."""

import importlib
import os
import subprocess
import sys
import tempfile
from functools import cache
from typing import Any

from safekit.core.errors import SafekitError, one_line

_HEADLESS = ("egl", "osmesa")
_CURE = "on Debian or Ubuntu, install libegl1 and libgl1-mesa-dri, or libosmesa6"
_PROBE_SECONDS = 120
_PROBE = """
import mujoco
context = mujoco.GLContext(16, 16)
context.make_current()
mujoco.MjrContext(mujoco.MjModel.from_xml_string("<mujoco/>"), 50).free()
context.free()
"""

KNOWN_TO_WORK: set[str] = set()
"""A worker is told of the one that its owner has tried."""


@cache
def choose_backend() -> str | None:
    """The name that `MUJOCO_GL` would give it, or None for MuJoCo's own choice."""
    asked = os.environ.get("MUJOCO_GL", "").strip().lower()
    if asked:
        if asked not in KNOWN_TO_WORK and not _works(asked):
            raise SafekitError(f"MuJoCo cannot draw with MUJOCO_GL={asked}; unset it or, {_CURE}")
        return asked
    if sys.platform != "linux":
        return None
    # PyOpenGL serves one platform in a process, so an earlier choice is binding.
    bound = os.environ.get("PYOPENGL_PLATFORM", "").lower()
    for name in [bound] if bound in _HEADLESS else _HEADLESS:
        if _works(name):
            return name
    raise SafekitError(f"MuJoCo can draw with neither EGL nor OSMesa; {_CURE}")


def _works(name: str) -> bool:
    # A failed attempt leaves PyOpenGL bound to the wrong library, or crashes outright.
    try:
        # MuJoCo logs a failure into the working folder.
        with tempfile.TemporaryDirectory() as scratch:
            probe = subprocess.run(
                [sys.executable, "-c", _PROBE],
                cwd=scratch,
                env=os.environ | {"MUJOCO_GL": name},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PROBE_SECONDS,
                check=False,
            )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return probe.returncode == 0


def open_context(size: int) -> Any:
    """A new OpenGL context, made current."""
    name = choose_backend()
    try:
        module = importlib.import_module(f"mujoco.{name}" if name in _HEADLESS else "mujoco")
        context = module.GLContext(size, size)
        context.make_current()
    except Exception as error:
        raise SafekitError(
            f"MuJoCo cannot open an OpenGL context ({one_line(error, 150)}); set MUJOCO_GL to "
            "egl or osmesa before anything else loads OpenGL"
        ) from error
    return context
