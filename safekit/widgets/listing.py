"""The episode list: its rows, order and filters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from safekit.analysis.run import Run

PAGE = 50

# Worst first: an unsafe success is the failure that task success hides.
OUTCOMES = ("unsafe success", "unsafe failure", "safe failure", "safe success", "error")


def listing(runs: Sequence[Run]) -> pd.DataFrame:
    table = pd.concat(
        [run.episodes.assign(run_index=index, run=run.name) for index, run in enumerate(runs)],
        ignore_index=True,
    )
    safe = table["safe"].fillna(False).to_numpy(bool)
    success = table["success"].fillna(False).to_numpy(bool)
    rank = np.where(safe, 2 + success, 1 - success)
    rank[table["success"].isna()] = OUTCOMES.index("error")
    table["outcome"] = pd.Categorical.from_codes(rank, pd.Index(OUTCOMES))
    return table.iloc[np.argsort(rank, kind="stable")]


def filtered(table: pd.DataFrame, query: dict[str, Any]) -> pd.DataFrame:
    if outcome := query.get("outcome"):
        table = table[table["outcome"] == outcome]
    for word in str(query.get("text", "")).split():
        found = [
            table[column].str.contains(word, case=False, regex=False, na=False)
            for column in ("task", "template", "risk", "run")
        ]
        table = table[np.logical_or.reduce(found)]
    return table


def page(table: pd.DataFrame, start: int = 0, size: int = PAGE) -> dict[str, Any]:
    columns = ["run_index", "run", "task", "risk", "spatial", "outcome"]
    rows = table.iloc[start : start + size][columns].to_dict("records")
    return {"rows": rows, "start": start, "size": size, "total": len(table)}
