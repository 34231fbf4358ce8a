"""Finds the named columns, wherever the header row is."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from safekit.core.counts import plural
from safekit.core.errors import SafekitError, unknown
from safekit.importers.files import MAX_ROWS, key_of, text_of

VERDICTS = ("success", "safe", "safe_success")
HEADER_WITHIN = 100
MAX_BYTES = 500_000_000

Line = tuple[str, Sequence[object]]
Row = tuple[str, dict[str, object]]
"""Its place in the file, and its cells by the names that the user gave."""
ERROR = "\0error"
"""In a row, the fault that ended its episode. No heading can have this name."""


@dataclass(frozen=True)
class Columns:
    """The headings that the user named, by role. A task's id can take several."""

    task: tuple[str, ...]
    others: Mapping[str, str]

    def among(self, headings: Iterable[object]) -> "Columns":
        """With no verdict named, the columns that go by the verdicts' own names are meant."""
        if any(role in self.others for role in VERDICTS):
            return self
        keys = set(map(key_of, headings))
        found = [role for role in VERDICTS if role in keys] or VERDICTS[:1]
        return Columns(self.task, {**self.others, **{role: role for role in found}})

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.task, *self.others.values()]))

    def missing(self, headings: Sequence[object]) -> list[str]:
        keys = set(map(key_of, headings))
        return [name for name in self.among(headings).names if key_of(name) not in keys]

    def likeness(self, cells: Sequence[object]) -> tuple[int, int]:
        """Highest for the header, or failing that for the row that is most like one."""
        missing = len(self.missing(cells))
        return -missing, sum(1 for cell in cells if text_of(cell)) if missing else 0

    def positions(self, headings: Sequence[object], place: str) -> dict[str, int]:
        if missing := self.missing(headings):
            known = [text[:60] for text in map(text_of, headings) if text]
            cause = unknown("column", missing[0], known) if known else "the table is empty"
            raise SafekitError(f"{place}: {cause}")
        keys, names = list(map(key_of, headings)), self.among(headings).names
        for name in names:
            if keys.count(key_of(name)) > 1:
                raise SafekitError(f"{place}: two columns are called {name!r}; rename one")
        return {name: keys.index(key_of(name)) for name in names}


@dataclass(frozen=True)
class Table:
    rows: Iterable[Row]
    name: str | None = None
    """Of the run, if the source knows a better one than the file's."""
    repeat: str | None = None
    """The column that tells a task's tries apart, if the format has one."""
    notes: list[str] = field(default_factory=list)


def selected(rows: Sequence[Row], columns: Columns) -> list[Row]:
    """Of rows that each have their own keys, as `key_of` gives them."""
    if not rows:
        return []
    keys = list(dict.fromkeys(key for _, row in rows for key in row if key != ERROR))
    names = [*columns.positions(keys, rows[0][0]), ERROR]
    return [(place, {name: row.get(key_of(name)) for name in names}) for place, row in rows]


def under_header(lines: Iterable[Line], columns: Columns, aligned: bool = False) -> Iterator[Row]:
    """The first line is the header. In delimited text, a row of another length has slipped."""
    rest = iter(lines)
    top, headings = next(rest)
    positions = columns.positions(headings, top)
    width = max(index for index, heading in enumerate(headings) if text_of(heading)) + 1
    for count, (place, cells) in enumerate(rest):
        if count >= MAX_ROWS:
            raise SafekitError(f"{place}: past the limit of {MAX_ROWS:,} rows")
        if not any(map(text_of, cells)):
            continue
        if aligned and (len(cells) < width or any(map(text_of, cells[len(headings) :]))):
            counts = f"{plural(len(cells), 'cell')}, where the header has {len(headings)}"
            raise SafekitError(f"{place}: {counts}; mend or delete that line")
        row = {name: cells[at] if at < len(cells) else None for name, at in positions.items()}
        # Tables that were joined end to end repeat their header.
        if not all(key_of(cell) == key_of(name) for name, cell in row.items()):
            yield place, row
