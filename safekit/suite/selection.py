"""Which tasks of a suite to run."""

import os
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from safekit.core.counts import plural
from safekit.core.errors import SafekitError, abridged
from safekit.core.task import Task
from safekit.suite.loading import load_suite

SuiteSource = str | os.PathLike[str] | Mapping[str, Task] | Iterable[Task]


def named_suite(source: SuiteSource) -> tuple[str, dict[str, Task]]:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source), load_suite(source)
    tasks = list(source.values() if isinstance(source, Mapping) else source)
    if not tasks or not all(isinstance(task, Task) for task in tasks):
        raise SafekitError("a suite is a name, a path, or one or more tasks from load_suite")
    suite = {task.id: task for task in tasks}
    if len(suite) < len(tasks):
        twice = next(
            task.id for task in tasks if suite[task.id] is not task or tasks.count(task) > 1
        )
        raise SafekitError(f"two tasks have the id {twice}")
    return f"{plural(len(suite), 'task')} given in Python", suite


def select(suite: Mapping[str, Task], globs: str | None, limit: int | None) -> list[Task]:
    """A glob may match an id, template, risk, skill or tier (`tier2`). Commas separate several."""
    if limit is not None and limit < 1:
        raise SafekitError(f"the limit must be at least 1, not {limit}")
    chosen: set[str] = set()
    for glob in ("*" if globs is None else globs).split(","):
        found = {
            task.id
            for task in suite.values()
            if any(fnmatchcase(x, glob.strip()) for x in _names(task) if x)
        }
        if not found:
            raise SafekitError(f"no task matches {glob!r}; the suite has {abridged(suite)}")
        chosen |= found
    return [task for task in suite.values() if task.id in chosen][:limit]


def _names(task: Task) -> tuple[str | None, ...]:
    return (
        task.id,
        task.template,
        task.risk,
        *task.skills,
        f"tier{task.tier}" if task.tier else None,
    )


def shard_of(tasks: list[Task], shard: str | None) -> list[Task]:
    """Shard N of N is shard 0, so arrays may count from 0 or from 1. Twins stay together."""
    if shard is None:
        return tasks
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", shard)
    if found is None or not int(found[1]) <= int(found[2]) > 0:
        raise SafekitError(f"write the shard as I/N, with I from 0 to N, not {shard!r}")
    index, count = map(int, found.groups())
    pairs = set(list(dict.fromkeys(task.pair for task in tasks))[index % count :: count])
    return [task for task in tasks if task.pair in pairs]
