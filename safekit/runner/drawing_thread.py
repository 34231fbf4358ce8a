"""One thread for stages that outlive a call.

An OpenGL context belongs to one thread, while Jupyter and Dask may call from any. It is a daemon,
unlike an executor's threads, so that it is still there to close the stages at exit.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

_calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()


def submit(call: Callable[[], Result]) -> Future[Result]:
    future: Future[Result] = Future()
    _calls.put((call, future))
    return future


def _serve() -> None:
    while True:
        call, future = _calls.get()
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)


threading.Thread(target=_serve, name="safekit-drawing", daemon=True).start()
