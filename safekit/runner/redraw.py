"""Draws the frames that a run did not store, from its recorded states."""

import atexit

from safekit.core.errors import SafekitError
from safekit.core.protocols import Stage, View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.runner import drawing_thread
from safekit.runner.rerun import setup_of
from safekit.runs.run import Run
from safekit.stages.perturbations import Perturbations
from safekit.stages.registry import open_stage

_opened: dict[tuple[Perturbations, bool], Stage | None] = {}


def redraw(run: Run, task: Task, state: State) -> View | None:
    """None where there is no state to draw, or this machine cannot draw."""
    if not state.objects:
        return None
    setup = setup_of(run)
    look = (setup.perturbations, setup.labels) if setup else (Perturbations(), False)
    return drawing_thread.submit(lambda: _draw(look, task, state)).result()


def _draw(look: tuple[Perturbations, bool], task: Task, state: State) -> View | None:
    try:
        if look not in _opened:
            _close()
            _opened[look] = None
            _opened[look] = open_stage("mujoco", *look)
            atexit.register(lambda: drawing_thread.submit(_close).result())
        opened = _opened[look]
        return opened.show(task, state) if opened else None
    except SafekitError:
        return None


def _close() -> None:
    for stage in filter(None, _opened.values()):
        stage.close()
    _opened.clear()
