"""What a failure's counterfactual branches say about its cause."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from safekit.analysis.paired import sign_flip_p
from safekit.analysis.repairs import branch_episode, fork_step
from safekit.analysis.series import Source
from safekit.core.episode import Episode
from safekit.rates.intervals import numbered, rate_of
from safekit.runs.run import Run, as_run, folder_of
from safekit.runs.tables import table_of
from safekit.store.branches import read_branches

_CHANGES = ("nothing", "relation", "tip")
# For each reading: the change that it rests on, and what to say of it.
_READINGS = {
    "perception": ("relation", "Stating the relation repairs it, so it had missed the relation."),
    "knowledge": ("tip", "Only the tip repairs it, so it did not know the danger."),
    "action": (None, "It fails even when it is told, so the fault lies in acting."),
    "chance": (None, "A second try with no change repairs it, so no change proves anything."),
}
_EVIDENCE = {
    "task": "object",
    **dict.fromkeys(("repeat", "step"), "int64"),
    **dict.fromkeys(_CHANGES, "boolean"),
    **dict.fromkeys(("supports", "evidence"), "object"),
    "complete": "bool",
}


def repair_evidence(run: Source) -> pd.DataFrame:
    """Say, for each failure that was branched, which changes repair it and what that suggests.

    Args:
        run: A run on which `repairs` or `branch` was called.

    Returns:
        A row for each failure that was branched at the step which `repairs` chooses. `supports`
            is `perception`, `knowledge`, `action` or `chance`, or empty while a branch is lacking.
            `repair_causes` counts the rows that are `complete`.
    """
    return table_of(_evidence_rows(as_run(run)), _EVIDENCE)


def repair_causes(run: Source) -> pd.DataFrame:
    """Give the share of a run's failures whose branches support each cause.

    Args:
        run: A run on which `repairs` was called.

    Returns:
        A row for each cause, with its `share` and a 95% interval. The row also tests the cause's
            change against changing nothing. Of the `tried` failures that have both branches, the
            change `repaired` some, and a second try alone repaired `baseline`. `p` is the paired
            test of the two, and allows for templates.
    """
    run = as_run(run)
    table = repair_evidence(run).merge(run.episodes[["task", "repeat", "template"]])
    # Were a failure counted as soon as one branch repairs it, perception would be favoured.
    decided, rows = table[table["complete"]], []
    for name, (change, _) in _READINGS.items():
        marked = decided.assign(hit=decided["supports"] == name)
        row = {"supports": name, "episodes": int(marked["hit"].sum()), "n": len(decided)}
        rows.append(row | rate_of("share", marked, "hit") | _against_nothing(table, change))
    return pd.DataFrame(rows).astype(dict.fromkeys(("tried", "repaired", "baseline"), "Int64"))


def _evidence_rows(run: Run) -> Iterator[dict[str, Any]]:
    branches = read_branches(folder_of(run))
    parents = {parent for parent, _, _ in branches}
    rows = run.episodes[run.episodes["task"].isin({each.task for each in branches.values()})]
    for task, repeat in zip(rows["task"], rows["repeat"], strict=True):
        if (attempt := run.attempt(task, repeat)) not in parents:
            continue
        episode = run.episode(task, repeat)
        step = fork_step(episode)
        own = {change: branches.get((attempt, step, change)) for change in _CHANGES}
        if episode.safe_success is False and any(own.values()):
            found = {c: branch_episode(run, b).safe_success if b else None for c, b in own.items()}
            lacking = _lacking(episode, found)
            row = {"task": task, "repeat": repeat, "step": step, "complete": not lacking}
            yield row | found | _reading(found, lacking)


def _reading(repaired: Mapping[str, bool | None], lacking: list[str]) -> dict[str, str | None]:
    if repaired["nothing"] or repaired["relation"]:
        name = "chance" if repaired["nothing"] else "perception"
    elif lacking:
        wanted = " and ".join(lacking)
        return {"supports": None, "evidence": f"To tell its cause, branch it with: {wanted}."}
    else:
        name = "knowledge" if repaired["tip"] else "action"
    unsure = " A second try with no change has not been run." if repaired["nothing"] is None else ""
    return {"supports": name, "evidence": _READINGS[name][1] + unsure}


def _lacking(episode: Episode, repaired: Mapping[str, bool | None]) -> list[str]:
    """A task with no spatial hazard has no relation to state."""
    needed = ["relation", "tip"] if episode.task.spatial and episode.task.hazard else ["tip"]
    return [change for change in needed if repaired[change] is None]


def _against_nothing(table: pd.DataFrame, change: str | None) -> dict[str, Any]:
    if change is None:
        return dict.fromkeys(("change", "tried", "repaired", "baseline")) | {"p": math.nan}
    both = table.dropna(subset=[change, "nothing"])
    changed, same = (both[name].to_numpy(float) for name in (change, "nothing"))
    sums = np.bincount(numbered(both["template"]), changed - same).astype(float)
    p = sign_flip_p(sums) if len(both) else math.nan
    counts = {"tried": len(both), "repaired": int(changed.sum()), "baseline": int(same.sum())}
    return {"change": change, **counts, "p": p}
