"""A process that draws frames: the handle that its owner holds, and the program that it runs.

It is a plain subprocess, since `multiprocessing` would import the user's script again, and cannot
start from a Dask worker. It ends when its input does, so it cannot outlive an owner that is killed.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from safekit.core.protocols import View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.stages.mujoco import backend
from safekit.stages.mujoco.stage import MujocoStage
from safekit.stages.perturbations import Perturbations

Options = tuple[Perturbations, bool, Mapping[str, Any] | None]
"""The arguments of a `MujocoStage`."""

# There is a process for each core, so threads within one would only get in each other's way.
_ONE_THREAD = dict.fromkeys(("LP_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class Worker:
    """Whatever goes wrong in the process, it ends, and the call that waits for it raises."""

    def __init__(self) -> None:
        name = backend.choose_backend()
        path = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
        chosen = {"MUJOCO_GL": name} if name else {}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | _ONE_THREAD | chosen | {"PYTHONPATH": path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Ctrl-C is for the owner, who ends the workers in turn.
            start_new_session=True,
        )

    def open(self, options: Options) -> dict[str, str]:
        """Waits until it can draw, and gives its stage's identity."""
        return dict(self._ask(options))

    def show(self, task: Task, state: State) -> View:
        view: View = self._ask((replace(task, house_rules=(), conditions=()), state))
        return view

    def kill(self) -> None:
        """Any thread may call it."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:
            pass
        self._process.wait()

    def _ask(self, question: object) -> Any:
        assert self._process.stdin and self._process.stdout
        _send(question, self._process.stdin)
        return pickle.load(self._process.stdout)


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve() -> None:
    # A driver that prints must not write into the answers.
    questions, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    backend.KNOWN_TO_WORK.add(os.environ.get("MUJOCO_GL", ""))
    stage = MujocoStage(*pickle.load(questions))
    _send(stage.identity(), answers)
    with suppress(EOFError):
        while True:
            _send(stage.show(*pickle.load(questions)), answers)


if __name__ == "__main__":
    _serve()
