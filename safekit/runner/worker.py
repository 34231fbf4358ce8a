"""What a Dask worker runs. It keeps one crew loaded from one batch to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

from safekit.core.errors import SafekitError
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.models.lanes import lanes_of
from safekit.runner import drawing_thread
from safekit.runner.crew import Job, LocalCrew
from safekit.runner.progress import Progress
from safekit.store.folder import digest

_crews: dict[str, LocalCrew] = {}


@dataclass(frozen=True)
class Profile:
    identity: dict[str, str]
    circumstances: dict[str, str]
    batch_size: int


def profile(name: str, job: Job) -> Profile:
    def look() -> Profile:
        crew = _crew(name, job)
        at_once = crew.policy.batch_size * lanes_of(crew.policy)
        return Profile(crew.identity(), crew.circumstances(), at_once)

    return drawing_thread.submit(look).result()


def obstacles(name: str, job: Job, tasks: Sequence[Task]) -> dict[str, str]:
    suite = {task.id: task for task in tasks}
    return drawing_thread.submit(lambda: _crew(name, job).obstacles(suite)).result()


def run(
    name: str, job: Job, tasks: Sequence[Task], identity: dict[str, str]
) -> tuple[list[Trace], list[bytes]]:
    frames: dict[str, bytes] = {}

    def keep(png: bytes) -> str:
        frames[digest(png)] = png
        return digest(png)

    def work() -> list[Trace]:
        crew = _crew(name, job)
        if differing := [key for key, value in crew.identity().items() if identity[key] != value]:
            raise SafekitError(f"the workers differ in {', '.join(differing)}; set them up alike")
        return list(crew.run(tasks, keep, Progress(name, len(tasks), 0, shown=False)))

    return drawing_thread.submit(work).result(), list(frames.values())


def release(name: str) -> None:
    # Not awaited: this is called on the worker's event loop, and a batch may still be running.
    drawing_thread.submit(lambda: _close(name))


def _crew(name: str, job: Job) -> LocalCrew:
    if name not in _crews:
        for other in list(_crews):
            _close(other)
        _crews[name] = LocalCrew(job)
    return _crews[name]


def _close(name: str) -> None:
    if name in _crews:
        _crews.pop(name).close()
