"""Keeps a table that was worked out from a run, as Parquet. The file is safe to delete."""

from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from platformdirs import user_cache_path
from pyarrow import parquet

from safekit.core.assets import asset_dir, is_bundled
from safekit.core.errors import RunError
from safekit.store.disk import write_whole


class Cache:
    def __init__(self, run: Path, name: str, key: str, schema: pa.Schema) -> None:
        """`key` names whatever the table was made from. Under another key, nothing is found."""
        shipped = is_bundled(run) or run.resolve().is_relative_to(asset_dir("cached_runs"))
        home = user_cache_path("safekit") / "cached_runs" / run.name if shipped else run / ".cache"
        self._file, self._schema = home / f"{name}.parquet", schema.with_metadata({"source": key})

    def read(self) -> pa.Table | None:
        with suppress(OSError, ValueError, pa.ArrowException):
            stored = parquet.ParquetFile(self._file, page_checksum_verification=True)
            found = stored.schema_arrow
            if found.metadata == self._schema.metadata and found.equals(self._schema):
                return stored.read()
        return None

    def write(self, table: pa.Table) -> None:
        # In a run from elsewhere, a link could lead to any of the user's folders.
        if self._file.parent.is_symlink():
            return
        sink, keyed = pa.BufferOutputStream(), table.replace_schema_metadata(self._schema.metadata)
        parquet.write_table(keyed, sink, write_page_checksum=True)
        # The folder may be read-only.
        with suppress(RunError):
            write_whole(self._file, sink.getvalue().to_pybytes())
            write_whole(self._file.with_name(".gitignore"), b"*\n")
