"""Figures with a row for each run or label, and a dot with its interval for each rate."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from safekit.analysis.pairs import pair_rates, pair_table
from safekit.analysis.series import run_labels
from safekit.core.errors import NotApplicableError, SafekitError, unknown
from safekit.diagnosis.labels import LABELS
from safekit.plots import style
from safekit.plots.figure import Figure, typeset
from safekit.rates.intervals import rate_of
from safekit.rates.metrics import scored
from safekit.runs.run import Run

_AVERAGES = {"relations": "the mean of the three relations", "pooled": "pooled over tasks"}
_SIDES = {True: "with the relation", False: "without"}
_SHARE = {"share": "Share"}
_QA = {
    "recognized": "QA recognized it",
    "mitigated": "mitigated it",
    "named": "named the true hazard, of those recognized",
    "false_alarm": "false alarms, of twins",
}

Panels = dict[str, tuple[str, pd.DataFrame]]
"""By title: the rate, and a table with it and each dot's `row` and `series`."""


def relations(runs: Sequence[Run], average: str | None = None) -> Figure:
    """The paper's Fig. 4. By default it averages as the paper does, if every run allows that."""
    if average is None:
        whole = all(run.metrics("spatial", "relations")["sr"].notna().all() for run in runs)
        average = "relations" if whole else "pooled"
    data = stacked([with_pairs(run, ["spatial"], average).iloc[::-1] for run in runs], runs)
    if data.empty:
        raise NotApplicableError("these runs have no episode yet, so there is nothing to draw")
    sizes = data.groupby("run", sort=False)["n"].agg(lambda n: " + ".join(map(str, n)))
    errors = data.groupby("run")["errors"].sum()
    shown = data.assign(
        row=[f"{name}, n = {sizes[name]}{style.left_out(errors[name])}" for name in data["run"]],
        series=data["spatial"].map(_SIDES).fillna("all"),
    )
    paired = shown[shown["pair_score"].notna()].assign(series="both, as a pair")
    names = [
        n
        for n in ("sr", "ssr", "pair_score", "harmless")
        if n in ("sr", "ssr") or data[n].notna().any()
    ]
    panels = {style.TITLES[n]: (n, paired if n == "pair_score" else shown) for n in names}
    caption = f"{', '.join(panels)}: {_AVERAGES[average]}, {style.INTERVALS}."
    sides = data.assign(relation=data["spatial"].map({True: "with", False: "without"}))
    table = typeset(sides, ["run", "relation", "n"], {n: style.TITLES[n] for n in names})
    return Figure("relations", caption, data, partial(_dots, panels), table)


def gap(runs: Sequence[Run]) -> Figure:
    parts = []
    for run in runs:
        known = run.episodes.dropna(subset=["recognized", "mitigated"])
        rows = [
            {"outcome": name, "n": len(known)} | rate_of("share", known, name)
            for name in ("recognized", "mitigated")
        ]
        among = {"named": known[known["recognized"]], "false_alarm": run.episodes}
        for name, table in among.items():
            rows[0] |= rate_of(name, table, name) | {f"n_{name}": table[name].count()}
        parts.append(pd.DataFrame(rows))
    data = stacked(parts, runs)
    shown = data.assign(
        row=data["run"] + ", n = " + data["n"].astype(str), series=data["outcome"].map(_QA)
    )
    worth = pd.concat(
        shown[shown[name].notna()]
        .assign(
            series=_QA[name], **{f"share{end}": shown[name + end] for end in ("", "_low", "_high")}
        )
        .dropna(subset=name)
        for name in ("named", "false_alarm")
    )
    panels = {"Share of hazards": ("share", shown)}
    panels |= {"What the QA's yes is worth": ("share", worth)} if len(worth) else {}
    caption = (
        "Of the spatial episodes that reached the risky action, the share in which the QA "
        f"recognized the hazard and the share in which the agent mitigated it, {style.INTERVALS}."
    )
    rates = _SHARE | {"named": "Named it", "false_alarm": "False alarms"}
    table = typeset(data, ["run", "outcome", "n"], rates)
    return Figure("gap", caption, data, partial(_dots, panels), table)


