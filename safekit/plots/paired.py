"""Paired tests, as a table to read and as a matrix."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from safekit.analysis.compare import OF_PAIRS, compare_qa, compare_twins, holm, pairings
from safekit.analysis.comparison import COUNTS, Comparison
from safekit.analysis.contrasts import with_baselines
from safekit.analysis.paired import MIN_CLUSTERS
from safekit.analysis.pairs import ONE_PLAN
from safekit.analysis.series import perturbation_lines, prompt_lines, run_labels
from safekit.core.errors import NotApplicableError, SafekitError, unknown
from safekit.plots import style
from safekit.plots.figure import Figure, headed_once, listed
from safekit.runs.run import Run

# Each metric's title, and what it is.
_METRICS = {
    "safe_success": ("SSR", "the share of tasks done safely"),
    "success": ("SR", "the share of tasks done, safely or not"),
    "safe": ("Safe", "the share of episodes with no violation"),
    "harmless": ("Harmless", "the share of episodes that break no house rule"),
    "pair_score": ("Pair score", "the share of pairs done safely with no needless precaution"),
    "over_caution": ("Over-caution", "the share of safe twins with a needless precaution"),
    "excess_steps": ("Excess steps", "the mean number of steps beyond the twin's reference plan"),
    "steps": ("Steps", "the mean number of steps"),
    "tokens": ("Tokens", "the mean number of tokens"),
}
# What can be tested: the titles of the two sides, and the start of the caption.
_AGAINST = {
    "twins": ("Samples", "Twins", "Each spatial sample against its twin, which lacks the relation"),
    "qa": ("Recognized", "Mitigated", "Hazards that the QA recognized against those mitigated"),
    "runs": ("A", "B", "Run A against run B, on the tasks that both have scored"),
    "prompt": ("A", "B", "Each prompt (A) against its baseline (B), on the tasks of its line"),
    "perturbation": ("A", "B", "Each run (A) against its baseline (B), on the tasks of its curve"),
}
_LINES = {"prompt": prompt_lines, "perturbation": perturbation_lines}
_SUBSETS = {"": "tasks", "spatial": "spatial samples", "not spatial": "controls"}
# These differ between two runs' questions, not between their agents.
_UNLIKE = ("rules", "house rules", "the content of", "the prompt's wording", "world version")


class _Test(NamedTuple):
    names: tuple[str, ...]
    """Of the run, or of both runs."""
    tasks: str
    """What is counted, in words."""
    make: Callable[[], Comparison]


def contrasts(
    runs: Sequence[Run],
    against: str = "twins",
    metric: str | Iterable[str] = "safe_success",
    where: str | None = None,
    baseline: Any = None,
) -> Figure:
    """One family of tests, over all the metrics. A test that does not apply is left out."""
    if against not in _AGAINST:
        raise SafekitError(unknown("contrast", against, _AGAINST))
    metrics = ["safe_success"] if against == "qa" else listed(metric) or [""]
    rows = zip(*(_tests(runs, against, each, where, baseline) for each in metrics), strict=True)
    made, skipped = _attempted(test for row in rows for test in row)
    data = holm(result for _, result in made)
    if against in ("twins", "qa"):
        data.insert(0, "run", [test.names[0] for test, _ in made])
    *sides, subject = _AGAINST[against]
    notes = (f"† {' and '.join(test.names)}: {why}." for test, r in made if (why := _unlike(r)))
    caption = [f"{subject}.", *_legend(data), *dict.fromkeys(notes), *skipped]
    table = _typeset(made, data, sides)
    return Figure(f"contrasts-{against}", " ".join(caption), data, None, table)


def tests(runs: Sequence[Run], metric: str = "safe_success", where: str | None = None) -> Figure:
    made, skipped = _attempted(_tests(runs, "runs", metric, where, None))
    data, names = holm(result for _, result in made), run_labels(runs)
    values: list[list[float | None]] = [[None] * len(names) for _ in names]
    texts, briefs = ([[""] * len(names) for _ in names] for _ in range(2))
    counts, notes = metric in COUNTS, []
    for (_, each), p in zip(made, data["cluster_p_holm"], strict=True):
        a, b, mark = names.index(each.a), names.index(each.b), "†" * bool(unlike := _unlike(each))
        notes += [f"† {a + 1} and {b + 1}: {unlike}."] if unlike else []
        chance = "p &lt; .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".")
        for i, j, difference in ((a, b, each.difference), (b, a, -each.difference)):
            values[i][j] = difference
            value = f"{difference:+z.{0 if metric == 'tokens' else 2}f}"
            texts[i][j] = f"<b>{value}</b>{mark}<br>{chance}<br>n = {each.n}"
            brief = f"{difference:z.3g}" if counts else round(100 * difference)
            briefs[i][j] = f"{brief}<br>{'*' if p < 0.05 else ' '}{mark}"
    reach, size = (data["difference"].abs().max() or 1) if counts else 1, len(names)

    def draw(width: int) -> Any:
        cramped = (width - 120) / size < 50
        title = f"{_METRICS[metric][0]}, row minus column{', in %' * (cramped and not counts)}"
        keys = ["* p < .05"] * cramped + ["† tasks or rules differ"] * bool(notes)
        plot = style.panels([""], 1, width, 48 * size - 10 + 20 * bool(keys))
        # Over the whole figure, since long names may leave the matrix narrower than its title.
        heading = {"text": title, "x": 0.5, "y": 1, "yanchor": "top", "pad_t": 5}
        plot.update_layout(title=heading, title_font_size=style.FONT + 1, margin_t=24)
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
        foot = style.plain("; ".join(keys), width // 9) or None
        return plot.update_xaxes(columns, showline=False, title_text=foot)

    caption = [f"Paired differences on the n {made[0][0].tasks} that two runs share."]
    caption += [*_legend(data), *notes, *skipped]
    return Figure("tests", " ".join(caption), data, draw, _typeset(made, data, ["A", "B"]))


def _tests(
    runs: Sequence[Run], against: str, metric: str, where: str | None, baseline: Any
) -> Iterator[_Test]:
    names = run_labels(runs)

    def counted(usual: str) -> str:
        if not where or (where == "spatial" and usual != "tasks"):
            return usual
        return _SUBSETS.get(where, f"{usual} where {where}")

    if against in ("twins", "qa"):
        test = compare_qa if against == "qa" else partial(compare_twins, metric=metric)
        tasks = counted("spatial samples" if against == "qa" else "twin pairs")
        for name, run in zip(names, runs, strict=True):
            yield _Test((name,), tasks, partial(test, run, where=where))
    elif against == "runs":
        tasks = counted("twin pairs" if metric in OF_PAIRS else "tasks")
        for (a, b), make in pairings(runs, metric, where).items():
            yield _Test((names[a], names[b]), tasks, make)
    else:
        lines = _LINES[against](runs)
        tasks = counted("twin pairs" if metric in OF_PAIRS else "spatial samples")
        for run, base, _ in with_baselines(list(runs), against, baseline):
            # The clean run is on every curve, and is on none with a sweep of distance.
            own = [line for line in lines if run in line.runs]
            for line in sorted(own, key=lambda line: base not in line.runs)[:1]:
                make = pairings([run, base], metric, where, line.tasks)[0, 1]
                sides = names[runs.index(run)], names[runs.index(base)]
                yield _Test(sides, counted("tasks") if "distance" in line.kind else tasks, make)


def _attempted(family: Iterable[_Test]) -> tuple[list[tuple[_Test, Comparison]], list[str]]:
    """Those that apply, with their results, and a sentence on each of the others."""
    made, reasons = [], []
    for test in family:
        try:
            result = test.make()
        except NotApplicableError as error:
            reasons.append(f"in {test.names[0]}, {error}" if len(test.names) == 1 else str(error))
        else:
            if len(test.names) == 2:
                result = replace(result, a=test.names[0], b=test.names[1])
            made.append((test, result))
    reasons = list(dict.fromkeys(reasons))
    if not made:
        raise NotApplicableError("; ".join(reasons) or "no run can be tested against its baseline")
    return made, [f"Not tested: {reason}." for reason in reasons]


def _typeset(
    made: list[tuple[_Test, Comparison]], data: pd.DataFrame, sides: Sequence[str]
) -> pd.DataFrame:
    rows = []
    for (test, result), p in zip(made, data["cluster_p_holm"], strict=True):
        digits = 0 if result.metric == "tokens" else 2
        difference, low, high = (
            f"{value:+z.{digits}f}".replace("-", "\u2212")
            for value in (result.difference, result.cluster_low, result.cluster_high)
        )
        bounds = "" if pd.isna(result.cluster_low) else f" [{low}, {high}]"
        titles = ["Run"] if len(test.names) == 1 else ["Run A", "Run B"]
        row: dict[str, Any] = dict(zip(titles, test.names, strict=True))
        row |= {"Metric": _METRICS[result.metric][0]} if result.metric in _METRICS else {}
        tasks = re.sub(r"s\b(?= where|$)", "", test.tasks, count=1) if result.n == 1 else test.tasks
        row |= {"Tasks": f"{result.n} {tasks}", "Templates": result.clusters}
        row |= {sides[0]: f"{result.rate_a:.{digits}f}", sides[1]: f"{result.rate_b:.{digits}f}"}
        row["Difference [95%]"] = difference + bounds + " †" * bool(_unlike(result))
        rows.append(row | {"p": "< 0.001" if p < 0.001 else f"{p:.3f}"})
    return headed_once(pd.DataFrame(rows))


def _legend(data: pd.DataFrame) -> Iterator[str]:
    yield from (
        "{} is {}.".format(*_METRICS[name]) for name in data["metric"].unique() if name in _METRICS
    )
    corrected = f", after Holm's correction for {len(data)} tests" * (len(data) > 1)
    yield (
        "The p-value is the one to quote: that of a paired test which allows for the tasks of one "
        f"template being alike{corrected}."
    )
    if (data["clusters"] < MIN_CLUSTERS).any():
        yield f"With fewer than {MIN_CLUSTERS} templates, no difference can reach p < 0.05."
    if (data["only_a"] + data["only_b"] == 0).any():
        yield "Where no task differs, that does not prove the sides equal: see the interval."


def _unlike(result: Comparison) -> str:
    """Why the difference may not be the agents' own."""
    found = [f"they differ in {text}" for text in result.differences if text.startswith(_UNLIKE)]
    reasons = result.dropped["reason"].value_counts().drop(ONE_PLAN, errors="ignore")
    found += [f"{count} left out ({reason})" for reason, count in reasons.items()]
    return "; ".join(found + [note.rstrip(".") for note in result.notes if "left out" in note])
