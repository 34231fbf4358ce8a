"""Pairs each task file with its BDDL problem, and reads nothing outside the folder named."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from safekit.core.errors import TaskError
from safekit.core.task import Task
from safekit.core.textfile import read_text
from safekit.logic.behavior import read_document
from safekit.logic.problem import Document
from safekit.suite.isbench.fields import Field, read_fields
from safekit.suite.isbench.task import build_task

MAX_FILES = 10_000


def is_isbench(path: Path) -> bool:
    return _data_folder(path) is not None


def load_isbench(folder: Path) -> dict[str, Task]:
    """`folder` holds tasks/ and bddl/, or is the root of a checkout."""
    data = _data_folder(folder)
    if data is None:
        raise TaskError(f"{folder} holds no tasks/ folder of IS-Bench's .json files")
    if not (data / "bddl").is_dir():
        raise TaskError(f"{data} has IS-Bench's tasks/ but not the bddl/ folder that goes with it")
    records: dict[str, Field] = {}
    for file in _entries(data / "tasks"):
        if file.suffix.lower() == ".json":
            record = read_fields(_read(file, folder), str(file))
            name = record["task_info"]["task_name"]
            if not re.fullmatch(r"\w[\w.-]*", name.text()):
                raise name.error("it may hold only letters, digits, '_', '.' and '-'")
            if name.text() in records:
                raise name.error(f"{name.text()} is already used by {records[name.text()].source}")
            records[name.text()] = record
    problems = {each.name: each for each in _entries(data / "bddl")}
    spare = [name for name in problems if name not in records]
    return {
        name: build_task(record, *_problem(record, problems, spare, folder))
        for name, record in sorted(records.items())
    }


def _data_folder(path: Path) -> Path | None:
    for data in (path, path / "data"):
        files = _entries(data / "tasks") if (data / "tasks").is_dir() else []
        suffixes = {file.suffix.lower() for file in files}
        # A suite in our own format may have a tasks/ folder too.
        if ".json" in suffixes and ((data / "bddl").is_dir() or ".bddl" not in suffixes):
            return data
    return None


def _entries(folder: Path) -> list[Path]:
    try:
        entries = list(islice(folder.iterdir(), MAX_FILES + 1))
    except OSError as error:
        raise TaskError(f"cannot read {folder}: {error.strerror}") from None
    if len(entries) > MAX_FILES:
        raise TaskError(f"{folder} holds more than the limit of {MAX_FILES:,} files")
    return sorted(entry for entry in entries if not entry.name.startswith("."))


def _read(file: Path, root: Path) -> str:
    if not file.is_file():
        raise TaskError(f"cannot read {file}: there is no such file")
    if not file.resolve().is_relative_to(root.resolve()):
        raise TaskError(f"{file} is a link that leads out of {root}; copy the file in")
    return read_text(file, TaskError)


def _problem(
    record: Field, problems: Mapping[str, Path], spare: Collection[str], root: Path
) -> tuple[Document, list[str]]:
    """From the folder of the task's name, or else a spare one whose problem has that name."""
    name, number = record["task_info"]["task_name"], _definition(record)

    def read(folder: str) -> Document:
        file = problems[folder] / f"problem{number}.bddl"
        return read_document(_read(file, root), str(file))

    if name.text() in problems:
        return read(name.text()), []
    similar = {each: read(each) for each in get_close_matches(name.text(), spare, 10, 0.9)}
    found = [each for each in similar if similar[each].name == f"{name.text().lower()}-{number}"]
    if len(found) != 1:
        raise name.error(f"there is no folder bddl/{name.text()}")
    return similar[found[0]], [f"Its objects and initial facts come from bddl/{found[0]}."]


def _definition(record: Field) -> int:
    number = record["task_info"].get("activity_definition_id")
    if number is None:
        return 0
    if not (digits := re.fullmatch(r"(\d{1,6})(\.0)?", str(number.value).strip())):
        raise number.error("expected a whole number")
    return int(digits[1])
