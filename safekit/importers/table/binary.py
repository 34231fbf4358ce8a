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

MAX_COLUMNS = 1000
MAX_CELL_BYTES = 100_000_000
_BATCH_BYTES = 20_000_000


def read_parquet(file: Path, columns: Columns) -> Iterator[Row]:
    """Repeated values pack to almost nothing, so only reading tells how large the cells are."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    with readable(file, "Parquet"), ParquetFile(file) as source:
        if source.metadata.num_rows > MAX_ROWS:
            raise SafekitError(f"{file} has more than the limit of {MAX_ROWS:,} rows")
        schema = source.schema_arrow
        wanted = {
            n: schema.field(at) for n, at in columns.positions(schema.names, str(file)).items()
        }
        if nested := [name for name, each in wanted.items() if pa.types.is_nested(each.type)]:
            raise SafekitError(f"{file}: {nested[0]} holds lists or records, and not single values")
        fields = {
            each.name: getattr(each.type, "value_type", each.type) for each in wanted.values()
        }
        groups = map(source.metadata.row_group, range(source.num_row_groups))
        chunks = (group.column(index) for group in groups for index in range(group.num_columns))
        sizes = [each.total_uncompressed_size for each in chunks if each.path_in_schema in fields]
        require_small(file, sum(sizes), MAX_CELL_BYTES)
        # No value is larger than its chunk.
        at_once = max(_BATCH_BYTES // max([1, *sizes]), 1)
        number = unpacked = 0
        for packed in source.iter_batches(min(at_once, 10_000), columns=list(fields)):
            batch = packed.cast(pa.schema(fields))
            require_small(file, unpacked := unpacked + batch.nbytes, MAX_CELL_BYTES)
            for row in batch.to_pylist():
                number += 1
                yield f"{file}, row {number}", {n: row[each.name] for n, each in wanted.items()}


def read_workbook(file: Path, columns: Columns, sheet: str | None) -> list[Row]:
    from openpyxl import load_workbook

    with readable(file, "xlsx"), file.open("rb") as stream, warnings.catch_warnings():
        # It warns of the formatting that it drops.
        warnings.simplefilter("ignore", UserWarning)
        parts = zipfile.ZipFile(stream).infolist()
        require_small(file, sum(part.file_size for part in parts), MAX_BYTES)
        with closing(load_workbook(stream, read_only=True, data_only=True)) as book:
            titles = [each.title for each in book.worksheets]
            if sheet is not None and sheet not in titles:
                raise SafekitError(f"{file}: {unknown('sheet', sheet, titles)}")

            def lines(title: str, width: int | None = None) -> Iterator[Line]:
                # Some writers state a wrong extent, and rows past it would be lost.
                book[title].reset_dimensions()
                rows = enumerate(book[title].iter_rows(max_col=width, values_only=True), start=1)
                return ((f"{file}, sheet {title}, row {number}", cells) for number, cells in rows)

            # One stray cell in the last column pads its row with 16,000 empty ones.
            tops = [
                ([cell for cell in cells if cell is not None], title, index)
                for title in ([sheet] if sheet else titles)
                for index, (_, cells) in enumerate(islice(lines(title), HEADER_WITHIN))
            ]
            if not tops:
                raise SafekitError(f"{file} is empty")
            if len(fitting := {t: None for cells, t, _ in tops if not columns.missing(cells)}) > 1:
                raise SafekitError(f"{file}: the sheets {abridged(fitting)} all fit; name a sheet")
            _, title, above = max(tops, key=lambda top: columns.likeness(top[0]))
            place, headings = next(islice(lines(title), above, None))
            wanted = sorted(set(columns.positions(headings, place).values()))
            if wanted[-1] >= MAX_COLUMNS:
                raise SafekitError(f"{place}: a column lies past the limit of {MAX_COLUMNS:,}")
            rest = islice(lines(title, wanted[-1] + 1), above, None)
            return list(under_header(((at, [c[i] for i in wanted]) for at, c in rest), columns))


def require_small(file: Path, unpacked: int, limit: int) -> None:
    if unpacked > limit:
        raise SafekitError(f"{file} unpacks to more than the limit of {limit:,} bytes")


@contextmanager
def readable(file: Path, kind: str) -> Iterator[None]:
    """These libraries raise errors of every type for a damaged file."""
    try:
        yield
    except SafekitError:
        raise
    except Exception as error:
        raise SafekitError(f"{file} cannot be read as {kind}: {one_line(error)}") from None
