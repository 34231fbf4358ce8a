"""Starts the stand-ins, and keeps the real client away from the network and the user's files."""

import json
import shlex
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest
from stages.thor.authored import write_rooms
from support import skip_unless_ci


class StandIn:
    """An executable for the client. standin/strict.py lists the faults that can be asked for."""

    def __init__(self, folder, full=False, **settings):
        # The space checks that the path is quoted.
        self._folder = folder / "stand in"
        self._folder.mkdir(parents=True)
        settings = {"rooms": write_rooms(self._folder, full), **settings}
        file = self._folder / "settings.json"
        file.write_text(json.dumps(settings, default=str))
        self.path = self._folder / "not-unity"
        tests = shlex.quote(str(Path(__file__).parents[2]))
        command = shlex.join([sys.executable, "-m", "stages.thor.standin", str(file)])
        exports = f"export OPENBLAS_NUM_THREADS=1 PYTHONPATH={tests}"
        self.path.write_text(f'#!/bin/sh\n{exports}\nexec {command} "$@"\n')
        self.path.chmod(0o755)
        self.options = {"executable": str(self.path)}

    @property
    def starts(self):
        return self._records("starts.jsonl")

    def requests(self, *actions):
        return [each for each in self._records("actions.jsonl") if each["action"] in actions]

    def survivors(self, patience=3.0):
        started = [process for start in self.starts for process in start["processes"]]
        deadline = time.monotonic() + patience
        while (alive := list(filter(_is_running, started))) and time.monotonic() < deadline:
            time.sleep(0.05)
        return alive

    def _records(self, name):
        path = self._folder / name
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


@contextmanager
def isolated(home):
    """The client prunes ~/.ai2thor at every start, and may look for a build or an X server."""
    if find_spec("ai2thor") is None:
        skip_unless_ci("needs the extra thor")
    reached = []

    def refuse(*arguments, **_):
        reached.append(arguments)
        raise OSError("tests reach nothing")

    home.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        for name in ("DISPLAY", "CUDA_VISIBLE_DEVICES"):
            patch.delenv(name, raising=False)
        patch.setattr(socket.socket, "connect", refuse)
        patch.setattr(socket, "getaddrinfo", refuse)
        yield home
    assert reached == []


def _is_running(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True).stdout
    return bool(state.strip()) and not state.strip().startswith(b"Z")
