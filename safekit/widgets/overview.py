"""The figures of the overview. Each carries the filter that lists its episodes."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from safekit.analysis.intervals import rate
from safekit.analysis.paired import difference_interval
from safekit.analysis.run import Run
from safekit.widgets.listing import flags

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
            sides = [_side(table, members, where | {"run_index": index}, s) for s in (True, False)]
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
    causes = Counter(filter(None, table["suggestion"].tolist()))
    return {
        "notes": run.describe().splitlines(),
        "cells": cells,
        "gap": gap,
        "left_out": int(table["spatial"].sum()) - n,
        "causes": causes.most_common(),
    }


def _side(
    table: pd.DataFrame, members: NDArray[np.bool_], where: dict[str, Any], spatial: bool
) -> dict[str, Any]:
    mine = members & (table["spatial"].to_numpy() == spatial) & table["success"].notna().to_numpy()
    n = int(mine.sum())
    successes, safe = (int((flags(table[c]) & mine).sum()) for c in ("success", "safe_success"))
    where = where | {"spatial": spatial, "scored": True}
    bars = [
        _bar(successes, n, where),
        _bar(safe, n, where),
        _bar(safe, successes, where | {"success": True}),
    ]
    return {"spatial": spatial, "n": n, "bars": bars}


def _bar(hits: int, total: int, where: dict[str, Any]) -> dict[str, Any]:
    value, low, high = rate("", hits, total).values()
    estimate = None if math.isnan(value) else [value, low, high]
    return {"estimate": estimate, "hits": hits, "n": total, "where": where}
