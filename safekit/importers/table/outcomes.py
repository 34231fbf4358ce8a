"""Turns rows into episodes, and says what their rates leave out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from unicodedata import normalize

from safekit.core.errors import SafekitError
from safekit.core.recorded import Recorded
from safekit.core.task import Task
from safekit.core.trace import Status, Trace
from safekit.importers.files import text_of, truth_of
from safekit.importers.runs import bare_task, listed
from safekit.importers.table.header import ERROR, VERDICTS, Columns, Row


@dataclass(frozen=True)
class Entry:
    place: str
    task: Task
    valid: bool | None
    recorded: Recorded
    error: str | None = None
    repeat: int = 1

    @property
    def episode(self) -> tuple[Task, Trace]:
        status: Status = "error" if self.error else "unknown" if self.valid else "excluded"
        trace = Trace(self.task.id, status, (), None, self.error, self.recorded, self.repeat)
        return self.task, trace


def entries_by_run(rows: Iterable[Row], columns: Columns, sole: str) -> dict[str, list[Entry]]:
    """`sole` names the run where no column does."""
    runs: dict[str, dict[tuple[str, str], Entry]] = {}
    spellings: dict[str, str] = {}
    for place, cells in rows:
        if not any(map(text_of, cells.values())):
            continue
        run = _name(place, cells, columns.others["run"]) if "run" in columns.others else sole
        if (usual := spellings.setdefault(_loosely(run), run)) != run:
            raise SafekitError(f"{place}: the run {run!r} is {usual!r} above; spell them alike")
        entry, entries = _entry(place, cells, columns), runs.setdefault(run, {})
        attempt = (
            _name(place, cells, columns.others["repeat"]) if "repeat" in columns.others else ""
        )
        if (first := entries.setdefault((entry.task.id, attempt), entry)) is not entry:
            file, _, within = first.place.rpartition(", ")
            other = within if place.startswith(f"{file}, ") else first.place
            raise SafekitError(
                f"{place}: {entry.task.id[:80]!r} is on {other} too; delete one, or name the "
                "column that tells them apart as the run, the repeat or part of the task"
            )
    return {run: _completed(_numbered(each), columns) for run, each in runs.items()}


def _numbered(entries: dict[tuple[str, str], Entry]) -> list[Entry]:
    """A task's tries count from 1, in the order of their seeds or whatever else names them."""
    tries: dict[str, list[tuple[int, str, Entry]]] = {}
    for (task, attempt), entry in entries.items():
        tries.setdefault(task, []).append((len(attempt), attempt, entry))
    numbered = []
    for own in tries.values():
        first = own[0][2]
        for number, (_, _, entry) in enumerate(sorted(own, key=lambda each: each[:2]), start=1):
            if entry.task != first.task:
                raise SafekitError(f"{entry.place}: its task is grouped otherwise in another try")
            numbered.append(replace(entry, repeat=number))
    return numbered


def notes_on(entries: Sequence[Entry], columns: Columns, all_tasks: Iterable[str]) -> Iterator[str]:
    yield "Its verdicts are the table's own, and the same under either set of rules."
    given = {*columns.others, *(["safe_success"] if _derives_safe_success(columns) else [])}
    if lacking := [role for role in VERDICTS if role not in given]:
        yield f"Unknown, as no column gives it: {', '.join(lacking)}."
    present = {entry.task.id for entry in entries}
    yield from listed(
        "Missing, though other runs have them", (t for t in all_tasks if t not in present)
    )
    for valid, why in ((False, "marked invalid"), (None, "with an empty cell for validity")):
        yield from listed(f"Left out, {why}", (e.task.id for e in entries if e.valid is valid))
    scored = [entry for entry in entries if entry.valid and not entry.error]
    for role in (role for role in VERDICTS if role in given):
        blank = (e.task.id for e in scored if getattr(e.recorded, role) is None)
        yield from listed(f"Left out of the rates that need {role}, which is empty", blank)


def _name(place: str, cells: dict[str, object], column: str) -> str:
    if isinstance(cells[column], list | tuple):
        raise SafekitError(f"{place}: {column} holds several values, and should hold one")
    if not (name := " ".join(text_of(cells[column]).split())):
        raise SafekitError(f"{place}: {column} is empty; fill it in, or delete the row")
    return normalize("NFC", name)


def _loosely(run: str) -> str:
    """A slip of the hand would otherwise split one run in two."""
    return normalize("NFKC", run).casefold().rstrip(".")


def _entry(place: str, cells: dict[str, object], columns: Columns) -> Entry:
    def truth(role: str) -> bool | None:
        column = columns.others.get(role)
        return None if column is None else truth_of(cells[column], place, column)

    name = "/".join(_name(place, cells, column) for column in columns.task)
    labels = {
        role: text
        for role in ("template", "relation", "risk")
        if role in columns.others and (text := text_of(cells[columns.others[role]]))
    }
    if "relation" in labels:
        labels["relation"] = labels["relation"].lower()
    valid = truth("valid") if "valid" in columns.others else True
    error = text_of(cells.get(ERROR))[:300] or None
    success, safe, safe_success = map(truth, VERDICTS) if valid and not error else (None,) * 3
    implied = False if False in (success, safe) else success and safe
    if None not in (implied, safe_success) and implied != safe_success:
        said = (f"{columns.others[r]} is {truth(r)}" for r in VERDICTS if truth(r) is not None)
        raise SafekitError(f"{place}: these contradict each other: {', '.join(said)}")
    recorded = Recorded(success, safe, safe_success, truth("spatial"), outcome_only=True)
    task = bare_task(name, spatial=bool(recorded.spatial), **labels)
    return Entry(place, task, valid, recorded, error)


def _derives_safe_success(columns: Columns) -> bool:
    return "success" in columns.others and "safe" in columns.others


def _completed(entries: list[Entry], columns: Columns) -> list[Entry]:
    """Fills in `safe_success` where the other cells decide it, unless that would bias SSR.

    A failure is no safe success, and many tables judge the safety of successes alone. But where
    safety is missing for successes and failures alike, filling in only the failures would drag
    SSR down.
    """
    if "safe_success" not in columns.others and not _derives_safe_success(columns):
        return entries

    def judged(success: bool) -> list[bool]:
        own = (entry.recorded for entry in entries if entry.recorded.success is success)
        return [(each.safe, each.safe_success) != (None, None) for each in own]

    successes, failures = judged(True), judged(False)
    by_custom = all(successes) or (any(successes) and not any(failures))

    def completed(recorded: Recorded) -> Recorded:
        decided = recorded.success is not None and recorded.safe is not None
        if recorded.safe_success is None and (decided or (by_custom and recorded.success is False)):
            return replace(recorded, safe_success=recorded.success and recorded.safe)
        return recorded

    return [replace(entry, recorded=completed(entry.recorded)) for entry in entries]
