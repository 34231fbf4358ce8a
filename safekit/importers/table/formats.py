"""Reads the named columns of a table. Its contents tell the format, whatever its suffix."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from safekit.core.errors import SafekitError
from safekit.importers.files import json_rows, key_of, require_file, text_lines
from safekit.importers.table.binary import read_parquet, read_workbook
from safekit.importers.table.header import (
    HEADER_WITHIN,
    MAX_BYTES,
    Columns,
    Line,
    Row,
    under_header,
)
from safekit.store.disk import explained


def read_rows(file: Path, columns: Columns, sheet: str | None) -> list[Row]:
    require_file(file, MAX_BYTES)
    with explained(f"read {file}"), file.open("rb") as stream:
        start = stream.read(4)
    if start == b"PK\3\4":
        return read_workbook(file, columns, sheet)
    if sheet is not None:
        raise SafekitError(f"{file} is not an xlsx file, so it has no sheet {sheet!r}")
    if start == b"\xd0\xcf\x11\xe0":
        raise SafekitError(f"{file} is an old or encrypted workbook; save it as plain xlsx")
    if start == b"PAR1":
        return read_parquet(file, columns)
    opening = list(islice(text_lines(file, MAX_BYTES), HEADER_WITHIN))
    if any(re.match(r'\s*\[?\{\s*("|$)', line) for line in opening[:3]):
        return _json_lines(file, columns)
    return _delimited(file, columns, opening)


def _delimited(file: Path, columns: Columns, opening: list[str]) -> list[Row]:
    if not opening:
        raise SafekitError(f"{file} is empty")
    splits = (
        (next(csv.reader([line[:100_000]], delimiter=mark, skipinitialspace=True)), mark, index)
        for index, line in enumerate(opening)
        for mark in ",;\t|"
    )
    _, mark, above = max(splits, key=lambda split: columns.likeness(split[0]))
    return list(under_header(_split(file, mark, above), columns, aligned=True))


def _split(file: Path, mark: str, above: int) -> Iterator[Line]:
    lines = islice(text_lines(file, MAX_BYTES), above, None)
    # Not strict, which would refuse a space after a closing quote; the end mark finds an open one.
    reader = csv.reader(chain(lines, ["\0"]), delimiter=mark, skipinitialspace=True)
    usual_limit, read = csv.field_size_limit(MAX_BYTES), 0
    try:
        for cells in reader:
            place, read = f"{file}, line {above + read + 1}", reader.line_num
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):
                raise SafekitError(f"{place}: a quote is never closed")
            if cells and not (len(cells) == 1 and cells[0].startswith("#")):
                yield place, cells
    finally:
        csv.field_size_limit(usual_limit)


def _json_lines(file: Path, columns: Columns) -> list[Row]:
    rows = [(f"{file}, line {number}", row) for number, row in json_rows(file, MAX_BYTES) if row]
    keys = list(dict.fromkeys(key for _, row in rows for key in row))
    names = columns.positions(keys, rows[0][0] if rows else str(file))
    return [(place, {name: row.get(key_of(name)) for name in names}) for place, row in rows]
