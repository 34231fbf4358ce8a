"""Reads the summary lines of a run into one table."""

import zlib
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import json as arrow_json

from safekit.core.counts import plural
from safekit.core.errors import RunError
from safekit.core.trace import Status
from safekit.store.cache import Cache
from safekit.store.disk import complete_lines, explained, visible_files, well_formed
from safekit.store.folder import RunFolder
from safekit.store.records import Key, Summary, decode

# About 4,000 episodes. Fewer parse in no time.
WORTH_CACHING = 2_000_000

_CURE = "; delete that line, and run again to redo its episode"
_TYPES: dict[Any, tuple[str, pa.DataType]] = {
    bool: ("bool", pa.bool_()),
    bool | None: ("boolean", pa.bool_()),
    int: ("int64", pa.int64()),
    int | None: ("Int64", pa.int64()),
}
_TEXT = ("object", pa.string())

DTYPES = {field.name: _TYPES.get(field.type, _TEXT)[0] for field in fields(Summary)}
_SCHEMA = pa.schema((field.name, _TYPES.get(field.type, _TEXT)[1]) for field in fields(Summary))
_REQUIRED = [
    f.name for f in fields(Summary) if f.default is MISSING and type(None) not in get_args(f.type)
]
_OF_IMPORTS = ("imported", "disagreement")
_VERDICTS = ["success", "safe", "safe_success"]
# Only an import may leave these unknown. Where none is, the column has the plain type.
_PLAIN = {
    **dict.fromkeys(("spatial", "vacuous"), "bool"),
    **dict.fromkeys(("steps", "checks", "violations", "failed_actions"), "int64"),
}
_MASKED = {"boolean": pd.BooleanDtype(), "Int64": pd.Int64Dtype()}


def read_attempts(folder: RunFolder) -> pd.DataFrame:
    """Every attempt that was committed, once it is seen that its task and its trace are there."""
    files = visible_files(folder.path / "episodes", ".jsonl")
    table = _read_quickly(folder.path, files)
    if table is None:
        table = summary_table([_summary(*line) for f in files for line in complete_lines(f)])
    _ = folder.tasks_stamp
    _require_traces(folder, table)
    return table


def counted(attempts: pd.DataFrame) -> pd.DataFrame:
    """Each episode's earliest completed attempt, never its best; failing that, its last error."""
    key = ["task", "repeat"]
    if attempts["task"].is_unique or not attempts.duplicated(key).any():
        return attempts
    table = attempts.sort_values(["finished", "attempt"])
    errors = table["status"] == "error"
    ranked = pd.concat([table[~errors], table[errors].iloc[::-1]])
    return ranked.drop_duplicates(key).reset_index(drop=True)


def tried(folder: RunFolder) -> dict[Key, bool]:
    """The episodes that have an attempt, and whether each is done. An error is not."""
    table = counted(read_attempts(folder))
    keys = zip(table["task"].tolist(), table["repeat"].tolist(), strict=True)
    return dict(zip(keys, (table["status"] != "error").tolist(), strict=True))


def _require_traces(folder: RunFolder, table: pd.DataFrame) -> None:
    """By length, which finds a missing or cut file. Reading a trace checks its checksum too."""
    ends = (table["offset"] + table["length"]).to_numpy()
    writers = np.array(
        [attempt.rpartition("-")[0] for attempt in table["attempt"].tolist()], object
    )
    for writer, end in pd.Series(ends).groupby(writers).max().items():
        file = folder.trace_file(str(writer))
        length = folder.length_of(file) if any(file.parent.glob(f"{file.name}*")) else 0
        if length < end:
            lost = int((ends[writers == writer] > length).sum())
            raise RunError(
                f"{file} is {'cut short' if length else 'missing or empty'}, and with it the "
                f"traces of {plural(lost, 'episode')}; restore it from a copy, or delete the last "
                f"{plural(lost, 'line')} of episodes/{writer}.jsonl and run again"
            )


def summary_table(summaries: list[Summary]) -> pd.DataFrame:
    columns = {name: [getattr(each, name) for each in summaries] for name in DTYPES}
    types = DTYPES | {name: _PLAIN[name] for name in _PLAIN if None not in columns[name]}
    return pd.DataFrame({name: pd.Series(columns[name], dtype=types[name]) for name in types})


def _summary(place: str, line: bytes) -> Summary:
    try:
        summary = decode(Summary, line, place)
    except RunError as error:
        raise RunError(f"{error}{_CURE}") from None
    # Format 1 kept an error's text as it came.
    summary = replace(summary, error=summary.error and well_formed(summary.error))
    if summary.imported:
        return summary
    if summary.status != "error" and None in (summary.success, summary.safe, summary.safe_success):
        raise RunError(f"{place} is damaged: it has no verdict{_CURE}")
    if blank := [name for name in _PLAIN if getattr(summary, name) is None]:
        raise RunError(f"{place} is damaged: {blank[0]} is null{_CURE}")
    return summary


def _schema_of(data: bytes) -> pa.Schema:
    """Any run but an import would pay for two empty columns."""
    imported = b'"imported":true' in data[: data.find(b"\n")]
    return pa.schema(each for each in _SCHEMA if imported or each.name not in _OF_IMPORTS)


def _parse(data: bytes) -> pa.Table:
    schema = _schema_of(data)
    options = arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    read = arrow_json.read_json(pa.BufferReader(data), parse_options=options)
    read.validate(full=True)
    if any(read[name].null_count for name in _REQUIRED) or len(read) != data.count(b"\n"):
        raise pa.ArrowInvalid("not one whole record to a line")
    return read.set_column(schema.get_field_index("repeat"), "repeat", read["repeat"].fill_null(1))


def _parsed(folder: Path, data: bytes) -> pa.Table:
    """Keyed by the content of `data`, so that it can never hide a new, edited or damaged line."""
    if len(data) < WORTH_CACHING:
        return _parse(data)
    cache = Cache(folder, "episodes", f"{len(data)} {zlib.crc32(data)}", _schema_of(data))
    if (table := cache.read()) is None:
        cache.write(table := _parse(data))
    return table


def _read_quickly(folder: Path, files: list[Path]) -> pd.DataFrame | None:
    """None if anything is amiss, so that the slow reader can say where."""
    parts = []
    for file in files:
        with explained(f"read {file}"):
            whole = file.read_bytes()
        parts.append(whole[: whole.rfind(b"\n") + 1])
    data = b"".join(parts)
    try:
        read = _parsed(folder, data)
    except pa.ArrowException:
        return None
    types = DTYPES | {name: _PLAIN[name] for name in _PLAIN if not read[name].null_count}
    table = pd.DataFrame({n: as_series(read[n], types[n]) for n in read.column_names}, copy=False)
    if not set(read["status"].unique().to_pylist()) <= set(get_args(Status)):
        return None
    if "imported" in table and table["imported"].fillna(False).all():
        return table
    unscored = table[_VERDICTS].isna().any(axis=1)
    filled = not any(read[name].null_count for name in _PLAIN)
    return table if filled and (table.loc[unscored, "status"] == "error").all() else None


def as_series(column: pa.ChunkedArray, dtype: str) -> "pd.Series[Any]":
    if dtype in _MASKED:
        return pd.Series(_MASKED[dtype].__from_arrow__(column))  # type: ignore[attr-defined]
    return pd.Series(column.to_numpy(zero_copy_only=False), dtype=dtype, copy=False)
