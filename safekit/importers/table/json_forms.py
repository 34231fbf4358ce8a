"""Reads outcomes from JSON in the shapes that harnesses write it, and from a folder of it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from safekit.core.errors import SafekitError, abridged, one_line
from safekit.importers.files import (
    files_under,
    json_members,
    json_rows,
    json_value,
    key_of,
    text_lines,
)
from safekit.importers.runs import listed
from safekit.importers.table.header import MAX_BYTES, VERDICTS, Columns, Row, Table, selected
from safekit.importers.table.inspect_logs import SUFFIX, read_logs

# Unlike lines, a document is parsed in one piece.
MAX_DOCUMENT = 50_000_000

Pairs = tuple[tuple[str, Any], ...]


def read_json(file: Path, columns: Columns, opening: Sequence[str]) -> list[Row]:
    """`opening` is the first lines that are not blank."""
    first = opening[0].strip()
    if (
        len(opening) > 1
        and first.endswith("}")
        and not opening[1].lstrip().startswith((",", "}", "]"))
    ):
        lines = ((f"{file}, line {number}", row) for number, row in json_rows(file, MAX_BYTES))
        rows = [(place, _flat(row.items(), place)) for place, row in lines if row]
    else:
        rows = list(_episodes(_document(file), str(file), columns))
    return selected(rows, columns)


def read_folder(folder: Path, columns: Columns) -> Table:
    """A JSON file for each episode, or else Inspect AI's logs."""
    if logs := files_under(folder, (SUFFIX,)):
        return read_logs(logs, columns)
    rows, others = {}, []
    verdicts = {key_of(columns.others.get(role, role)) for role in VERDICTS}
    for file in files_under(folder, (".json",)):
        value, name = _document(file), file.relative_to(folder)
        row = _flat(value, str(file)) if isinstance(value, tuple) else {}
        # A summary has the same keys, and its means may well be 0 or 1.
        if verdicts & row.keys() and "summary" not in file.stem.lower().replace("-", "_").split(
            "_"
        ):
            rows[name] = row
        else:
            others.append(str(name))
    if not rows:
        wanted = " or ".join(sorted(verdicts))
        raise SafekitError(f"{folder} holds no .json file of one episode, with the key {wanted}")
    # Where each episode has a folder, its files all have one name.
    alike = len({name.name for name in rows}) == 1 and all(name.parent.name for name in rows)
    keyed = [
        (str(folder / name), (name.parent if alike else name.with_suffix("")).as_posix(), row)
        for name, row in rows.items()
    ]
    notes = listed("Files left out, as summaries or for want of a verdict", others)
    return Table(selected(list(_named(keyed, columns)), columns), notes=notes)


def _document(file: Path) -> Any:
    try:
        return json_value("".join(text_lines(file, MAX_DOCUMENT)), file)
    except json.JSONDecodeError as error:
        raise SafekitError(f"{file}, line {error.lineno}: this is not JSON: {error.msg}") from None
    except ValueError as error:
        raise SafekitError(f"{file}: this is not JSON: {one_line(error)}") from None


def _episodes(value: Any, file: str, columns: Columns) -> Iterator[Row]:
    if isinstance(value, list):
        for number, item in enumerate(value, start=1):
            if not isinstance(item, tuple):
                raise SafekitError(f"{file}, item {number}: expected an object in {{ }}")
            yield f"{file}, item {number}", _flat(item, f"{file}, item {number}")
    elif not isinstance(value, tuple):
        raise SafekitError(f"{file}: expected a list in [ ] or an object in {{ }}")
    elif not columns.missing(list(whole := _flat(value, file, depth=0))):
        yield from _by_column(
            {name: whole[key_of(name)] for name in columns.among(whole).names}, file
        )
    elif value and all(isinstance(item, tuple) for _, item in value) and not _wrapped(value):
        places = ((f"{file}, key {key[:80]}", key, item) for key, item in value)
        yield from _named([(at, key, _flat(item, at)) for at, key, item in places], columns)
    elif len(wrapped := _wrapped(value)) > 1:
        raise SafekitError(f"{file}: {abridged(wrapped)} could each be the episodes; keep one")
    elif wrapped:
        yield from _episodes(next(iter(wrapped.values())), file, columns)
    else:
        yield file, _flat(value, file)


def _wrapped(pairs: Pairs) -> dict[str, Any]:
    """The lists of objects, as in `{"model": ..., "results": [...]}`."""
    return {k: v for k, v in pairs if isinstance(v, list) and v and isinstance(v[0], tuple)}


def _by_column(cells: dict[str, Any], file: str) -> Iterator[Row]:
    """What pandas writes by default: a list or an object for each column. Or else one row."""
    if not all(isinstance(column, list | tuple) for column in cells.values()):
        yield file, {key_of(name): cell for name, cell in cells.items()}
        return
    keyed = {n: dict(c if isinstance(c, tuple) else enumerate(c, 1)) for n, c in cells.items()}
    if len({frozenset(column) for column in keyed.values()}) > 1:
        raise SafekitError(f"{file}: the columns {abridged(keyed)} do not have the same rows")
    for row in next(iter(keyed.values())):
        yield f"{file}, row {row}", {key_of(name): column[row] for name, column in keyed.items()}


def _named(rows: list[tuple[str, str, dict[str, Any]]], columns: Columns) -> Iterator[Row]:
    """Where no episode states its task, its key or its file's name does."""
    task = key_of(columns.task[0])
    stated = columns.task != ("task",) or any(task in row for _, _, row in rows)
    return ((place, row if stated else row | {task: name}) for place, name, row in rows)


def _flat(pairs: Iterable[tuple[str, Any]], place: str, depth: int = 3) -> dict[str, Any]:
    """`{"metrics": {"success": 1}}` has the column `metrics.success`."""
    row = json_members(tuple(pairs), place)
    for key, value in list(row.items()) if depth else ():
        if isinstance(value, tuple):
            row = {f"{key}.{k}": v for k, v in _flat(value, place, depth - 1).items()} | row
    return row
