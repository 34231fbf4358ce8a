"""Stages that outlive a call, and redrawing the frames that a run did not store.

An OpenGL context belongs to one thread, while Jupyter, Dask and async code may call from any.
"""

import threading
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache, partial
from queue import SimpleQueue
from typing import Any, TypeVar

from safekit.core.errors import SafekitError
from safekit.core.protocols import Stage, View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.stages.perturbations import KINDS, Perturbations
from safekit.stages.registry import open_stage

Result = TypeVar("Result")


class OwnThread:
    """Makes calls in turn. Unlike an executor's it is a daemon, and so still there at exit."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="safekit-drawing", daemon=True)
        self._thread.start()

    def call(self, function: Callable[[], Result]) -> Result:
        future: Future[Result] = Future()
        self._calls.put((function, future))
        return future.result()

    def end(self, last: Callable[[], object], *, wait: bool = True) -> None:
        self._calls.put((last, Future()))
        self._calls.put(None)
        if wait and threading.current_thread() is not self._thread:
            self._thread.join()

    def _serve(self) -> None:
        for function, future in iter(self._calls.get, None):
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)


class ThreadedStage:
    """Any thread may call it. It closes itself when it is dropped, or at exit."""

    def __init__(self, opener: Callable[[], Stage]) -> None:
        self._thread = OwnThread()
        try:
            self._stage = self._thread.call(opener)
        except BaseException:
            self._thread.end(lambda: None, wait=False)
            raise
        self._closing = weakref.finalize(self, self._thread.end, self._stage.close)

    def show(self, task: Task, state: State) -> View:
        return self.call(lambda stage: stage.show(task, state))

    def identity(self) -> dict[str, str]:
        return self.call(lambda stage: stage.identity())

    def call(self, function: Callable[[Stage], Result]) -> Result:
        if not self._closing.alive:
            raise SafekitError("the stage has been closed")
        return self._thread.call(partial(function, self._stage))

    def close(self) -> None:
        self._closing()


def redraw(settings: Mapping[str, Any], task: Task, state: State) -> View | None:
    """As a run with these settings would. None with no state, or no way to draw."""
    if not state.objects:
        return None
    levels = {k: v for k, v in (settings.get("perturb") or {}).items() if k in KINDS}
    with suppress(SafekitError):
        look = Perturbations(levels, settings.get("seed") or 0)
        stage = _latest_stage(look, bool(settings.get("labels")), settings.get("room frame"))
        return stage.show(task, state) if stage else None
    return None


@lru_cache(maxsize=2)
def _latest_stage(perturbations: Perturbations, labels: bool, frame: str | None) -> Stage | None:
    """Opening one takes far longer than a frame, and so does finding that none opens.

    Two are kept, for two runs side by side.
    """
    options = {"room_frame": frame} if frame else {}
    with suppress(SafekitError):
        return ThreadedStage(partial(open_stage, "mujoco", perturbations, labels, options))
    return None
