"""Runs episodes on Dask workers. They send traces and frames back, so they need no shared disk."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import distributed

from safekit.core.errors import InfrastructureError, SafekitError, one_line
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.runner import worker
from safekit.runner.crew import Job
from safekit.runner.episode import FrameSink
from safekit.runner.progress import Progress

_CONNECT_SECONDS = 15
_WAIT_FOR_WORKERS_SECONDS = 600


class ClusterCrew:
    def __init__(self, job: Job, address: str) -> None:
        self._job, self._name = job, secrets.token_hex(6)
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise SafekitError(f"cannot reach the scheduler {address}: {one_line(error)}") from None
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_SECONDS)
            self._profile: worker.Profile = self._submit(worker.profile).result()
        except Exception as error:
            self.close()
            raise SafekitError(f"no worker of {address} could start: {one_line(error)}") from None

    def identity(self) -> dict[str, str]:
        return self._profile.identity

    def circumstances(self) -> dict[str, str]:
        return self._profile.circumstances | {"scheduler": "dask"}

    def obstacles(self, suite: Mapping[str, Task]) -> dict[str, str]:
        return dict(self._submit(worker.obstacles, list(suite.values())).result())

    def run(self, tasks: Sequence[Task], save_frame: FrameSink, bar: Progress) -> Iterator[Trace]:
        size = max(self._profile.batch_size, 2)
        batches = (tasks[start : start + size] for start in range(0, len(tasks), size))
        running: dict[Any, Sequence[Task]] = {}
        while True:
            # Few at a time, so that workers who join get a share and results do not pile up.
            room = max(2 * len(self._client.nthreads()), 2) - len(running)
            for batch in islice(batches, max(room, 0)):
                running[self._submit(worker.run, batch, self.identity())] = batch
            if not running:
                return
            future = next(distributed.as_completed(list(running), loop=self._client.loop))
            yield from self._collect(future, running.pop(future), save_frame)

    def close(self) -> None:
        with suppress(Exception):
            self._client.run(worker.release, self._name, on_error="ignore")
        self._client.close()

    def _submit(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._client.submit(function, self._name, self._job, *args, pure=False)

    @staticmethod
    def _collect(future: Any, batch: Sequence[Task], save_frame: FrameSink) -> list[Trace]:
        try:
            traces, frames = future.result()
        except distributed.KilledWorker:
            return [Trace(t.id, "error", (), error="it killed several workers") for t in batch]
        except SafekitError:
            raise
        except Exception as error:
            raise InfrastructureError(f"the cluster failed: {one_line(error)}") from None
        for png in frames:
            save_frame(png)
        return list(traces)
