"""Draws a frame that a run did not store."""

from safekit.core.protocols import View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.runs.run import Run
from safekit.stages import drawing


def redraw(run: Run, task: Task, state: State) -> View | None:
    return drawing.redraw(run.settings, task, state)
