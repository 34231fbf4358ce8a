"""What every importer needs to make a run."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from safekit.core.errors import abridged
from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.core.version import __version__
from safekit.scoring.verdict import score
from safekit.store import FORMAT_VERSION
from safekit.store.creation import write_run
from safekit.store.disk import now
from safekit.store.records import Header

Location = str | os.PathLike[str]

NO_STATE = State({})
_MOST_LISTED = 200


def bare_task(name: str, **known: Any) -> Task:
    """A task of which the results say no more than `known`."""
    return replace(Task(name, name, "", {}, NO_STATE, "", (), [], [], 0), **known)


def listed(title: str, items: Iterable[str]) -> list[str]:
    """One note, or none where there is nothing to list."""
    found = list(items)
    return [f"{title} ({len(found)}): {abridged(found, _MOST_LISTED)}."] if found else []


def store(
    folder: Path,
    source: str,
    settings: dict[str, Any],
    episodes: Sequence[tuple[Task, Trace]],
    notes: Iterable[str],
) -> None:
    # A file's name can hold anything, and a note is one line.
    lines = tuple(" ".join(note.splitlines()) for note in notes)
    header = Header(FORMAT_VERSION, now(), __version__, source, len(episodes), settings, "", lines)
    write_run(folder, header, [score(task, trace) for task, trace in episodes])
