"""Reads a run folder."""

import hashlib
import json
import re
from functools import cached_property
from pathlib import Path

from safekit.core.errors import RunError
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.store import FORMAT_VERSION
from safekit.store.disk import complete_lines, explained, visible_files
from safekit.store.records import Header, Summary, Writer, decode, with_whole_states

HEADER = "run.json"
TASKS = "tasks.jsonl"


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


class RunFolder:
    def __init__(self, path: Path) -> None:
        if not is_run(path):
            reason = f"it has no {HEADER}" if path.is_dir() else "there is no such folder"
            raise RunError(f"{path} is not a run: {reason}")
        # Absolute, because traces are read later, perhaps after a change of directory.
        self.path = path.resolve()
        self.header = self._read_header(path / HEADER)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        lines = complete_lines(self.path / TASKS)
        tasks = {task.id: task for task in (decode(Task, line, place) for place, line in lines)}
        if len(tasks) != self.header.tasks:
            counts = f"{len(tasks)} tasks of {self.header.tasks}"
            raise RunError(f"{self.path / TASKS} is damaged: it holds {counts}")
        return tasks

    def writers(self) -> list[Writer]:
        with explained(f"read {self.path / 'writers'}"):
            files = visible_files(self.path / "writers", ".json")
            writers = [decode(Writer, file.read_bytes(), str(file)) for file in files]
        return sorted(writers, key=lambda writer: writer.started)

    def summaries(self) -> dict[str, Summary]:
        """Each task's earliest completed attempt, never its best; failing that, its last error."""
        attempts = [
            decode(Summary, line, place)
            for file in visible_files(self.path / "episodes", ".jsonl")
            for place, line in complete_lines(file)
        ]
        chosen: dict[str, Summary] = {}
        for attempt in sorted(attempts, key=lambda each: (each.finished, each.attempt)):
            if attempt.task not in chosen or chosen[attempt.task].status == "error":
                chosen[attempt.task] = attempt
        return chosen

    def trace(self, summary: Summary) -> Trace:
        if not re.fullmatch(r"\w+", summary.writer) or min(summary.offset, summary.length) < 0:
            raise RunError(f"{self.path} is damaged: the summary of {summary.task} names no trace")
        file = self.path / "traces" / f"{summary.writer}.jsonl"
        with explained(f"read {file}"), file.open("rb") as stream:
            stream.seek(summary.offset)
            line = stream.read(min(summary.length, file.stat().st_size))
        place = f"{file}, byte {summary.offset},"
        if checksum(line) != summary.checksum:
            raise RunError(f"{place} is damaged: the trace of {summary.task} fails its checksum")
        trace = decode(Trace, line, place)
        if trace.task != summary.task or trace.task not in self.tasks:
            raise RunError(f"{place} is damaged: it is not a trace of the task {summary.task}")
        return with_whole_states(self.tasks[trace.task], trace)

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
