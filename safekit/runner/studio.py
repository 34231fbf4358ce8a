"""The stage of a run. It draws each state once, and with MuJoCo does so in the background."""

from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from safekit.core.errors import SafekitError
from safekit.core.protocols import Stage, View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.env.config import Config
from safekit.store.folder import digest
from safekit.store.views import RunViews, ScratchViews

if TYPE_CHECKING:
    from safekit.stages.mujoco.crew import Crew


class Studio:
    """One thread gives the orders. Any stage but MuJoCo is called on that thread."""

    def __init__(self, config: Config, frames_in: Path | None, cores: int | None) -> None:
        """`frames_in` is the run that stores the frames, if one does."""
        self._crew: Crew | None = None
        self._kept: RunViews | ScratchViews | None = None
        self.stage: Stage
        with ExitStack() as stack:
            # Words cost less to write again than to keep.
            if config.stage != "none":
                kept = RunViews(frames_in) if frames_in else ScratchViews()
                self._kept = stack.enter_context(closing(kept))
            if config.stage == "mujoco":
                from safekit.stages.mujoco import crew

                options = config.perturbations, config.labels, config.stage_options
                self.stage = self._crew = stack.enter_context(closing(crew.Crew(options, cores)))
            else:
                self.stage = stack.enter_context(closing(config.open_stage()))
            self._look = repr((self.identity(), config.perturbations, config.labels))
            self._opened = stack.pop_all()
        self._under_way: dict[str, Future[View]] = {}

    def order(self, task: Task, state: State) -> Future[View]:
        if self._kept is None:
            return _ready(self.stage.show(task, state))
        key = self._key(task, state)
        if ordered := self._under_way.get(key):
            return ordered
        if view := self._kept.get(key):
            return _ready(view)
        if self._crew is None:
            self._kept.put(key, view := self.stage.show(task, state))
            return _ready(view)
        ordered = self._under_way[key] = self._crew.order(task, state)
        ordered.add_done_callback(partial(self._keep, key))
        return ordered

    def show(self, task: Task, state: State) -> View:
        return self.order(task, state).result()

    def identity(self) -> dict[str, str]:
        return self.stage.identity()

    def close(self) -> None:
        self._opened.close()

    def _keep(self, key: str, drawn: Future[View]) -> None:
        # The episode reports a frame that failed, or that it cannot store.
        with suppress(SafekitError):
            if self._kept and not drawn.exception():
                self._kept.put(key, drawn.result())
        del self._under_way[key]

    def _key(self, task: Task, state: State) -> str:
        if self._crew is None:
            return digest(repr((self._look, task.id, sorted(state.objects.items()))).encode())
        # Twins share their frames where their states meet, and no picture shows a thing's past.
        things = [(n, spec, replace(state[n], past=())) for n, spec in task.objects.items()]
        scene = task.pair, task.room, task.layout, task.mechanics, things
        return digest(repr((self._look, scene)).encode())


def _ready(view: View) -> Future[View]:
    future: Future[View] = Future()
    future.set_result(view)
    return future
