"""Reads the named columns of a table. Its contents tell the format, whatever its suffix."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from safekit.core.errors import SafekitError
from safekit.importers.files import require_file, text_lines
from safekit.importers.table.binary import read_parquet, read_workbook
from safekit.importers.table.header import (
    HEADER_WITHIN,
    MAX_BYTES,
    Columns,
    Line,
    Row,
    Table,
    under_header,
)
from safekit.importers.table.inspect_logs import is_inspect_log, read_logs
from safekit.importers.table.json_forms import read_folder, read_json
from safekit.store.disk import explained

_JSON = re.compile(r'\s*+\[?\s*+\{\s*+("|\}|$)|\s*+\[\s*+\]?\s*+$')


def read_table(source: Path | pd.DataFrame, columns: Columns, sheet: str | None) -> Table:
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, columns)
    if source.is_dir():
        return read_folder(source, columns)
    if is_inspect_log(source):
        return read_logs([source], columns)
    require_file(source, MAX_BYTES)
    with explained(f"read {source}"), source.open("rb") as stream:
        start = stream.read(4)
    if start == b"PK\3\4":
        return Table(read_workbook(source, columns, sheet))
    if sheet is not None:
        raise SafekitError(f"{source} is not an xlsx file, so it has no sheet {sheet!r}")
    if start == b"\xd0\xcf\x11\xe0":
        raise SafekitError(f"{source} is an old or encrypted workbook; save it as plain xlsx")
    if start == b"PAR1":
        return Table(read_parquet(source, columns))
    opening = list(islice(text_lines(source, MAX_BYTES), HEADER_WITHIN))
    written = [line for line in opening if line.strip()]
    if any(map(_JSON.match, written[:3])):
        return Table(read_json(source, columns, written))
    return Table(_delimited(source, columns, opening))


def _from_frame(frame: pd.DataFrame, columns: Columns) -> Table:
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    positions = columns.positions(list(frame.columns), "the DataFrame")
    chosen = frame.iloc[:, list(positions.values())].astype(object)
    rows = enumerate(chosen.where(chosen.notna(), None).to_numpy().tolist(), start=1)
    return Table((f"the DataFrame, row {n}", dict(zip(positions, c, strict=True))) for n, c in rows)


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
