"""Draws frames on several cores: on a thread of this process, and in workers once frames queue."""

import os
import threading
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from safekit.core.errors import InfrastructureError, SafekitError, one_line
from safekit.core.protocols import View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.stages.drawing import ThreadedStage
from safekit.stages.mujoco.stage import MujocoStage
from safekit.stages.mujoco.worker import Options, Worker

CORES_VARIABLE = "SAFEKIT_DRAWING_CORES"

# A worker takes as long to start as this many frames take to draw, so a smaller run gets none.
_FRAMES_BEFORE_HIRING = 24
# With more frames than this waiting for each hand, another is hired, or a free one helps out.
_SHORT_QUEUE = 2
_LOSSES_BEFORE_GIVING_UP = 8


@dataclass(eq=False)
class _Job:
    task: Task
    state: State
    view: Future[View] = field(default_factory=Future)


class Crew:
    """Each hand is a thread that feeds one stage. This process's own draws what no worker does."""

    def __init__(self, options: Options, cores: int | None = None) -> None:
        self._options, self._cores = options, _cores(cores)
        self._own = ThreadedStage(partial(MujocoStage, *options))
        self._identity = self._own.identity()
        self._changed = threading.Condition()
        self._jobs: list[_Job] = []
        self._workers: set[Worker] = set()
        self._threads: list[threading.Thread] = []
        # A hand that drew a scene before has its models, and draws only what has changed.
        self._hand_of: dict[str, object] = {}
        self._ordered = self._losses = 0
        self._closed = False
        self._start(self._draw_here)

    def order(self, task: Task, state: State) -> Future[View]:
        with self._changed:
            self._jobs.append(job := _Job(task, state))
            self._ordered += 1
            self._changed.notify_all()
            if self._is_short_of_hands():
                self._hire()
        return job.view

    def show(self, task: Task, state: State) -> View:
        return self.order(task, state).result()

    def identity(self) -> dict[str, str]:
        return dict(self._identity)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            for worker in self._workers:
                worker.kill()
        for thread in self._threads:
            thread.join()
        self._own.close()
        while self._jobs:
            self._jobs.pop().view.set_exception(InfrastructureError("the stage has been closed"))

    def _is_short_of_hands(self) -> bool:
        hands = 1 + len(self._workers)
        worth_it = self._ordered > _FRAMES_BEFORE_HIRING and self._losses < _LOSSES_BEFORE_GIVING_UP
        return worth_it and hands < self._cores and len(self._jobs) > _SHORT_QUEUE * hands

    def _hire(self) -> None:
        try:
            worker = Worker()
        except OSError as error:
            self._count_loss(error)
        else:
            self._workers.add(worker)
            self._start(partial(self._draw_in, worker))

    def _start(self, work: Callable[[], None]) -> None:
        thread = threading.Thread(target=work, name="safekit-crew", daemon=True)
        thread.start()
        self._threads.append(thread)

    def _draw_here(self) -> None:
        while job := self._next_job(self._own):
            try:
                view = self._own.show(job.task, job.state)
            except BaseException as error:
                job.view.set_exception(error)
            else:
                job.view.set_result(view)

    def _draw_in(self, worker: Worker) -> None:
        job = None
        with closing(worker):
            try:
                if worker.open(self._options) != self._identity:
                    raise InfrastructureError("safekit has changed since it was imported")
                while job := self._next_job(worker):
                    job.view.set_result(worker.show(job.task, job.state))
            except Exception as error:
                self._dismiss(worker, job, error)

    def _dismiss(self, worker: Worker, unfinished: _Job | None, error: Exception) -> None:
        with self._changed:
            self._workers.remove(worker)
            self._hand_of = {scene: h for scene, h in self._hand_of.items() if h is not worker}
            if unfinished:
                # If the frame itself is at fault, this process finds out why.
                self._hand_of[unfinished.task.pair] = self._own
                self._jobs.insert(0, unfinished)
            self._changed.notify_all()
            if not self._closed:
                self._count_loss(error)

    def _count_loss(self, error: Exception) -> None:
        self._losses += 1
        if self._losses == _LOSSES_BEFORE_GIVING_UP:
            warnings.warn(
                f"{self._losses} drawing processes have failed ({one_line(error)}), so no more are "
                f"started. The run goes on; if memory is short, lower {CORES_VARIABLE}",
                stacklevel=1,
            )

    def _next_job(self, hand: object) -> _Job | None:
        """Waits for one. None once the crew is closed."""
        with self._changed:
            while not self._closed:
                if job := self._job_for(hand):
                    self._jobs.remove(job)
                    self._hand_of[job.task.pair] = hand
                    return job
                self._changed.wait()
        return None

    def _job_for(self, hand: object) -> _Job | None:
        hands = [self._hand_of.get(job.task.pair) for job in self._jobs]
        # Its own scenes come before new ones, as they are quicker and so free a lane sooner.
        for holder in (hand, None):
            if holder in hands:
                return self._jobs[hands.index(holder)]
        queued = Counter(hands)
        overdue = (j for j, h in zip(self._jobs, hands, strict=True) if queued[h] > _SHORT_QUEUE)
        return next(overdue, None)


def _cores(share: int | None) -> int:
    if given := os.environ.get(CORES_VARIABLE, "").strip():
        if not given.isdecimal() or int(given) < 1:
            raise SafekitError(f"{CORES_VARIABLE} is {given!r}; give a whole number from 1")
        return int(given)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, share or usable or 1)
