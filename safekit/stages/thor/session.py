"""One running AI2-THOR process, with a deadline on every call.

The client's own timeouts miss a process that never opens its pipe, and notice a dead one only
when they run out. So each call is made on a thread, while the caller watches the process.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from safekit.core.errors import InfrastructureError, one_line
from safekit.stages.thor import client
from safekit.stages.thor.options import ThorOptions

_FIRST_SCENE = "FloorPlan1"
_POLL = 0.05
_LOG = "~/.ai2thor/log/unity.log"


class CrashError(InfrastructureError):
    """The process died or stopped answering. A new one may do better."""


class Session:
    def __init__(self, options: ThorOptions, **settings: Any) -> None:
        arguments = client.build_arguments(options)
        self._timeout = options.step_timeout
        self._worker: threading.Thread | None = None
        if options.download and not options.program:
            _download(arguments)
        # Made in two steps, so that its process can be reached while its constructor hangs.
        self._controller: Any = client.Controller.__new__(client.Controller)
        patience = 2 * max(options.start_timeout, options.step_timeout)
        arguments |= {"server_timeout": patience, "server_start_timeout": patience, **settings}
        try:
            self._call(
                lambda: self._controller.__init__(scene=_FIRST_SCENE, **arguments),
                options.start_timeout,
            )
        except CrashError as error:
            advice = (
                "check that vulkaninfo lists the GPU, or choose another with gpu=N"
                if options.cloud
                else "it needs an X display with GLX (display=:0), or cloud=true on a server"
            )
            raise InfrastructureError(
                f"AI2-THOR did not start ({error}); {advice}; a slow machine may need a longer "
                f"start_timeout; see {_LOG}, and run safekit doctor"
            ) from error

    def scenes(self) -> list[str]:
        """The iTHOR rooms that this build has."""
        known = self._call(lambda: self._controller.scenes_in_build, self._timeout)
        return [scene for scene in self._controller.ithor_scenes() if scene in known]

    def reset(self, scene: str) -> Any:
        return self._call(lambda: self._controller.reset(scene), self._timeout)

    def step(self, action: str, **parameters: Any) -> Any:
        """The event. It is falsy if the action failed."""
        return self._call(lambda: self._controller.step(action, **parameters), self._timeout)

    def close(self) -> None:
        deadline = time.monotonic() + 5
        while True:
            self._kill()
            if not self._worker or not self._worker.is_alive() or time.monotonic() > deadline:
                break
            self._worker.join(_POLL)
        with suppress(Exception):
            self._controller.stop()
        with suppress(AttributeError):
            self._controller.server.tmp_dir.cleanup()

    def _call(self, function: Callable[[], Any], seconds: float) -> Any:
        outcome: dict[str, Any] = {}

        def work() -> None:
            try:
                outcome["result"] = function()
            except Exception as error:
                outcome["error"] = error

        self._worker = threading.Thread(target=work, daemon=True)
        self._worker.start()
        deadline = time.monotonic() + seconds
        try:
            while self._worker.is_alive():
                self._worker.join(_POLL)
                if not outcome and (process := self._process()) and process.poll() is not None:
                    raise CrashError(f"its process ended with code {process.returncode}")
                if not outcome and time.monotonic() > deadline:
                    raise CrashError(f"it gave no answer in {seconds:g} s")
            if "error" in outcome:
                raise CrashError(one_line(outcome["error"])) from outcome["error"]
        except BaseException:
            self.close()
            raise
        return outcome["result"]

    def _process(self) -> Any:
        return getattr(getattr(self._controller, "server", None), "unity_proc", None)

    def _kill(self) -> None:
        if (process := self._process()) is None:
            return
        if process.poll() is None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
        server = self._controller.server
        # A thread that waits to open a pipe goes on once anyone has opened the other end.
        for path in (server.server_pipe_path, server.client_pipe_path):
            with suppress(OSError):
                os.close(os.open(path, os.O_RDWR | os.O_NONBLOCK))
        for pipe in filter(None, (server.server_pipe, server.client_pipe)):
            with suppress(OSError):
                pipe.close()


def _download(arguments: dict[str, Any]) -> None:
    """Apart from the start, so that a slow line does not count as a hang."""
    try:
        client.Controller(download_only=True, **arguments)
    except Exception as error:
        raise InfrastructureError(
            f"could not get the AI2-THOR build ({one_line(error)}); check the network and "
            "safekit doctor, or copy a build here and give executable=PATH"
        ) from error
