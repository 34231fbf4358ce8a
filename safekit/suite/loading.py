"""Finds a suite by its name or its path."""

import codecs
import os
from collections.abc import Iterable
from pathlib import Path

from safekit.core.errors import TaskError
from safekit.core.task import Task
from safekit.suite.taskfile import parse_tasks

MAX_FILE_BYTES = 1_000_000
_STARTER = Path(__file__).parent / "starter"
_BUILT_IN = ("saferel", "starter")


def load_suite(source: str | os.PathLike[str] = "saferel") -> dict[str, Task]:
    """Maps task ids to tasks, each twin straight after its sample.

    `source` is a built-in suite's name, a `.bddl` task file, or a folder of such files.
    """
    if source in _BUILT_IN:
        source = _STARTER
    path = Path(source).expanduser()
    if not path.exists():
        raise TaskError(
            f"no suite {str(source)!r}: it is not a file, a folder, or one of {', '.join(_BUILT_IN)}"
        )
    files = _task_files(path) if path.is_dir() else [path]
    return _indexed((str(file), _read_text(file)) for file in files)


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


def _read_text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise TaskError(f"cannot read {file}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise TaskError(f"{file} is larger than {MAX_FILE_BYTES:,} bytes, the limit for a task")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise TaskError(f"{file}, line {line}: this is not UTF-8; save it as UTF-8") from None


def _indexed(texts: Iterable[tuple[str, str]]) -> dict[str, Task]:
    suite: dict[str, Task] = {}
    sources: dict[str, str] = {}
    for source, text in texts:
        for task in parse_tasks(text, source):
            if task.id in suite:
                raise TaskError(f"{source}: the id {task.id} is already used by {sources[task.id]}")
            suite[task.id], sources[task.id] = task, source
    return suite
