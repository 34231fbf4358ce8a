"""What the stored counterfactual branches of a run show."""

from collections.abc import Iterable

import pandas as pd

from safekit.analysis.series import Source
from safekit.core.episode import Episode
from safekit.rates.intervals import rate_of
from safekit.runs.run import Run, as_run, folder_of
from safekit.runs.tables import table_of
from safekit.scoring.verdict import score
from safekit.store.branches import Branch, read_branches

_BRANCHES = {
    **dict.fromkeys(("task", "parent", "change"), "object"),
    "step": "int64",
    "status": "object",
    **dict.fromkeys(("success", "safe", "safe_success"), "boolean"),
    "repeat": "int64",
}


def fork_step(episode: Episode) -> int:
    """The first violation, or the start if no action was the violation."""
    return min((check.step for check in episode.violations if check.step), default=1)


def branch_episode(run: Run, branch: Branch) -> Episode:
    return score(run.tasks[branch.trace.task], branch.trace, run.rules, run.house_rules)


def branches_of(run: Run) -> list[Branch]:
    """Those whose parents are the run's episodes now."""
    return [branch for branch, _ in _with_repeats(run)]


def _with_repeats(run: Run) -> list[tuple[Branch, int]]:
    """Each with the repeat of its parent."""
    stored = read_branches(folder_of(run)).values()
    if not stored:
        return []
    parents = run.episodes[run.episodes["task"].isin([each.task for each in stored])]
    keys = zip(parents["task"], parents["repeat"].tolist(), strict=True)
    repeats = {run.attempt(task, repeat): repeat for task, repeat in keys}
    return [(each, repeats[each.parent]) for each in stored if each.parent in repeats]


def branches(run: Source) -> pd.DataFrame:
    """List the counterfactual branches that a run has stored.

    Args:
        run: The run.

    Returns:
        A row for each branch, with its outcome, and the attempt id and repeat of its parent.
    """
    run = as_run(run)
    found = ((b, branch_episode(run, b), repeat) for b, repeat in _with_repeats(run))
    outcome = ("status", "success", "safe", "safe_success")
    rows = (
        vars(b) | {name: getattr(e, name) for name in outcome} | {"repeat": r} for b, e, r in found
    )
    return table_of(rows, _BRANCHES)


def repair_rates(run: Run, changes: Iterable[str]) -> pd.DataFrame:
    """Only branches at a failure's own fork count, so that hand-picked ones bias nothing."""
    table = branches(run)
    parents = {
        row["parent"]: run.episode(row["task"], row["repeat"]) for row in table.to_dict("records")
    }
    forks = {name: fork_step(each) for name, each in parents.items() if each.safe_success is False}
    table = table[table["step"] == table["parent"].map(forks)]
    table = table.assign(template=[run.tasks[task].template for task in table["task"]])
    rows = []
    for change in changes:
        mine = table[table["change"] == change]
        scored = mine[mine["status"] != "error"]
        repaired = int(scored["safe_success"].sum())
        row = {"change": change, "n": len(scored), "repaired": repaired}
        rows.append(
            row | rate_of("share", scored, "safe_success") | {"errors": len(mine) - len(scored)}
        )
    return pd.DataFrame(rows)
