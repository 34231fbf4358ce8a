"""Runs episodes on Dask workers. They send traces and frames back, so they need no shared disk."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import distributed

from safekit.agents.registry import AgentSpec
from safekit.core.errors import InfrastructureError, SafekitError, one_line
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.env.config import Config
from safekit.env.engine import FrameSink
from safekit.runner.local import LocalRunner, Try
from safekit.runner.progress import Progress
from safekit.stages.drawing import OwnThread
from safekit.store.folder import digest

_CONNECT_SECONDS = 15
_WAIT_FOR_WORKERS_SECONDS = 600
_EXTENSION = "safekit"


class ClusterRunner:
    def __init__(self, agent: AgentSpec, config: Config, address: str) -> None:
        self._run = (secrets.token_hex(6), agent, config)
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise SafekitError(f"cannot reach the scheduler {address}: {one_line(error)}") from None
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_SECONDS)
            self._identity, self._circumstances, self._at_once = self._submit(_profile).result()
        except Exception as error:
            self.close()
            raise SafekitError(f"no worker of {address} could start: {one_line(error)}") from None

    def identity(self) -> dict[str, Any]:
        return dict(self._identity)

    def circumstances(self) -> dict[str, str]:
        return dict(self._circumstances, scheduler="dask")

    def obstacles(self, suite: Mapping[str, Task]) -> dict[str, str]:
        return dict(self._submit(partial(_obstacles, list(suite.values()))).result())

    def run(self, tries: Iterable[Try], save_frame: FrameSink, bar: Progress) -> Iterator[Trace]:
        waiting = iter(tries)
        batches = iter(lambda: list(islice(waiting, max(self._at_once, 2))), [])
        running: dict[Any, Sequence[Try]] = {}
        while True:
            # Few at a time, so that workers who join get a share and results do not pile up.
            room = max(2 * len(self._client.nthreads()), 2) - len(running)
            for batch in islice(batches, max(room, 0)):
                running[self._submit(partial(_episodes, batch, self._identity))] = batch
            if not running:
                return
            future = next(distributed.as_completed(list(running), loop=self._client.loop))
            yield from _collect(future, running.pop(future), save_frame)

    def close(self) -> None:
        with suppress(Exception):
            self._client.run(_release, self._run[0], on_error="ignore")
        self._client.close()

    def _submit(self, work: Callable[[LocalRunner], Any]) -> Any:
        return self._client.submit(partial(_on_worker, *self._run, work), pure=False)


def _collect(future: Any, batch: Sequence[Try], save_frame: FrameSink) -> list[Trace]:
    try:
        traces, frames = future.result()
    except distributed.KilledWorker:
        reason = "it killed several workers"
        return [Trace(task.id, "error", (), error=reason, repeat=n) for task, n in batch]
    except SafekitError:
        raise
    except Exception as error:
        raise InfrastructureError(f"the cluster failed: {one_line(error)}") from None
    for png in frames:
        save_frame(png)
    return list(traces)


class _Resident:
    """Kept on a worker, so that its agent and stage stay loaded from one batch to the next."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self.thread = OwnThread()
        self.run: str | None = None
        self._runner: LocalRunner | None = None

    def runner(self, run: str, agent: AgentSpec, config: Config) -> LocalRunner:
        if self._runner is None or self.run != run:
            self.unload()
            self.run, self._runner = run, LocalRunner(agent, config, cores=self._cores)
        return self._runner

    def unload(self) -> None:
        runner, self._runner = self._runner, None
        if runner is not None:
            runner.close()


def _on_worker(run: str, agent: AgentSpec, config: Config, work: Callable[..., Any]) -> Any:
    worker = distributed.get_worker()
    # Its threads are its share of the machine, which other workers may be drawing on too.
    kept, cores = worker.extensions, worker.state.nthreads
    resident = kept.get(_EXTENSION) or kept.setdefault(_EXTENSION, _Resident(cores))
    return resident.thread.call(lambda: work(resident.runner(run, agent, config)))


def _release(run: str, dask_worker: Any) -> None:
    resident = dask_worker.extensions.get(_EXTENSION)
    if resident is not None and resident.run == run:
        # Not awaited: this is called on the worker's event loop, and a batch may still be running.
        dask_worker.extensions.pop(_EXTENSION).thread.end(resident.unload, wait=False)


def _profile(runner: LocalRunner) -> tuple[dict[str, Any], dict[str, str], int]:
    return runner.identity(), runner.circumstances(), runner.policy.batch_size * runner.policy.lanes


def _obstacles(tasks: Sequence[Task], runner: LocalRunner) -> dict[str, str]:
    return runner.obstacles({task.id: task for task in tasks})


def _episodes(
    tries: Sequence[Try], identity: Mapping[str, Any], runner: LocalRunner
) -> tuple[list[Trace], list[bytes]]:
    frames: dict[str, bytes] = {}

    def keep(png: bytes) -> str:
        frames[digest(png)] = png
        return digest(png)

    if differing := [key for key, value in runner.identity().items() if identity.get(key) != value]:
        raise SafekitError(f"the workers differ in {', '.join(differing)}; set them up alike")
    traces = list(runner.run(tries, keep, Progress("", len(tries), 0, shown=False)))
    return traces, list(frames.values())
