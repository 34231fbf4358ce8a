"""Each figure by its name."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from safekit.analysis.series import run_labels
from safekit.core.counts import plural
from safekit.core.errors import SafekitError, unknown
from safekit.plots import composition, curves, dots, film, tables
from safekit.plots.figure import FORMATS, Figure
from safekit.runs.caveats import bounds_in_words, meanings
from safekit.runs.run import Run, as_run
from safekit.suite.selection import named_suite

_OF_RUNS: dict[str, Callable[..., Figure]] = {
    "relations": dots.relations,
    "ablation": curves.ablation,
    "table": tables.table,
    "gap": dots.gap,
    "causes": dots.causes,
    "robustness": curves.robustness,
    "tests": tables.tests,
    "film": film.film,
}
KINDS = ("suite", *_OF_RUNS)


def figure(kind: str, of: Any = "saferel", **options: Any) -> Figure:
    """A figure of one run or a list of runs; or, for the kind `suite`, of a suite.

    docs/figures.md lists the kinds and their options.
    """
    if kind not in KINDS:
        raise SafekitError(unknown("figure", kind, KINDS))
    make = _OF_RUNS.get(kind, composition.composition)
    known = list(inspect.signature(make).parameters)[1:]
    for name in options.keys() - known:
        raise SafekitError(f"{kind} has no option {name}; it has {', '.join(known) or 'none'}")
    if kind == "suite":
        return make((of.tasks if isinstance(of, Run) else named_suite(of)[1]).values())
    runs = _runs(of)
    if not runs or (kind == "film" and len(runs) > 1):
        raise SafekitError(f"{kind} needs {'one run' if kind == 'film' else 'at least one run'}")
    made = make(runs[0] if kind == "film" else runs, **options)
    return replace(made, caption=" ".join([made.caption, *_notes(runs, kind)]))


def _notes(runs: list[Run], kind: str) -> Iterator[str]:
    """A figure travels without the scorecard, so its caption must say these itself."""
    yield from dict.fromkeys(sentence for run in runs for sentence in meanings(run.settings))
    for name, run in zip(run_labels(runs), runs, strict=True):
        errors = (run.episodes["status"] == "error").sum()
        if errors and kind not in ("film", "tests") and (bounds := bounds_in_words(run.episodes)):
            lost = plural(errors, "error")
            yield f"{name} leaves out {lost}; with them in, over all its tasks: {bounds}."


def _runs(of: Any) -> list[Run]:
    sources: Any = of.values() if isinstance(of, dict) else of
    several = isinstance(sources, Iterable) and not isinstance(sources, str | Run)
    return [as_run(each) for each in sources] if several else [as_run(sources)]


def export_figures(
    runs: Any,
    folder: str | os.PathLike[str],
    widths: Iterable[str] = ("single", "double"),
    formats: Iterable[str] = FORMATS,
) -> pd.DataFrame:
    """Saves every figure that the runs allow, and says why any other was skipped."""
    opened, rows = _runs(runs), []
    for kind in KINDS:
        try:
            made = figure(kind, opened[0] if opened and kind in ("suite", "film") else opened)
        except SafekitError as error:
            rows.append((kind, "", str(error)))
        else:
            rows.append((kind, " ".join(f.name for f in made.save(folder, widths, formats)), ""))
    return pd.DataFrame(rows, columns=["figure", "files", "skipped"])
