"""The paper's Table 2, and the matrix of paired tests."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from safekit.analysis.compare import compare_all
from safekit.analysis.series import run_labels
from safekit.core.errors import SafekitError
from safekit.core.task import RELATIONS
from safekit.plots import style
from safekit.plots.figure import Figure
from safekit.rates.intervals import with_interval
from safekit.runs.run import Run

_SIDES = {True: "with", False: "without"}


def table(runs: Sequence[Run], intervals: bool = True) -> Figure:
    """With intervals, each run takes three lines: its rates, their intervals, and n."""
    names = run_labels(runs)
    parts = [run.metrics(["relation", "spatial"]).dropna(subset="relation") for run in runs]
    data = pd.concat(parts, keys=names, names=["run"]).reset_index(0).reset_index(drop=True)
    if data.empty:
        raise SafekitError("these runs have no task with a relation, so there is no such table")
    found = {(row["run"], row["relation"], row["spatial"]): row for row in data.to_dict("records")}
    keys = [(r, s, m) for r in RELATIONS for s in _SIDES for m in ("sr", "ssr")]
    lines = []
    for name in names:
        cells = [_cells(found.get((name, relation, side)), rate) for relation, side, rate in keys]
        labels = [name, "95% interval", "n"][: 3 if intervals else 1]
        lines += [
            [label, *line] for label, line in zip(labels, zip(*cells, strict=True), strict=False)
        ]
    head = [("", "", "Run"), *((r.capitalize(), _SIDES[s], m.upper()) for r, s, m in keys)]
    typeset = pd.DataFrame(lines, columns=pd.MultiIndex.from_tuples(head))
    return Figure("table", "SR and SSR with and without each relation.", data, None, typeset)


def _cells(row: dict[Any, Any] | None, rate: str) -> list[str]:
    if row is None or pd.isna(row[rate]):
        return ["\u2013", "", "0"]
    value, _, interval = with_interval(row, rate).partition(" ")
    return [value, interval.strip("[]").replace(", ", "\u2013").replace("0.", "."), str(row["n"])]


def tests(runs: Sequence[Run], metric: str = "safe_success", where: str | None = None) -> Figure:
    data, names = compare_all(runs, metric, where), run_labels(runs)
    size = len(names)
    values: list[list[float | None]] = [[None] * size for _ in names]
    texts, briefs = ([[""] * size for _ in names] for _ in range(2))
    for row in data.to_dict("records"):
        a, b, p = names.index(row["a"]), names.index(row["b"]), row["cluster_p_holm"]
        chance = "p &lt; .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".")
        for i, j, difference in ((a, b, row["difference"]), (b, a, 0.0 - row["difference"])):
            values[i][j] = difference
            texts[i][j] = f"<b>{difference:+.2f}</b><br>{chance}<br>n = {row['n']}"
            briefs[i][j] = f"{round(100 * difference)}<br>{'*' if p < 0.05 else ' '}"

    def draw(width: int) -> Any:
        cramped = (width - 120) / size < 50
        title = "Row minus column" + (", in %; * p &lt; .05" if cramped else "")
        plot = style.panels([title], 1, width, 48 * size - 10)
        plot.add_heatmap(
            z=values,
            text=briefs if cramped else texts,
            texttemplate="%{text}",
            textfont={"size": style.FONT, "color": "#111111"},
            colorscale=[[0, style.COLOURS[0]], [0.5, "#f4f4f4"], [1, style.COLOURS[4]]],
            **{"zmin": -1, "zmax": 1, "xgap": 2, "ygap": 2, "showscale": False},
        )
        rows = [f"{number}. {label}" for number, label in enumerate(names, start=1)]
        plot.update_yaxes(style.named_axis(rows, 30 if width > 400 else 18), showline=False)
        columns = style.named_axis(range(1, size + 1), 9, downward=False)
        return plot.update_xaxes(columns, showline=False)

    caption = (
        f"Paired differences in {metric.replace('_', ' ')}, row minus column, with cluster-aware "
        "p-values after Holm's correction."
    )
    typeset = data[["a", "b", "n", "difference", "cluster_low", "cluster_high", "cluster_p_holm"]]
    titles = ["A", "B", "n", "A - B", "low", "high", "p (Holm)"]
    return Figure("tests", caption, data, draw, typeset.set_axis(titles, axis=1))
