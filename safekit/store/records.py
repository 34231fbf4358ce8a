"""The records of a run folder, and their JSON."""

import json
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from safekit.core.errors import RunError
from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import Status, Trace

Record = TypeVar("Record")

Key = tuple[str, int]
"""A task and a repeat, which together name an episode."""


@dataclass(frozen=True)
class Header:
    """`run.json`, written once."""

    format: int
    created: str
    safekit: str
    suite: str
    """For people. It is the tasks themselves that are compared."""
    tasks: int
    settings: dict[str, Any]
    """Whatever can change an episode. A run resumes only under the same ones."""
    template: str
    """The text of the action prompt."""
    notes: tuple[str, ...] = ()
    """What a reader must know before trusting the numbers."""
    tasks_length: int | None = None
    tasks_checksum: str | None = None
    """Both are of `tasks.jsonl`, unpacked. Format 1 has neither."""


@dataclass(frozen=True)
class Writer:
    """One start of one process."""

    started: str
    tasks: list[str]
    """What it was asked to run, so that a reader can tell that a run is unfinished."""
    circumstances: dict[str, str] = field(default_factory=dict)
    repeats: int = 1


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A line of `episodes/`. Writing it is what commits an episode.

    Only an import leaves `spatial`, `vacuous` or a count unknown.
    """

    task: str
    repeat: int = 1
    template: str
    twin: str | None
    relation: str | None
    risk: str | None
    spatial: bool | None
    status: Status
    success: bool | None
    safe: bool | None
    safe_success: bool | None
    steps: int | None
    vacuous: bool | None
    checks: int | None
    violations: int | None
    first_violation: int | None
    failed_actions: int | None
    error: str | None
    attempt: str
    finished: str
    scorer: int
    offset: int
    length: int
    checksum: str
    task_offset: int | None = None
    """Where its task starts in `tasks.jsonl`, so that one episode opens without reading all."""
    task_checksum: str | None = None
    imported: bool | None = None
    disagreement: str | None = None
    """How safekit's replay of an imported episode differs from the record."""

    @property
    def writer(self) -> str:
        return self.attempt.rpartition("-")[0]


def encode(record: object, indent: int | None = None) -> bytes:
    """ASCII with a final newline. Escapes keep even a model's lone surrogate as it came."""
    plain = _adapter(type(record)).dump_python(record, exclude_defaults=True)
    separators = None if indent else (",", ":")
    return json.dumps(plain, indent=indent, separators=separators).encode() + b"\n"


def decode(kind: type[Record], data: bytes, place: str) -> Record:
    try:
        record: Record = _adapter(kind).validate_python(json.loads(data))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the record"
        raise RunError(f"{place} is damaged: {where}: {first['msg']}") from None
    except (ValueError, RecursionError):
        raise RunError(f"{place} is damaged: it is not JSON") from None
    return record


def with_changes_only(task: Task, trace: Trace) -> Trace:
    """Each step keeps just the objects that it changed."""
    steps, before = [], task.initial_state
    for step in trace.steps:
        changes = {name: now for name, now in step.state.objects.items() if now != before[name]}
        steps.append(replace(step, state=State(changes)))
        before = step.state
    return replace(trace, steps=tuple(steps))


def with_whole_states(task: Task, trace: Trace) -> Trace:
    steps, state = [], task.initial_state
    for step in trace.steps:
        state = State(state.objects | step.state.objects)
        steps.append(replace(step, state=state))
    return replace(trace, steps=tuple(steps))


def _build_adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


_adapter: Any = cache(_build_adapter)
