"""`safekit doctor`. An examination yields each thing that this machine lacks, with its cure."""

import ctypes.util
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import EntryPoint
from importlib.util import find_spec
from pathlib import Path

from safekit.core.errors import SafekitError, one_line
from safekit.core.extras import how_to_install

Examination = Callable[[], Iterator[str]]

# By extra, the modules that it installs.
EXTRAS = {
    "hf": ("torch", "llguidance", "transformers"),
    "vision": ("torchvision",),
    "thor": ("ai2thor",),
    "lab": ("ipykernel", "jupyterlab", "kaleido", "nbconvert", "papermill", "plotly"),
    "dask": ("distributed",),
    "bddl": ("bddl",),
    "inspect": ("inspect_ai",),
}
_KEYS = {"openai": "OPENAI_API_KEY", "gemini": "GEMINI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_CHROMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def doctor() -> None:
    """Say what each stage, back end and extra lacks on this machine. Contacts nothing."""
    for name, examine in examinations().items():
        lacks = list(examine())
        print(f"{name:19} {'lacks' if lacks else 'ok'}", flush=True)
        for lack in lacks:
            print(f"    {lack}")
    print("No server was contacted, no key was tried, and AI2-THOR was not started.")


def examinations() -> dict[str, Examination]:
    from safekit.stages.registry import added_stages

    return {
        "stage mujoco": _mujoco,
        "stage thor": partial(_thor, cloud=False),
        "stage thor, cloud": partial(_thor, cloud=True),
        "stage none": _nothing,
        **{f"stage {name}": partial(_importable, each) for name, each in added_stages().items()},
        "model hf:": partial(_extra, "hf"),
        **{f"model {name}:": partial(_key, variable) for name, variable in _KEYS.items()},
        "model vllm:": _nothing,
        "model scripted:": _nothing,
        **{
            f"extra {name}": partial(_extra, name)
            for name in ("vision", "lab", "dask", "bddl", "inspect")
        },
        "extra figures": _figures,
    }


def _nothing() -> Iterator[str]:
    yield from ()


def _extra(name: str) -> Iterator[str]:
    if missing := [module for module in EXTRAS[name] if find_spec(module) is None]:
        yield f"{', '.join(missing)}: {how_to_install(name, missing[0])}"


def _key(variable: str) -> Iterator[str]:
    if not os.environ.get(variable, "").strip():
        yield f"a key: set {variable}"


def _importable(entry: EntryPoint) -> Iterator[str]:
    try:
        entry.load()
    except Exception as error:
        yield f"a working {entry.value}: {one_line(error)}"


def _mujoco() -> Iterator[str]:
    from safekit.stages.registry import open_stage

    try:
        open_stage("mujoco").close()
    except (SafekitError, ImportError) as error:
        yield one_line(error)


def _thor(cloud: bool) -> Iterator[str]:
    if sys.platform == "win32" or (cloud and sys.platform != "linux"):
        yield "a build for this operating system: use Linux"
        return
    yield from _thor_build(cloud)
    if cloud:
        if ctypes.util.find_library("vulkan") is None:
            yield "libvulkan: install libvulkan1"
        if shutil.which("vulkaninfo") is None:
            yield "vulkaninfo, to choose a GPU: install vulkan-tools"
        if shutil.which("nvidia-smi") is None:
            yield "nvidia-smi: install the NVIDIA driver"
    elif sys.platform == "linux" and not os.environ.get("DISPLAY"):
        yield "an X display: set DISPLAY, or use --stage-option cloud=true"


def _thor_build(cloud: bool) -> Iterator[str]:
    if missing := list(_extra("thor")):
        yield from missing
        return
    from safekit.stages.thor.options import ThorOptions

    try:
        from safekit.stages.thor.client import is_installed
    except (SafekitError, ImportError) as error:
        yield f"a working ai2thor: {one_line(error)}"
        return
    if not is_installed(ThorOptions(cloud=cloud)):
        yield "a Unity build: use --stage-option download=true, or executable=PATH"


def _figures() -> Iterator[str]:
    yield from _extra("lab")
    if not _has_chrome():
        yield "Chrome, to export figures: install chromium, or run plotly_get_chrome"


def _has_chrome() -> bool:
    if chosen := os.environ.get("BROWSER_PATH"):
        return Path(chosen).is_file()
    if any(map(shutil.which, _CHROMES)):
        return True
    try:
        # Kaleido's own search also knows the copy that it downloads, and where macOS keeps one.
        from choreographer.browsers.chromium import Chromium

        return Chromium.find_browser(skip_local=False) is not None
    except (ImportError, AttributeError):
        return False