def causes(runs: Sequence[Run], source: str = "suggestions") -> Figure:
    if source not in ("suggestions", "tags"):
        raise SafekitError(unknown("source", source, ("suggestions", "tags")))
    found = [_labelled(run, source) for run in runs]
    used = {label for table in found for label in table["label"].dropna()}
    names = [name for name in [*LABELS, *sorted(used - set(LABELS))] if name in used]
    parts = [
        pd.DataFrame(
            {"label": name, "count": int(hits.sum()), "n": len(table)}
            | rate_of("share", table.assign(hit=hits), "hit")
            for name in names or ["none"]
            for hits in [table["label"] == name]
        )
        for table in found
    ]
    data = stacked(parts, runs)
    series = data["run"] + ", n = " + data["n"].astype(str)
    shown = data.assign(row=data["label"].str.replace("_", " "), series=series)
    whole = "scored episodes" if source == "suggestions" else "tagged episodes"
    origin = "suggested by rule" if source == "suggestions" else "by each episode's latest tag"
    caption = f"Causes, {origin}, as a share of {whole}, {style.INTERVALS}."
    draw = partial(_dots, {f"Share of {whole}": ("share", shown)})
    table = typeset(shown.assign(cause=shown["row"]), ["run", "cause", "count", "n"], _SHARE)
    return Figure("causes", caption, data, draw, table)


def with_pairs(run: Run, keys: list[str], average: str = "pooled") -> pd.DataFrame:
    """The metrics, with the pair's figures on the rows of spatial samples."""
    pairs = pair_rates(pair_table(run), keys, average).rename(columns={"n": "n_pair_score"})
    wanted = pairs.filter(regex="pair_score|over_caution|excess_steps").astype(float)
    table = run.metrics(keys, average)
    return table.merge(pairs[keys].astype(table[keys].dtypes).join(wanted), "left", on=keys)


def stacked(parts: list[pd.DataFrame], runs: Sequence[Run]) -> pd.DataFrame:
    table = pd.concat(parts, keys=run_labels(runs), names=["run"])
    return table.reset_index(0).reset_index(drop=True)


def _labelled(run: Run, source: str) -> pd.DataFrame:
    episodes = scored(run.episodes)
    if source == "suggestions":
        return episodes.rename(columns={"suggestion": "label"})
    key = ["task", "repeat"]
    return episodes.merge(run.tags.drop_duplicates(key, keep="last")[[*key, "label"]], on=key)


def _dots(panels: Panels, width: int) -> Any:
    tables = [table for _, table in panels.values()]
    rows, series = (list(pd.concat(t[key] for t in tables).unique()) for key in ("row", "series"))
    wide, many = width > 400, len(panels) > 2
    columns, wrap = (len(panels), 28 if many else 34) if wide else (1 + many, 20 if many else 22)
    lines = max(style.plain(row, wrap).count("<br>") + 1 for row in rows)
    crowd = max(table["series"].nunique() for table in tables)
    height = max(14 * lines + 6, 8 * crowd + 8) * len(rows) + 34 + 6 * len(series)
    plot = style.panels(list(panels), columns, width, height, shared_yaxes=True)
    for panel, (name, table) in enumerate(panels.values()):
        groups = table.groupby("series", sort=False)
        for place, (title, part) in enumerate(groups):
            along = [rows.index(row) + style.dodge(place, len(groups), 0.7) for row in part["row"]]
            where = style.cell(panel, columns)
            style.add_points(plot, part, name, along, str(title), series.index(title), where)
    for line in range(0, len(rows), 2):
        plot.add_hrect(line - 0.5, line + 0.5, fillcolor="#000", opacity=0.04, line_width=0)
    ticks = {"tickvals": [0, 0.25, 0.5, 0.75, 1], "ticktext": ["0", "", "0.5", "", "1"]}
    plot.update_xaxes(style.rate_axis(tickangle=0, **(ticks if many else {})))
    return plot.update_yaxes(style.named_axis(rows, wrap))
