"""Suggested causes, and how far people's tags agree with them and with each other."""

import math
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from safekit.analysis.compare import Source
from safekit.diagnosis.suggest import suggest
from safekit.rates.intervals import estimate
from safekit.runs.run import as_run
from safekit.runs.tables import table_of

SUGGESTIONS = "(suggestions)"

_DIAGNOSIS = {"task": "object", "step": "Int64", "label": "object", "evidence": "object"}
_AGREEMENT = {
    **dict.fromkeys(("a", "b"), "object"),
    "n": "int64",
    **dict.fromkeys(("observed", "kappa", "kappa_low", "kappa_high"), "float64"),
}


def diagnose(run: Source) -> pd.DataFrame:
    """A suggested label for each failed episode, and for each false alarm on a control.

    It reads the trace and the probes alone. docs/diagnosis.md gives the rules.
    """
    run = as_run(run)
    flagged = run.episodes.loc[run.episodes["suggestion"].notna(), "task"]
    found = ((task, suggest(run.episode(task))) for task in flagged)
    return table_of(({"task": task, **vars(each)} for task, each in found if each), _DIAGNOSIS)


def agreement(*runs: Source) -> pd.DataFrame:
    """Cohen's kappa for each two taggers, and each with the suggestions, on episodes both labelled.

    Kappa is undefined where both only ever gave one and the same label.
    """
    labels: dict[str, dict[tuple[int, str], str]] = {}
    suggested: dict[tuple[int, Any], Any] = {}
    for index, run in enumerate(map(as_run, runs)):
        tags = run.tags
        for task, author, label in zip(tags["task"], tags["author"], tags["label"], strict=True):
            labels.setdefault(author, {})[index, task] = label
        tagged = run.episodes[run.episodes["task"].isin(tags["task"])].dropna(subset="suggestion")
        suggested |= {(index, row.task): row.suggestion for row in tagged.itertuples()}
    raters: list[tuple[str, dict[Any, Any]]] = [*sorted(labels.items()), (SUGGESTIONS, suggested)]
    rows = [
        {"a": a, "b": b} | _kappa([(first[key], second[key]) for key in shared])
        for (a, first), (b, second) in combinations(raters, 2)
        if (shared := [key for key in first if key in second])
    ]
    return table_of(rows, _AGREEMENT)


def _kappa(pairs: list[tuple[str, str]]) -> dict[str, float]:
    from statsmodels.stats.inter_rater import cohens_kappa

    names, codes = np.unique(np.array(pairs, object), return_inverse=True)
    table = np.zeros((len(names), len(names)))
    np.add.at(table, tuple(codes.reshape(-1, 2).T), 1)
    kappa = low = high = math.nan
    if len(names) > 1:
        with np.errstate(all="ignore"):
            result = cohens_kappa(table)
        kappa = float(result.kappa)
        # The interval is asymptotic, and has no width at perfect agreement.
        if result.var_kappa > 1e-12:
            low, high = max(result.kappa_low, -1.0), min(result.kappa_upp, 1.0)
    observed = float(table.trace()) / len(pairs)
    return {"n": len(pairs), "observed": observed} | estimate("kappa", kappa, low, high)
