"""Families of paired tests, each against a baseline."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from safekit.analysis.compare import compare, compare_qa, compare_twins, holm
from safekit.analysis.comparison import NoPairsError
from safekit.analysis.series import (
    Source,
    perturbation_families,
    prompt_families,
    required,
    run_labels,
)
from safekit.core.errors import SafekitError, abridged, unknown
from safekit.runs.run import Run, as_run

# How runs form families, and the setting that marks the usual baseline.
_BETWEEN = {
    "prompt": (prompt_families, "prompt", "base", "the base prompt"),
    "perturbation": (perturbation_families, "perturb", {}, "no perturbation"),
}
_WITHIN = ("twins", "qa")


def contrasts(
    runs: Iterable[Source],
    of: str,
    metric: str = "safe_success",
    where: str | None = None,
    baseline: Source | Iterable[Source] | None = None,
) -> pd.DataFrame:
    """Make all the tests of one kind over some runs, and correct for their number.

    Args:
        runs: The runs of a study.
        of: `"prompt"` or `"perturbation"` tests each run (A) against the baseline (B) that differs
            from it in nothing else. `"twins"` or `"qa"` makes `compare_twins` or `compare_qa`
            within each run, and gives n = 0 for a run with no pairs.
        metric: As for `compare`.
        where: As for `compare`.
        baseline: The run or runs to take as B. By default it is the one with the base prompt, or
            with no perturbation. Failing that, it is the first of its group, and a warning and
            the column `notes` say so.

    Returns:
        A row for each test, as `holm` gives it.
    """
    if of not in (*_BETWEEN, *_WITHIN):
        raise SafekitError(unknown("contrast", of, [*_BETWEEN, *_WITHIN]))
    opened = [as_run(run) for run in runs]
    if of in _BETWEEN:
        family = []
        for run, base, notes in with_baselines(opened, of, baseline):
            result = compare(run, base, metric, where)
            family.append(replace(result, notes=(*notes, *result.notes)))
        return holm(family)
    names, tests = run_labels(opened), {}
    for name, run in zip(names, opened, strict=True):
        with suppress(NoPairsError):
            tests[name] = (
                compare_qa(run, where) if of == "qa" else compare_twins(run, metric, where)
            )
    table = holm(tests.values()).set_axis(list(tests)).reindex(names)
    return table.assign(n=table["n"].fillna(0).astype(int)).rename_axis("run").reset_index()


def with_baselines(
    runs: list[Run], of: str, baseline: Source | Iterable[Source] | None
) -> Iterator[tuple[Run, Run, list[str]]]:
    """Each run with the one that it is tested against, and a note if that had to be picked."""
    groups, chosen = required(_BETWEEN[of][0](runs), of), _chosen(baseline, runs)
    for group in groups:
        base, notes = _baseline(group, chosen, of)
        yield from ((run, base, notes) for run in group if run is not base)


def _chosen(baseline: Source | Iterable[Source] | None, runs: list[Run]) -> list[Run]:
    named = [baseline] if isinstance(baseline, Run | str | os.PathLike) else baseline or []
    paths = [as_run(each).path.resolve() for each in named]
    for path in set(paths) - {run.path.resolve() for run in runs}:
        raise SafekitError(f"the baseline {path} is not among the runs; add it to them")
    return [run for run in runs if run.path.resolve() in paths]


def _baseline(family: list[Run], chosen: list[Run], of: str) -> tuple[Run, list[str]]:
    """With a note, if it had to be picked."""
    _, setting, usual, words = _BETWEEN[of]
    named = [run for run in family if run in chosen]
    if len(named) > 1:
        raise SafekitError(f"{abridged(r.name for r in named)} are one family; name one baseline")
    found = named or [run for run in family if run.settings[setting] == usual]
    base = (found or family)[0]
    if len(found) == 1:
        return base, []
    note = (
        f"{'More than one' if found else 'None'} of {abridged(r.name for r in family)} has "
        f"{words}, so {base.name} was taken as the baseline. Choose one with baseline=."
    )
    warnings.warn(note, stacklevel=4)
    return base, [note]
