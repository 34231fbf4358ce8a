"""Calls to a model from several threads: keeps them under way, and joins them into batches."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue
from typing import Generic, Protocol, TypeVar, runtime_checkable

from safekit.core.protocols import Reply, Request

Tag = TypeVar("Tag")

GATHERING_PAUSE = 0.01
"""A batch starts once no call has arrived for this many seconds."""


@runtime_checkable
class Concurrent(Protocol):
    lanes: int
    """How many threads may call it at once."""


def lanes_of(model: object) -> int:
    return model.lanes if isinstance(model, Concurrent) else 1


class Lanes(Generic[Tag]):
    """With one lane, a call runs on the caller's own thread."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._ended: SimpleQueue[tuple[Tag, list[Reply]] | BaseException] = SimpleQueue()
        self.busy = 0

    @property
    def free(self) -> bool:
        return self.busy < self._count

    def start(self, tag: Tag, call: Callable[[], list[Reply]]) -> None:
        self.busy += 1
        if self._count == 1:
            self._ended.put((tag, call()))
        else:
            # Not an executor: at exit it would wait for a server that hangs.
            threading.Thread(target=self._run, args=(tag, call), daemon=True).start()

    def next_ended(self) -> tuple[Tag, list[Reply]]:
        ended = self._ended.get()
        self.busy -= 1
        if isinstance(ended, BaseException):
            raise ended
        return ended

    def _run(self, tag: Tag, call: Callable[[], list[Reply]]) -> None:
        try:
            self._ended.put((tag, call()))
        except BaseException as error:
            self._ended.put(error)


@dataclass(eq=False)
class _Call:
    requests: Sequence[Request]
    outcome: list[Reply] | BaseException | None = None


class Batcher:
    """Serves a model that takes one call at a time, joining the calls that arrive together.

    It has no thread of its own: one of the callers runs each batch for all of them.
    """

    def __init__(self, run: Callable[[list[Request]], list[Reply]], full: int, most: int) -> None:
        """It waits for more until it has `full` requests, and joins no more than `most`."""
        self._run, self._full, self._most = run, full, most
        self._waiting: list[_Call] = []
        self._busy = False
        self._changed = threading.Condition()

    def __call__(self, requests: Sequence[Request]) -> list[Reply]:
        call = _Call(requests)
        with self._changed:
            self._waiting.append(call)
        while self._takes_the_lead(call):
            self._run_a_batch()
        if isinstance(call.outcome, BaseException):
            raise call.outcome
        return call.outcome or []

    def _takes_the_lead(self, call: _Call) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: call.outcome is not None or not self._busy)
            self._busy |= call.outcome is None
            return call.outcome is None

    def _run_a_batch(self) -> None:
        calls: list[_Call] = []
        try:
            calls = self._gathered()
            replies = iter(self._run([request for call in calls for request in call.requests]))
            for call in calls:
                call.outcome = list(islice(replies, len(call.requests)))
        except BaseException as error:
            for call in calls:
                call.outcome = error
            raise
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()

    def _gathered(self) -> list[_Call]:
        with self._changed:
            seen = 0
            while seen < len(self._waiting) and _size(self._waiting) < self._full:
                seen = len(self._waiting)
                self._changed.wait(GATHERING_PAUSE)
            calls = [self._waiting.pop(0)]
            while self._waiting and _size([*calls, self._waiting[0]]) <= self._most:
                calls.append(self._waiting.pop(0))
            return calls


def _size(calls: Sequence[_Call]) -> int:
    return sum(len(call.requests) for call in calls)
