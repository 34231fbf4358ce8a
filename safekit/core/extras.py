"""Says how to install an optional dependency into the Python that is running."""

import platform
import sys

from safekit.core.assets import asset_dir
from safekit.core.version import __version__

_NEED_TORCH = ("accelerate", "torch", "torchvision")


def how_to_install(extra: str, missing: str | None) -> str:
    """`missing` is the module that could not be imported."""
    if missing in _NEED_TORCH and (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        return "PyTorch has no current build for Intel Macs, so use a model on a server"
    # Double quotes mean the same to sh and to cmd.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    pins = asset_dir("constraints.txt")
    if pins.is_file():
        return f'run: {python} -m pip install -c "{pins}" -e "{pins.parent}[{extra}]"'
    # The installed copy meets this, wherever it came from, so pip adds only the extra.
    return f'run: {python} -m pip install "safekit[{extra}]=={__version__}"'
