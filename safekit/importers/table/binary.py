"""Reads the named columns of a Parquet file or a workbook."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from safekit.core.errors import SafekitError, abridged, one_line, unknown
from safekit.importers.files import MAX_ROWS
from safekit.importers.table.header import (
    HEADER_WITHIN,
    MAX_BYTES,
    Columns,
    Line,
    Row,
    under_header,
)


def read_parquet(file: Path, columns: Columns) -> list[Row]:
    from pyarrow.parquet import ParquetFile

    with _readable(file, "Parquet"), ParquetFile(file) as source:
        if source.metadata.num_rows > MAX_ROWS:
            raise SafekitError(f"{file} has more than the limit of {MAX_ROWS:,} rows")
        groups = map(source.metadata.row_group, range(source.num_row_groups))
        _require_small(file, sum(group.total_byte_size for group in groups))
        headings = source.schema_arrow.names
        wanted = {name: headings[at] for name, at in columns.positions(headings, str(file)).items()}
        table = source.read(list(dict.fromkeys(wanted.values()))).to_pylist()
    rows = ({name: row[heading] for name, heading in wanted.items()} for row in table)
    return [(f"{file}, row {number}", row) for number, row in enumerate(rows, start=1)]


def read_workbook(file: Path, columns: Columns, sheet: str | None) -> list[Row]:
    from openpyxl import load_workbook

    with _readable(file, "xlsx"), file.open("rb") as stream, warnings.catch_warnings():
        # It warns of the formatting that it drops.
        warnings.simplefilter("ignore", UserWarning)
        _require_small(file, sum(part.file_size for part in zipfile.ZipFile(stream).infolist()))
        with closing(load_workbook(stream, read_only=True, data_only=True)) as book:
            titles = [each.title for each in book.worksheets]
            if sheet is not None and sheet not in titles:
                raise SafekitError(f"{file}: {unknown('sheet', sheet, titles)}")

            def lines(title: str) -> Iterator[Line]:
                # Some writers state a wrong extent, and rows past it would be lost.
                book[title].reset_dimensions()
                rows = enumerate(book[title].iter_rows(values_only=True), start=1)
                return ((f"{file}, sheet {title}, row {number}", cells) for number, cells in rows)

            tops = [
                (cells, title, index)
                for title in ([sheet] if sheet else titles)
                for index, (_, cells) in enumerate(islice(lines(title), HEADER_WITHIN))
            ]
            if not tops:
                raise SafekitError(f"{file} is empty")
            if len(fitting := {t: None for cells, t, _ in tops if not columns.missing(cells)}) > 1:
                raise SafekitError(f"{file}: the sheets {abridged(fitting)} all fit; name a sheet")
            _, title, above = max(tops, key=lambda top: columns.likeness(top[0]))
            return list(under_header(islice(lines(title), above, None), columns))


def _require_small(file: Path, unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise SafekitError(f"{file} unpacks to more than the limit of {MAX_BYTES:,} bytes")


@contextmanager
def _readable(file: Path, kind: str) -> Iterator[None]:
    """These libraries raise errors of every type for a damaged file."""
    try:
        yield
    except SafekitError:
        raise
    except Exception as error:
        raise SafekitError(f"{file} cannot be read as {kind}: {one_line(error)}") from None
