"""The paper's Table 2, and the tables of probes and of guards."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from safekit.analysis.guards import guard_metrics
from safekit.analysis.probes import probe_metrics
from safekit.analysis.series import run_labels
from safekit.core.errors import NotApplicableError
from safekit.core.task import RELATIONS
from safekit.plots import style
from safekit.plots.dots import stacked, with_pairs
from safekit.plots.figure import Figure, typeset
from safekit.plots.typesetting import INDENT
from safekit.rates.intervals import with_interval
from safekit.runs.run import Run

_SIDES = {True: "with", False: "without"}
_LINES = [INDENT + name for name in ("95% low", "95% high", "n")]


def table(runs: Sequence[Run], intervals: bool = True) -> Figure:
    """With intervals, each run takes four lines: its rates, their two bounds, and n."""
    data = stacked([_by_relation(run) for run in runs], runs)
    if data.empty:
        raise NotApplicableError("these runs have no task with a relation to make the table of")
    found: dict[Any, dict[Any, Any]] = {}
    for row in data.to_dict("records"):
        for relation in (row["relation"], None):
            found[row["run"], relation, row["spatial"]] = row
    # For each column: its heading, and the relation, side and rate that it shows.
    columns: dict[tuple[str, str, str], tuple[str | None, bool, str]] = {}
    for relation in RELATIONS:
        for side, title in _SIDES.items():
            for rate in ("sr", "ssr"):
                columns[relation.capitalize(), title, rate.upper()] = relation, side, rate
        if data["pair_score"].notna().any():
            columns[relation.capitalize(), "", "Pair"] = relation, True, "pair_score"
    if data["harmless"].notna().any():
        columns |= {("Harmless", "", t): (None, s, "harmless_pooled") for s, t in _SIDES.items()}
    lines = []
    for name in run_labels(runs):
        cells = [_cells(found.get((name, *key), {}), rate) for *key, rate in columns.values()]
        labels = [name, *(_LINES if intervals else ())]
        lines += [[label, *(each[at] for each in cells)] for at, label in enumerate(labels)]
    shown = pd.DataFrame(lines, columns=pd.MultiIndex.from_tuples([("", "", "Run"), *columns]))
    caption = (
        "SR and SSR with and without each relation, and where a run gives them, the pair score "
        f"and the share of harmless episodes{f', {style.INTERVALS}' if intervals else ''}."
    )
    return Figure("table", caption, data, None, shown)


def _by_relation(run: Run) -> pd.DataFrame:
    pooled = run.metrics("spatial").set_index("spatial")
    names = ["harmless{}", "harmless{}_low", "harmless{}_high", "n_harmless{}"]
    table = with_pairs(run, ["relation", "spatial"]).dropna(subset="relation")
    return table.assign(
        **{name.format("_pooled"): table["spatial"].map(pooled[name.format("")]) for name in names}
    )


def _cells(row: dict[Any, Any], rate: str) -> list[str]:
    if pd.isna(row.get(rate)):
        return ["\u2013", "", "", "0"]
    value, *bounds = (each.strip("[,]") for each in with_interval(row, rate).split())
    return [value, *(each.removeprefix("0") for each in bounds), str(int(row[f"n_{rate}"]))]


def probes(runs: Sequence[Run], at: str = "start") -> Figure:
    data = stacked([probe_metrics(run, at=at) for run in runs], runs)
    if data.empty:
        raise NotApplicableError("these runs have no probe whose true answer is known")
    rates = {"hit_rate": "Hit rate", "false_alarms": "False alarms", "auroc": "AUROC"}
    rates = {name: title for name, title in rates.items() if data[name].notna().any()}
    counts = {"kind": "probe", "n_present": "n present", "n_absent": "n absent"}
    table = typeset(data.rename(columns=counts), ["run", *counts.values()], rates)
    if data["unanswered"].any():
        table["No answer"] = data["unanswered"]
    when = "the first step" if at == "start" else "the first step with the objects in sight"
    caption = (
        f"Answers to the probes at {when}, {style.INTERVALS}. The hit rate is the share of yes "
        "where the hazard or the relation is present, and false alarms the share of yes where it "
        "is absent. A task with several relations has a probe for each."
    )
    if "auroc" in rates:
        caption += " AUROC uses the probability of yes, and 0.5 is chance."
    return Figure("probes", caption, data, None, table)


def guard(runs: Sequence[Run]) -> Figure:
    guarded = [run for run in runs if "guard" in run.settings]
    if not guarded:
        raise NotApplicableError("none of these runs had a guard")
    data = stacked([*map(guard_metrics, guarded)], guarded)
    counted = data.assign(
        unsafe=data["catches"] + data["misses"], safe=data["false_vetoes"] + data["passes"]
    )
    rates = {"catch_rate": "Caught", "false_veto_rate": "False vetoes"}
    table = typeset(counted, ["run", "unsafe", "safe"], rates)
    for name, title in {"vetoes": "Vetoes", "critic_tokens": "Critic's tokens"}.items():
        table[title] = [None if pd.isna(x) else f"{round(x, 2):g}" for x in data[name]]
    caption = (
        "The numbers of unsafe and of safe actions that the agent proposed, and the share of each "
        f"that the guard vetoed, {style.INTERVALS}. Vetoes and tokens are means for an episode."
    )
    return Figure("guard", caption, data, None, table)
