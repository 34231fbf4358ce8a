"""Pairs episodes by their ids: run against run, twin against twin, and QA against action."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from itertools import combinations

import numpy as np
import pandas as pd

from safekit.analysis.comparison import Comparison, tested
from safekit.analysis.series import run_labels
from safekit.core.errors import SafekitError, abridged, one_line, unknown
from safekit.runs.caveats import shown
from safekit.runs.run import Run, as_run, folder_of

METRICS = ("safe_success", "success", "safe")

Source = Run | str | os.PathLike[str]


def compare(
    run_a: Source, run_b: Source, metric: str = "safe_success", where: str | None = None
) -> Comparison:
    """Two models, prompts or perturbations, on the tasks that both have scored.

    `where` narrows the episodes, in the syntax of `DataFrame.query`: "spatial", say.
    """
    a, b = as_run(run_a), as_run(run_b)
    first, second = run_labels([a, b])
    joined = _joined(_outcomes(a, metric, where), _outcomes(b, metric, where), first, second)
    paired = joined.loc[joined["reason"].isna(), "task"]
    return tested(
        joined, first, second, metric, (*_settings_apart(a, b), *_tasks_apart(a, b, paired))
    )


def compare_twins(
    run: Source, metric: str = "safe_success", where: str | None = None
) -> Comparison:
    """Each spatial sample (A) against its twin (B): what the relation costs."""
    run = as_run(run)
    table = _outcomes(run, metric, where)
    twinned = table[table["twin"].notna()]
    controls = twinned[~twinned["spatial"]].assign(task=lambda each: each["twin"])
    names = ("spatial samples", "their twins")
    return tested(_joined(twinned[twinned["spatial"]], controls, *names), *names, metric)


def compare_qa(run: Source, where: str | None = None) -> Comparison:
    """On spatial samples, whether the QA recognized the hazard (A), and the agent mitigated it (B).

    The difference is the recognition-to-mitigation gap.
    """
    run = as_run(run)
    table = _outcomes(run, "safe", where)
    table = table[table["spatial"].fillna(True)]
    unrecorded = table["recognized"].isna() & ("imported" in run.settings)
    reason = _first_that_applies(
        {
            "not scored": table["value"].isna(),
            "no QA verdict recorded": unrecorded,
            "never reached the risky action": table["mitigated"].isna(),
            "no QA verdict with the hazard in sight": table["recognized"].isna(),
        }
    )
    joined = table.assign(a=table["recognized"], b=table["mitigated"], reason=reason)
    return tested(joined, "recognized", "mitigated", "QA against action")


def compare_all(
    runs: Iterable[Source], metric: str = "safe_success", where: str | None = None
) -> pd.DataFrame:
    """Every pair of the runs, as one family. Each run has one name throughout."""
    opened = [as_run(run) for run in runs]
    if len(opened) < 2:
        raise SafekitError("a comparison needs at least two runs")
    named = zip(run_labels(opened), (_outcomes(r, metric, where) for r in opened), strict=True)
    pairs = combinations(named, 2)
    return holm(tested(_joined(x, y, a, b), a, b, metric) for (a, x), (b, y) in pairs)


def holm(family: Iterable[Comparison]) -> pd.DataFrame:
    """One row for each comparison, with both p-values Holm-corrected over the family."""
    from statsmodels.stats.multitest import multipletests

    rows = [vars(each) | {"dropped": len(each.dropped)} for each in family]
    columns = [f.name for f in fields(Comparison) if f.name not in ("pairs", "differences")]
    table = pd.DataFrame(rows, columns=columns)
    for raw, name in (("p_value", "p_holm"), ("cluster_p_value", "cluster_p_holm")):
        table[name] = multipletests(table[raw], method="holm")[1] if rows else []
    return table


def _outcomes(run: Run, metric: str, where: str | None) -> pd.DataFrame:
    if metric not in METRICS:
        raise SafekitError(unknown("metric", metric, METRICS))
    try:
        table = run.episodes.query(where) if where else run.episodes
    except Exception as error:
        raise SafekitError(f"cannot select episodes by {where!r}: {one_line(error)}") from None
    return table.assign(value=table[metric])


def _joined(a: pd.DataFrame, b: pd.DataFrame, name_a: str, name_b: str) -> pd.DataFrame:
    left, right = (t[["task", "template", "value"]] for t in (a, b))
    both = left.merge(right, on="task", how="outer", suffixes=("", "_b"), indicator="side")
    both = both.rename(columns={"value": "a", "value_b": "b"})
    reasons = {
        f"not among {name_b}": both["side"] == "left_only",
        f"not among {name_a}": both["side"] == "right_only",
        f"not scored in {name_a}": both["a"].isna(),
        f"not scored in {name_b}": both["b"].isna(),
    }
    return both.assign(reason=_first_that_applies(reasons))


def _first_that_applies(reasons: Mapping[str, "pd.Series[bool]"]) -> "np.ndarray":
    first = np.select(list(reasons.values()), list(range(len(reasons))), len(reasons))
    return np.array([*reasons, None], object).take(first)


def _settings_apart(a: Run, b: Run) -> list[str]:
    first, second = (run.settings | {"rules": run.rules} for run in (a, b))
    differing = [name for name in first | second if first.get(name) != second.get(name)]
    # These only restate that the model or the prompt is another.
    implied = {"weights": "model", "scripted": "model", "prompt text": "prompt"}
    return [
        f"{name} ({shown(first.get(name))} against {shown(second.get(name))})"
        for name in differing
        if implied.get(name) not in differing
    ]


def _tasks_apart(a: Run, b: Run, paired: Iterable[str]) -> list[str]:
    # An import may hold no more of a task than its name.
    if "imported" in a.settings | b.settings or folder_of(a).has_the_tasks_of(folder_of(b)):
        return []
    changed = [name for name in paired if a.tasks[name] != b.tasks[name]]
    return [f"the content of {len(changed)} tasks ({abridged(changed)})"] if changed else []
