"""The `ai2thor` package, and which build it is to run. The only module that imports it."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

from safekit.core.errors import SafekitError, needs_extra
from safekit.stages.thor import launcher
from safekit.stages.thor.options import ThorOptions

with needs_extra("thor", "AI2-THOR scenes"):
    import ai2thor
    from ai2thor import build, controller, platform


class Controller(controller.Controller):  # type: ignore[misc]
    """The real one, but its program is started through our launcher."""

    def __init__(self, cloud: bool, **arguments: Any) -> None:
        self._cloud = cloud
        super().__init__(**arguments)

    def unity_command(self, width: int, height: int, headless: bool) -> list[str]:
        if not self._cloud:
            # CUDA_VISIBLE_DEVICES, set for the model, would make it ask for Vulkan's tools.
            self.gpu_device = None
        command = super().unity_command(width, height, headless)
        return [sys.executable, "-I", "-S", launcher.__file__, str(os.getpid()), *command]


def build_arguments(options: ThorOptions) -> dict[str, Any]:
    """Refuses rather than let the client go to the network unasked."""
    if sys.platform == "win32":
        raise SafekitError("AI2-THOR has no Windows build; use Linux, macOS or the stage 'mujoco'")
    arguments = {"cloud": options.cloud, "gpu_device": options.gpu, "x_display": options.display}
    if options.program:
        # With no display named, the client would try every X socket, even for CloudRendering.
        display = options.display or os.environ.get("DISPLAY") or ":0"
        path = shlex.quote(str(options.program))
        return arguments | {"local_executable_path": path, "x_display": display}
    if not options.download and not is_installed(options):
        raise SafekitError(
            f"there is no AI2-THOR build in {_release(options).parent}; add the stage option "
            "download=true to fetch one (and cloud=true if there is no display), or executable=PATH"
        )
    return arguments | {"platform": _platform(options)}


def is_installed(options: ThorOptions) -> bool:
    return (_release(options) / "metadata.json").is_file()


def identity(options: ThorOptions) -> dict[str, str]:
    program = f"local {options.program.name}" if options.program else _release(options).name
    return {"ai2thor": str(ai2thor.__version__), "thor build": program}


def _platform(options: ThorOptions) -> Any:
    if options.cloud:
        return platform.CloudRendering
    return platform.OSXIntel64 if sys.platform == "darwin" else platform.Linux64


def _release(options: ThorOptions) -> Path:
    name: str = build.build_name(_platform(options).name(), build.COMMIT_ID, False)
    return Path.home() / ".ai2thor" / "releases" / name
