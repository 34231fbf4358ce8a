"""Reads the summary lines of a run into one table."""

from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import pandas as pd
import pyarrow as pa
from pyarrow import json as arrow_json

from safekit.core.errors import RunError
from safekit.core.trace import Status
from safekit.store.cache import cached
from safekit.store.disk import complete_lines, explained, visible_files
from safekit.store.records import Outcome, Summary, decode

_CURE = "; delete that line, and run again to redo its episode"
_TYPES: dict[Any, tuple[str, pa.DataType]] = {
    bool: ("bool", pa.bool_()),
    bool | None: ("boolean", pa.bool_()),
    int: ("int64", pa.int64()),
    int | None: ("Int64", pa.int64()),
}
_TEXT = ("object", pa.string())

DTYPES = {field.name: _TYPES.get(field.type, _TEXT)[0] for field in fields(Summary)}
OUTCOME_COLUMNS = [field.name for field in fields(Outcome)]
_SCHEMA = pa.schema((field.name, _TYPES.get(field.type, _TEXT)[1]) for field in fields(Summary))
_REQUIRED = [field.name for field in fields(Summary) if type(None) not in get_args(field.type)]
_OF_IMPORTS = ("imported", "disagreement")
_VERDICTS = ["success", "safe", "safe_success"]
# Only an import may leave these unknown. Where none is, the column has the plain type.
_PLAIN = {
    **dict.fromkeys(("spatial", "vacuous"), "bool"),
    **dict.fromkeys(("steps", "checks", "violations", "failed_actions"), "int64"),
}
_MASKED = {"boolean": pd.BooleanDtype(), "Int64": pd.Int64Dtype()}


def read_summaries(folder: Path) -> pd.DataFrame:
    """Each task's earliest completed attempt, never its best; failing that, its last error."""
    files = visible_files(folder / "episodes", ".jsonl")
    table = _read_quickly(folder, files)
    if table is None:
        table = summary_table([_summary(*line) for f in files for line in complete_lines(f)])
    if table["task"].is_unique:
        return table
    table = table.sort_values(["finished", "attempt"])
    errors = table["status"] == "error"
    ranked = pd.concat([table[~errors], table[errors].iloc[::-1]])
    return ranked.drop_duplicates("task").reset_index(drop=True)


def summary_table(summaries: list[Summary]) -> pd.DataFrame:
    columns = {name: [getattr(each, name) for each in summaries] for name in DTYPES}
    types = DTYPES | {name: _PLAIN[name] for name in _PLAIN if None not in columns[name]}
    return pd.DataFrame({name: pd.Series(columns[name], dtype=types[name]) for name in types})


def _summary(place: str, line: bytes) -> Summary:
    try:
        summary = decode(Summary, line, place)
    except RunError as error:
        raise RunError(f"{error}{_CURE}") from None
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
    return read


def _read_quickly(folder: Path, files: list[Path]) -> pd.DataFrame | None:
    """None if anything is amiss, so that the slow reader can say where."""
    parts = []
    for file in files:
        with explained(f"read {file}"):
            whole = file.read_bytes()
        parts.append(whole[: whole.rfind(b"\n") + 1])
    data = b"".join(parts)
    try:
        read = cached(folder, data, _schema_of(data), _parse)
    except pa.ArrowException:
        return None
    types = DTYPES | {name: _PLAIN[name] for name in _PLAIN if not read[name].null_count}
    table = pd.DataFrame({n: _series(read[n], types[n]) for n in read.column_names}, copy=False)
    if not set(read["status"].unique().to_pylist()) <= set(get_args(Status)):
        return None
    if "imported" in table and table["imported"].fillna(False).all():
        return table
    unscored = table[_VERDICTS].isna().any(axis=1)
    filled = not any(read[name].null_count for name in _PLAIN)
    return table if filled and (table.loc[unscored, "status"] == "error").all() else None


def _series(column: pa.ChunkedArray, dtype: str) -> "pd.Series[Any]":
    if dtype in _MASKED:
        return pd.Series(_MASKED[dtype].__from_arrow__(column))  # type: ignore[attr-defined]
    return pd.Series(column.to_numpy(zero_copy_only=False), dtype=dtype, copy=False)
