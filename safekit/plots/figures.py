"""Each figure by its name."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from safekit.analysis.series import run_labels
from safekit.core.counts import plural
from safekit.core.errors import NotApplicableError, SafekitError, unknown
from safekit.plots import composition, curves, dots, film, paired, tables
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
    "tests": paired.tests,
    "contrasts": paired.contrasts,
    "probes": tables.probes,
    "guard": tables.guard,
    "film": film.film,
}
KINDS = ("suite", *_OF_RUNS)
_WITHOUT_RATES = ("film", "tests", "contrasts", "probes", "guard")


def figure(kind: str, of: Any = "saferel", *, optional: bool = False, **options: Any) -> Figure:
    """Makes a plot or a table for a notebook or a paper.

    Args:
        kind: `suite`, `relations`, `ablation`, `table`, `gap`, `causes`, `robustness`, `tests`,
            `contrasts`, `probes`, `guard` or `film`.
        of: A run or a list of runs. The kind `suite` also takes a suite.
        optional: If the runs do not hold what this kind needs, give an empty figure whose caption
            says why, and raise no error. A notebook then goes on to its next cell.
        **options: Those of the kind, which docs/figures.md lists.

    Returns:
        The figure, with its data and its caption.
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
    try:
        made = make(runs[0] if kind == "film" else runs, **options)
    except NotApplicableError as error:
        if not optional:
            raise
        return Figure(kind, f"Not shown: {error}.", pd.DataFrame())
    return replace(made, caption=" ".join([made.caption, *_notes(_shown(runs, made), kind)]))


def _shown(runs: list[Run], made: Figure) -> list[Run]:
    """Some kinds use only some of the runs that they are given."""
    names = made.data.filter(["run", "a", "b"]).to_numpy().ravel()
    return [run for run in runs if any(run.name in name for name in names)] or runs


def _notes(runs: list[Run], kind: str) -> Iterator[str]:
    """A figure travels without the scorecard, so its caption must say these itself."""
    yield from dict.fromkeys(sentence for run in runs for sentence in meanings(run.settings))
    if kind in ("relations", "table") and len({frozenset(r.episodes["task"]) for r in runs}) > 1:
        yield "Each run is scored on its own tasks, and these differ."
    for name, run in zip(run_labels(runs), runs, strict=True):
        errors = (run.episodes["status"] == "error").sum()
        if errors and kind not in _WITHOUT_RATES and (bounds := bounds_in_words(run.episodes)):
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
    """Saves every figure that the runs allow, and says why any other was skipped.

    Args:
        runs: A run or a list of runs. The suite and the film strip are those of the first.
        folder: Where the files go. It is made if it is missing.
        widths: `single`, `double` or both.
        formats: Any of `pdf`, `svg` and `png`.

    Returns:
        A row for each kind of `figure`, with its `files`, or the reason why it was `skipped`.
    """
    opened, rows = _runs(runs), []
    for kind in KINDS:
        try:
            made = figure(kind, opened[0] if opened and kind in ("suite", "film") else opened)
        except SafekitError as error:
            rows.append((kind, "", str(error)))
        else:
            rows.append((kind, " ".join(f.name for f in made.save(folder, widths, formats)), ""))
    return pd.DataFrame(rows, columns=["figure", "files", "skipped"])
