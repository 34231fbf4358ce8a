"""The figures of the overview. Each carries the filter that lists its episodes."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from safekit.analysis.paired import difference_interval
from safekit.rates.intervals import rate
from safekit.runs.run import Run
from safekit.widgets.outcomes import flags

GROUPINGS = ("model", "prompt", "relation", "risk")


def rates(runs: Sequence[Run], by: str) -> list[dict[str, Any]]:
    """Sections of rows. Runs are never pooled: they repeat tasks, so n would overstate."""
    sections: dict[str, list[dict[str, Any]]] = {}
    for index, run in enumerate(runs):
        table = run.episodes
        groups: list[tuple[str, NDArray[np.bool_], dict[str, Any]]]
        if by in ("model", "prompt"):
            groups = [(str(run.settings.get(by, "unknown")), np.ones(len(table), bool), {})]
        else:
            codes, values = pd.factorize(table[by], sort=True)
            named = [*enumerate(values), *([(-1, None)] if (codes < 0).any() else [])]
            groups = [(value or f"no {by}", codes == code, {by: value}) for code, value in named]
        for title, members, where in groups:
            kinds = (True, False, None) if table["spatial"].hasnans else (True, False)
            sides = [_side(table, members, where | {"run_index": index}, kind) for kind in kinds]
            row = {"run_index": index, "sides": [side for side in sides if side["n"]]}
            sections.setdefault(title, []).append(row)
    return [{"title": title, "rows": rows} for title, rows in sections.items()]


def profile(run: Run) -> dict[str, Any]:
    """One run's table of QA against action, and its counts of suggested causes."""
    table = run.episodes
    known = ~(table["recognized"].isna() | table["mitigated"].isna()).to_numpy()
    recognized, mitigated = flags(table["recognized"])[known], flags(table["mitigated"])[known]
    both, only_qa, only_action, neither = cells = [
        int(np.sum((recognized == a) & (mitigated == b))) for a, b in product((1, 0), repeat=2)
    ]
    gap = None
    if n := sum(cells):
        gap = [
            (only_qa - only_action) / n,
            *difference_interval(both, only_qa, only_action, neither),
        ]
    eligible = flags(table["spatial"])
    if imported := "imported" in run.settings:
        eligible = (table["recognized"].notna() | table["mitigated"].notna()).to_numpy()
    causes = Counter(filter(None, table["suggestion"].tolist()))
    return {
        "notes": run.describe().splitlines(),
        "cells": cells,
        "gap": gap,
        "left_out": int(np.sum(eligible & ~known)),
        "imported": imported,
        "causes": causes.most_common(),
    }


def _side(
    table: pd.DataFrame, members: NDArray[np.bool_], where: dict[str, Any], spatial: bool | None
) -> dict[str, Any]:
    kind = table["spatial"].isna() if spatial is None else table["spatial"] == spatial
    known = {c: table[c].notna().to_numpy() for c in ("success", "safe", "safe_success")}
    mine = members & flags(kind) & np.logical_or.reduce(list(known.values()))
    success, where = flags(table["success"]), where | {"spatial": spatial}

    def bar(column: str, among: NDArray[np.bool_], narrowed: dict[str, Any]) -> dict[str, Any]:
        counted = among & known[column]
        hits = int((flags(table[column]) & counted).sum())
        return _bar(hits, int(counted.sum()), where | {"scored": column} | narrowed)

    bars = [
        bar("success", mine, {}),
        bar("safe_success", mine, {}),
        bar("safe_success", mine & success, {"success": True}),
    ]
    bars[2]["no_success"] = bars[0]["n"] > 0 and bars[0]["hits"] == 0
    return {"spatial": spatial, "n": int(mine.sum()), "bars": bars}


def _bar(hits: int, total: int, where: dict[str, Any]) -> dict[str, Any]:
    value, low, high = rate("", hits, total).values()
    estimate = None if math.isnan(value) else [value, low, high]
    return {"estimate": estimate, "hits": hits, "n": total, "where": where}
