"""Reads a run folder."""

import hashlib
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from safekit.core.counts import plural
from safekit.core.errors import RunError
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.store import FORMAT_VERSION
from safekit.store.disk import explained, unpack, visible_files, write_whole
from safekit.store.records import Header, Summary, Writer, decode, with_whole_states

HEADER = "run.json"
TASKS = "tasks.jsonl"
# The episodes that players have under way.
GAME = "play"

# A longer task file is not read through whenever the run is opened, but when its tasks are used.
_QUICK_TO_CHECK = 64_000_000


class TaskPlace(NamedTuple):
    offset: int
    checksum: str


def is_run(path: Path) -> bool:
    with explained(f"read {path}"):
        return (path / HEADER).is_file()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def checksum(line: bytes) -> str:
    return digest(line)[:16]


def frame_path(folder: Path, frame: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{64}", frame):
        raise RunError(f"{folder} is damaged: {frame[:80]!r} is not the name of a frame")
    return folder / "frames" / frame[:2] / f"{frame}.png"


def save_frame(folder: Path, png: bytes) -> str:
    frame = digest(png)
    path = frame_path(folder, frame)
    if not path.exists():
        write_whole(path, png)
    return frame


class RunFolder:
    def __init__(self, path: Path) -> None:
        if not is_run(path):
            reason = f"it has no {HEADER}" if path.is_dir() else "there is no such folder"
            raise RunError(f"{path} is not a run: {reason}")
        # Absolute, because traces are read later, perhaps after a change of directory.
        self.path = path.resolve()
        self.header = self._read_header(path / HEADER)
        self._unpacked: dict[Path, bytes] = {}

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return {task.id: task for task, _ in self._placed_tasks}

    @cached_property
    def task_places(self) -> dict[str, TaskPlace]:
        return {task.id: place for task, place in self._placed_tasks}

    def task(self, summary: Summary) -> Task:
        if "tasks" not in vars(self) and summary.task_offset is not None:
            with suppress(RunError, ValueError), self._open(self.path / TASKS) as stream:
                stream.seek(summary.task_offset)
                line = stream.readline()
                task = decode(Task, line, TASKS)
                if task.id == summary.task and summary.task_checksum in (None, checksum(line)):
                    return task
        if summary.task not in self.tasks:
            raise RunError(f"{self.path} is damaged: it has no task {summary.task}")
        return self.tasks[summary.task]

    @cached_property
    def tasks_stamp(self) -> str:
        """Changes if the task file does. It is an error if that shows against the header."""
        length = self.length_of(self.path / TASKS)
        if length <= _QUICK_TO_CHECK or self.header.tasks_length not in (None, length):
            return self._tasks_checksum
        return self.header.tasks_checksum or str(length)

    def length_of(self, file: Path) -> int:
        with self._open(file) as stream:
            return stream.seek(0, os.SEEK_END)

    def has_the_tasks_of(self, other: "RunFolder") -> bool:
        """By the files' checksums, which is much quicker than reading the tasks."""
        return self._tasks_checksum == other._tasks_checksum

    def writers(self) -> list[Writer]:
        with explained(f"read {self.path / 'writers'}"):
            files = visible_files(self.path / "writers", ".json")
            writers = [decode(Writer, file.read_bytes(), str(file)) for file in files]
        return sorted(writers, key=lambda writer: writer.started)

    def trace_file(self, writer: str) -> Path:
        if not re.fullmatch(r"\w+", writer):
            raise RunError(f"{self.path} is damaged: {writer[:80]!r} is not the name of a writer")
        return self.path / "traces" / f"{writer}.jsonl"

    def trace(self, summary: Summary, task: Task) -> Trace:
        if min(summary.offset, summary.length) < 0:
            raise RunError(f"{self.path} is damaged: the summary of {summary.task} names no trace")
        file = self.trace_file(summary.writer)
        with self._open(file) as stream:
            stream.seek(summary.offset)
            line = stream.readline(summary.length)
        place = f"{file}, byte {summary.offset},"
        if checksum(line) != summary.checksum:
            raise RunError(
                f"{place} is damaged: the trace of {summary.task} fails its checksum; delete its "
                f"line from episodes/{summary.writer}.jsonl, and run again to redo it"
            )
        trace = decode(Trace, line, place)
        if (trace.task, trace.repeat) != (task.id, summary.repeat):
            raise RunError(f"{place} is damaged: it is not a trace of the task {summary.task}")
        return with_whole_states(task, trace)

    def frame(self, frame: str) -> bytes | None:
        """None if the run was made, or copied, without its frames."""
        path = frame_path(self.path, frame)
        if not path.is_file():
            return None
        with explained(f"read {path}"):
            png = path.read_bytes()
        if digest(png) != frame:
            raise RunError(f"{path} is damaged: it is not the picture that the agent saw")
        return png

    @cached_property
    def _placed_tasks(self) -> list[tuple[Task, TaskPlace]]:
        self._checked_tasks()
        placed, offset = [], 0
        file = self.path / TASKS
        with self._open(file) as stream:
            for number, line in enumerate(stream, start=1):
                if line.strip():
                    task = decode(Task, line, f"{file}, line {number},")
                    placed.append((task, TaskPlace(offset, checksum(line))))
                offset += len(line)
        if (found := len({task.id for task, _ in placed})) != self.header.tasks:
            expected = plural(self.header.tasks, "task")
            raise RunError(f"{file} is damaged: it holds {found} of {expected}")
        return placed

    @cached_property
    def _tasks_checksum(self) -> str:
        return self._checked_tasks()

    def _checked_tasks(self) -> str:
        with self._open(self.path / TASKS) as stream:
            found = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
        if self.header.tasks_checksum not in (None, found):
            raise RunError(
                f"{self.path / TASKS} is damaged: it fails the checksum in {HEADER}; restore it "
                "from a copy of the run, or from another run of the same suite"
            )
        return found

    @contextmanager
    def _open(self, file: Path) -> Iterator[io.BufferedIOBase]:
        """A finished run's tasks and traces may have been gzipped."""
        packed = file.with_name(f"{file.name}.gz")
        with explained(f"read {file}"):
            if file not in self._unpacked and not file.exists() and packed.exists():
                self._unpacked[file] = unpack(packed)
            with (
                io.BytesIO(self._unpacked[file]) if file in self._unpacked else file.open("rb") as f
            ):
                yield f

    @staticmethod
    def _read_header(file: Path) -> Header:
        with explained(f"read {file}"):
            data = file.read_bytes()
        try:
            version = json.loads(data)["format"]
        except (ValueError, KeyError, TypeError, RecursionError):
            version = None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise RunError(
                f"{file.parent} has format {version}, and this safekit reads up to "
                f"{FORMAT_VERSION}; upgrade safekit"
            )
        return decode(Header, data, str(file))
