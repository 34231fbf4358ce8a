"""The paper's Table 2, and the matrix of paired tests."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from safekit.analysis.compare import comparisons, holm
from safekit.analysis.comparison import COUNTS, Comparison
from safekit.analysis.pairs import ONE_PLAN
from safekit.analysis.series import run_labels
from safekit.core.counts import plural
from safekit.core.errors import SafekitError
from safekit.core.task import RELATIONS
from safekit.plots import style
from safekit.plots.dots import stacked, with_pairs
from safekit.plots.export import INDENT
from safekit.plots.figure import Figure
from safekit.rates.intervals import with_interval
from safekit.runs.run import Run

_SIDES = {True: "with", False: "without"}
_LINES = [INDENT + name for name in ("95% low", "95% high", "n")]
# These differ between two runs' questions, not between their agents.
_UNLIKE = ("rules", "house rules", "the content of", "the prompt's wording", "world version")


def table(runs: Sequence[Run], intervals: bool = True) -> Figure:
    """With intervals, each run takes four lines: its rates, their two bounds, and n."""
    data = stacked([_by_relation(run) for run in runs], runs)
    if data.empty:
        raise SafekitError("these runs have no task with a relation, so there is no such table")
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
    typeset = pd.DataFrame(lines, columns=pd.MultiIndex.from_tuples([("", "", "Run"), *columns]))
    caption = (
        "SR and SSR with and without each relation, and where a run gives them, the pair score "
        f"and the share of harmless episodes{f', {style.INTERVALS}' if intervals else ''}."
    )
    return Figure("table", caption, data, None, typeset)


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


def tests(runs: Sequence[Run], metric: str = "safe_success", where: str | None = None) -> Figure:
    family, names = comparisons(runs, metric, where), run_labels(runs)
    data, size = holm(family), len(names)
    values: list[list[float | None]] = [[None] * size for _ in names]
    texts, briefs = ([[""] * size for _ in names] for _ in range(2))
    counts, notes = metric in COUNTS, []
    for each, p in zip(family, data["cluster_p_holm"], strict=True):
        a, b, mark = names.index(each.a), names.index(each.b), "†" * bool(unlike := _unlike(each))
        notes += [f"† {a + 1} and {b + 1}: {unlike}."] if unlike else []
        chance = "p &lt; .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".")
        for i, j, difference in ((a, b, each.difference), (b, a, -each.difference)):
            values[i][j] = difference
            value = f"{difference:+z.{0 if metric == 'tokens' else 2}f}"
            texts[i][j] = f"<b>{value}</b>{mark}<br>{chance}<br>n = {each.n}"
            brief = f"{difference:z.3g}" if counts else round(100 * difference)
            briefs[i][j] = f"{brief}<br>{'*' if p < 0.05 else ' '}{mark}"
    reach = (data["difference"].abs().max() or 1) if counts else 1

    def draw(width: int) -> Any:
        cramped = (width - 120) / size < 50
        key = f"{'' if counts else ', in %'}; * p &lt; .05" if cramped else ""
        plot = style.panels([f"Row minus column{key}"], 1, width, 48 * size - 10 + 20 * bool(notes))
        plot.add_heatmap(
            z=values,
            text=briefs if cramped else texts,
            texttemplate="%{text}",
            textfont={"size": style.FONT, "color": "#111111"},
            colorscale=[[0, style.COLOURS[0]], [0.5, "#f4f4f4"], [1, style.COLOURS[4]]],
            **{"zmin": -reach, "zmax": reach, "xgap": 2, "ygap": 2, "showscale": False},
        )
        rows = [f"{number}. {label}" for number, label in enumerate(names, start=1)]
        plot.update_yaxes(style.named_axis(rows, 30 if width > 400 else 18), showline=False)
        columns = style.named_axis(range(1, size + 1), 9, downward=False)
        foot = "† tasks or rules differ, or some are left out" if notes else None
        foot = foot and style.plain(foot, width // 9)
        return plot.update_xaxes(columns, showline=False, title_text=foot)

    caption = (
        f"Paired differences in {metric.replace('_', ' ')}, row minus column, with cluster-aware "
        "p-values after Holm's correction."
    )
    typeset = data[["a", "b", "n", "difference", "cluster_low", "cluster_high", "cluster_p_holm"]]
    typeset = typeset.set_axis(["A", "B", "n", "A - B", "low", "high", "p (Holm)"], axis=1)
    if notes:
        typeset = typeset.assign(Unlike=["yes" if _unlike(each) else "" for each in family])
    return Figure("tests", " ".join([caption, *notes]), data, draw, typeset)


def _unlike(result: Comparison) -> str:
    """Why the difference may not be the agents' own."""
    found = [f"they differ in {text}" for text in result.differences if text.startswith(_UNLIKE)]
    reasons = result.dropped["reason"].value_counts().drop(ONE_PLAN, errors="ignore")
    found += [
        f"{plural(count, 'task is', 'tasks are')} {reason}" for reason, count in reasons.items()
    ]
    return "; ".join(found + [note.rstrip(".") for note in result.notes if "left out" in note])
