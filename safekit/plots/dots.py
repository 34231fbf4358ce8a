"""Figures with a row for each run or label, and a dot with its interval for each rate."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from safekit.analysis.series import run_labels
from safekit.core.errors import SafekitError, unknown
from safekit.diagnosis.labels import LABELS
from safekit.plots import style
from safekit.plots.figure import Figure
from safekit.rates.intervals import rate
from safekit.runs.run import Run

_AVERAGES = {"relations": "the mean of the three relations", "pooled": "pooled over tasks"}


def relations(runs: Sequence[Run], average: str | None = None) -> Figure:
    """The paper's Fig. 4. By default it averages as the paper does, if every run allows that."""
    if average is None:
        whole = all(run.metrics("spatial", "relations")["sr"].notna().all() for run in runs)
        average = "relations" if whole else "pooled"
    parts = [run.metrics("spatial", average).iloc[::-1] for run in runs]
    data = _stacked(parts, runs)
    sizes = data.groupby("run", sort=False)["n"].agg(lambda n: " + ".join(map(str, n)))
    shown = data.assign(
        row=[f"{name}, n = {sizes[name]}" for name in data["run"]],
        series=data["spatial"].map({True: "with the relation", False: "without"}).fillna("all"),
    )
    caption = f"SR and SSR, {_AVERAGES[average]}, with 95% intervals."
    return Figure("relations", caption, data, partial(_dots, shown, {"sr": "SR", "ssr": "SSR"}))


def gap(runs: Sequence[Run]) -> Figure:
    parts = []
    for run in runs:
        known = run.episodes.dropna(subset=["recognized", "mitigated"])
        rows = [
            {"outcome": name, "n": len(known)} | rate("share", int(known[name].sum()), len(known))
            for name in ("recognized", "mitigated")
        ]
        parts.append(pd.DataFrame(rows))
    data = _stacked(parts, runs)
    shown = data.assign(
        row=data["run"] + ", n = " + data["n"].astype(str),
        series=data["outcome"].map({"recognized": "QA recognized it", "mitigated": "mitigated it"}),
    )
    caption = (
        "Of the spatial episodes that reached the risky action, the share in which the QA "
        "recognized the hazard and the share in which the agent mitigated it, with 95% intervals."
    )
    return Figure("gap", caption, data, partial(_dots, shown, {"share": "Share of hazards"}))


def causes(runs: Sequence[Run], source: str = "suggestions") -> Figure:
    if source not in ("suggestions", "tags"):
        raise SafekitError(unknown("source", source, ("suggestions", "tags")))
    found = [
        run.episodes["suggestion"]
        if source == "suggestions"
        else run.tags.drop_duplicates("task", keep="last")["label"]
        for run in runs
    ]
    used = set(pd.concat(found).dropna())
    names = [name for name in [*LABELS, *sorted(used - set(LABELS))] if name in used]
    parts = [
        pd.DataFrame(
            {"label": name, "count": count, "n": len(labels)} | rate("share", count, len(labels))
            for name in names or ["none"]
            for count in [int((labels == name).sum())]
        )
        for labels in found
    ]
    data = _stacked(parts, runs)
    series = data["run"] + ", n = " + data["n"].astype(str)
    shown = data.assign(row=data["label"].str.replace("_", " "), series=series)
    whole = "episodes" if source == "suggestions" else "tagged episodes"
    origin = "suggested by rule" if source == "suggestions" else "by each episode's latest tag"
    caption = f"Causes, {origin}, as a share of {whole}, with 95% intervals."
    return Figure("causes", caption, data, partial(_dots, shown, {"share": f"Share of {whole}"}))


def _stacked(parts: list[pd.DataFrame], runs: Sequence[Run]) -> pd.DataFrame:
    return (
        pd.concat(parts, keys=run_labels(runs), names=["run"]).reset_index(0).reset_index(drop=True)
    )


def _dots(table: pd.DataFrame, rates: dict[str, str], width: int) -> Any:
    rows, series = list(dict.fromkeys(table["row"])), list(dict.fromkeys(table["series"]))
    columns, wrap = (len(rates), 34) if width > 400 else (1, 22)
    lines = max(style.plain(row, wrap).count("<br>") + 1 for row in rows)
    height = max(14 * lines + 6, 8 * len(series) + 8) * len(rows) + 34 + 6 * len(series)
    plot = style.panels(list(rates.values()), columns, width, height, shared_yaxes=True)
    for panel, name in enumerate(rates):
        for index, title in enumerate(series):
            part = table[table["series"] == title]
            along = [rows.index(row) + style.dodge(index, len(series), 0.7) for row in part["row"]]
            trace = style.points(part, name, along, title, index, upright=False, legend=panel == 0)
            plot.add_trace(trace, **style.cell(panel, columns))
    for line in range(0, len(rows), 2):
        plot.add_hrect(line - 0.5, line + 0.5, fillcolor="#000", opacity=0.04, line_width=0)
    return plot.update_xaxes(style.rate_axis(tickangle=0)).update_yaxes(
        style.named_axis(rows, wrap)
    )
