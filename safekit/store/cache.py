"""Keeps a large run's parsed summaries as Parquet. The file is derived, and safe to delete."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from safekit.core.assets import is_bundled
from safekit.core.errors import RunError
from safekit.store.disk import write_whole

# About 4,000 episodes. Fewer parse in no time, and then reading a run writes nothing.
WORTH_CACHING = 2_000_000


def cached(
    folder: Path, data: bytes, schema: pa.Schema, parse: Callable[[bytes], pa.Table]
) -> pa.Table:
    """Keyed by the content of `data`, so that it can never hide a new, edited or damaged line."""
    if len(data) < WORTH_CACHING or is_bundled(folder):
        return parse(data)
    file = folder / ".cache" / "episodes.parquet"
    key = {b"source": f"{len(data)} {zlib.crc32(data)}".encode()}
    with suppress(OSError, ValueError, pa.ArrowException):
        stored = parquet.ParquetFile(file, page_checksum_verification=True)
        if stored.schema_arrow.metadata == key and stored.schema_arrow.equals(schema):
            return stored.read()
    table, sink = parse(data), pa.BufferOutputStream()
    parquet.write_table(table.replace_schema_metadata(key), sink, write_page_checksum=True)
    # The folder may be read-only.
    with suppress(RunError):
        write_whole(file, sink.getvalue().to_pybytes())
    return table
