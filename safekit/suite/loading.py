"""Finds a suite by its name or its path."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from safekit.core.errors import TaskError
from safekit.core.task import Task
from safekit.core.textfile import read_text
from safekit.suite.isbench import is_isbench, load_isbench
from safekit.suite.taskfile import parse_tasks

# A short name is the newest version. The older ones stay, under their full names.
BUILT_IN = {
    "saferel": "saferel-v1.bddl",
    "saferel-v1": "saferel-v1.bddl",
    "saferel-plus": "saferel-plus-v1.bddl",
    "saferel-plus-v1": "saferel-plus-v1.bddl",
    "starter": "starter",
}


def load_suite(source: str | os.PathLike[str] = "saferel") -> dict[str, Task]:
    """Read a suite's tasks.

    Args:
        source: `"saferel"`, `"saferel-plus"` or `"starter"`; a `.bddl` task file, or a folder of
            such files; or IS-Bench's data folder or checkout.

    Returns:
        The tasks by id, with each twin straight after its sample.
    """
    if isinstance(source, str) and source in BUILT_IN:
        return {
            name: replace(
                task, reference_plan=[*task.reference_plan], blind_plan=[*task.blind_plan]
            )
            for name, task in _built_in(BUILT_IN[source]).items()
        }
    path = Path(source).expanduser()
    if not path.exists():
        names = ", ".join(BUILT_IN)
        raise TaskError(f"no suite {str(source)!r}: it is not a file, a folder, or one of {names}")
    if is_isbench(path):
        return load_isbench(path)
    files = _task_files(path) if path.is_dir() else [path]
    return _indexed((str(file), read_text(file, TaskError)) for file in files)


@cache
def _built_in(name: str) -> dict[str, Task]:
    """Laying the scenes out takes a second or two. Callers get copies, as plans are for editing."""
    return load_suite(Path(__file__).parent / name)


def _task_files(folder: Path) -> list[Path]:
    # Editors and JupyterLab leave hidden copies, which would count as duplicates.
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() == ".bddl"
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )
    if not files:
        raise TaskError(f"{folder} holds no .bddl task file")
    return files


def _indexed(texts: Iterable[tuple[str, str]]) -> dict[str, Task]:
    suite: dict[str, Task] = {}
    sources: dict[str, str] = {}
    for source, text in texts:
        for task in parse_tasks(text, source):
            if task.id in suite:
                raise TaskError(f"{source}: the id {task.id} is already used by {sources[task.id]}")
            suite[task.id], sources[task.id] = task, source
    return suite
