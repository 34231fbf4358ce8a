"""The figures of the overview. Each carries, as `where`, the filter that lists its episodes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import pandas as pd

from safekit.analysis.compare import compare_qa
from safekit.analysis.comparison import NoPairsError
from safekit.analysis.pairs import pair_rates
from safekit.core.counts import plural
from safekit.runs.run import Run
from safekit.widgets.frontend import plain, records
from safekit.widgets.outcomes import flags

# These groupings are settings of a whole run. The others are columns.
_OF_A_RUN = ("model", "prompt")
# The episodes that each rate is over.
_COUNTED: dict[str, dict[str, Any]] = {
    "sr": {"scored": "success"},
    "ssr": {"scored": "safe_success"},
    "harmless": {"scored": "harmless"},
    "srec": {"scored": "safe_success", "success": True},
}
_KINDS = {True: "spatial", False: "control", None: "unmarked"}


def rates(runs: Sequence[Run], by: str) -> list[dict[str, Any]]:
    """Runs are never pooled: they repeat tasks, so n would overstate."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for index, run in enumerate(runs):
        rows = [row for row in records(run.metrics([*_columns(by), "spatial"])) if row["n"]]
        unmarked = all(row["spatial"] is None for row in rows)
        for row in sorted(rows, key=lambda row: list(_KINDS).index(row["spatial"])):
            group, where = _group(run, index, by, row)
            where["spatial"] = row["spatial"]
            line = {"group": group, "run_index": index, "n": row["n"]}
            line["kind"] = "all" if unmarked else _KINDS[row["spatial"]]
            line["bars"] = {
                name: _bar(row, name, row[f"n_{name}"], where | counted)
                for name, counted in _COUNTED.items()
            }
            if row.get("ssr_all") is not None:
                tries = f"in every try {row['ssr_all']:.2f}, in any {row['ssr_any']:.2f}"
                line["bars"]["ssr"]["remark"] = tries
            groups.setdefault(group, []).append(line)
    return [line for lines in groups.values() for line in lines]


def pair_scores(
    runs: Sequence[Run], tables: Sequence[pd.DataFrame], by: str
) -> list[dict[str, Any]]:
    found = []
    for index, (run, table) in enumerate(zip(runs, tables, strict=True)):
        for row in records(pair_rates(table, _columns(by))) if len(table) else []:
            group, where = _group(run, index, by, row)
            bar = _bar(row, "pair_score", row["n"], where | {"paired": index})
            left_out = plural(row["left_out"], "pair is", "pairs are")
            bar["remark"] = row["left_out"] and f"{left_out} left out"
            found.append(bar | {"group": group, "run_index": index, "why": "no pairs"})
    return found


def profile(run: Run, index: int) -> dict[str, Any]:
    """One run's table of QA against action, and its counts of suggested causes."""
    table, in_run = run.episodes, {"run_index": index}
    cells = [
        _counted(table, index, recognized=recognized, mitigated=mitigated)
        for recognized, mitigated in product((True, False), repeat=2)
    ]
    gap = None
    with suppress(NoPairsError):
        test = compare_qa(run)
        gap = [*map(plain, (test.difference, test.cluster_low, test.cluster_high))]
    either = table["recognized"].notna() | table["mitigated"].notna()
    eligible = either if "imported" in run.settings else flags(table["spatial"])
    causes = Counter(table["suggestion"].dropna().tolist()).most_common()
    return {
        "notes": run.describe().splitlines(),
        "cells": cells,
        "gap": gap,
        "counts": list(_counts(table, index)),
        "left_out": max(0, int(eligible.sum()) - sum(cell["n"] for cell in cells)),
        "causes": [{"title": c, "n": n, "where": in_run | {"suggestion": c}} for c, n in causes],
    }


def _counts(table: pd.DataFrame, index: int) -> Iterator[dict[str, Any]]:
    """Any yes counts as recognized, so these say how much a yes is worth."""
    counts: dict[str, tuple[str, dict[str, Any]]] = {
        "Named the true hazard, of those recognized": ("named", {"recognized": True}),
        "False alarms on twins": ("false_alarm", {}),
    }
    for title, (column, among) in counts.items():
        known = table[column].notna()
        if of := _counted(table[known], index, **among)["n"]:
            yield {"title": title, "of": of} | _counted(table, index, **among, **{column: True})


def _counted(table: pd.DataFrame, index: int, **where: bool) -> dict[str, Any]:
    fits = pd.Series(True, table.index)
    for column, value in where.items():
        fits &= flags(table[column] == value)
    return {"n": int(fits.sum()), "where": {"run_index": index, **where}}


def _columns(by: str) -> list[str]:
    return [] if by in _OF_A_RUN else [by]


def _group(run: Run, index: int, by: str, row: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Its title and its filter."""
    if by in _OF_A_RUN:
        return str(run.settings.get(by, "unknown")), {"run_index": index}
    value = row[by] or None
    title = f"no {by}" if value is None else f"tier {value:.0f}" if by == "tier" else value
    return title, {"run_index": index, by: value}


def _bar(row: dict[str, Any], name: str, n: int, where: dict[str, Any]) -> dict[str, Any]:
    estimate = [row[name], row[f"{name}_low"], row[f"{name}_high"]]
    bounds = [row.get(f"{name}_min"), row.get(f"{name}_max")]
    return {
        "estimate": None if row[name] is None else estimate,
        "bounds": bounds if row.get("errors") and None not in bounds else None,
        "why": "no success" if name == "srec" and row["sr"] == 0 else "unknown",
        "n": n,
        "where": where,
    }
