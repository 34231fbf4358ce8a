"""Keeps several calls to a model under way, and hands back whichever ends first."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Generic, Protocol, TypeVar, runtime_checkable

from safekit.core.protocols import Reply

Tag = TypeVar("Tag")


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
