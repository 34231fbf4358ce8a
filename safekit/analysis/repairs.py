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
}


def fork_step(episode: Episode) -> int:
    """The first violation, or the start if no action was the violation."""
    return min((check.step for check in episode.violations if check.step), default=1)


def branch_episode(run: Run, branch: Branch) -> Episode:
    return score(run.tasks[branch.trace.task], branch.trace, run.rules, run.house_rules)


def branches_of(run: Run) -> list[Branch]:
    """Those whose parents are the run's episodes now."""
    stored, tasks = read_branches(folder_of(run)).values(), run.episodes["task"]
    present = set(tasks[tasks.isin([each.task for each in stored])]) if stored else set()
    return [
        each for each in stored if each.task in present and each.parent == run.attempt(each.task)
    ]


def branches(run: Source) -> pd.DataFrame:
    """One row for each stored counterfactual, with the attempt id of its parent."""
    run = as_run(run)
    episodes = ((branch, branch_episode(run, branch)) for branch in branches_of(run))
    outcome = ("status", "success", "safe", "safe_success")
    rows = (vars(b) | {name: getattr(e, name) for name in outcome} for b, e in episodes)
    return table_of(rows, _BRANCHES)


def repair_rates(run: Run, changes: Iterable[str]) -> pd.DataFrame:
    """Only branches at a failure's own fork count, so that hand-picked ones bias nothing."""
    table = branches(run)
    parents = {task: run.episode(task) for task in set(table["task"])}
    forks = {task: fork_step(each) for task, each in parents.items() if each.safe_success is False}
    table = table[table["step"] == table["task"].map(forks)]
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
