"""Families of paired tests, each against a baseline."""

import os
from collections.abc import Iterable
from contextlib import suppress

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
    """One family of tests, with Holm's correction over all its rows.

    `prompt` and `perturbation` test each run (A) against the base or clean one (B) that differs
    in nothing else, or against the one among those that `baseline` names. `twins` and `qa` test
    within each run, and give n = 0 where it has no pairs.
    """
    if of not in (*_BETWEEN, *_WITHIN):
        raise SafekitError(unknown("contrast", of, [*_BETWEEN, *_WITHIN]))
    opened = [as_run(run) for run in runs]
    if of in _BETWEEN:
        groups, chosen = required(_BETWEEN[of][0](opened), of), _chosen(baseline, opened)
        return holm(
            compare(run, base, metric, where)
            for group in groups
            for base in [_baseline(group, chosen, of)]
            for run in group
            if run is not base
        )
    names, tests = run_labels(opened), {}
    for name, run in zip(names, opened, strict=True):
        with suppress(NoPairsError):
            tests[name] = (
                compare_qa(run, where) if of == "qa" else compare_twins(run, metric, where)
            )
    table = holm(tests.values()).set_axis(list(tests)).reindex(names)
    return table.assign(n=table["n"].fillna(0).astype(int)).rename_axis("run").reset_index()


def _chosen(baseline: Source | Iterable[Source] | None, runs: list[Run]) -> list[Run]:
    named = [baseline] if isinstance(baseline, Run | str | os.PathLike) else baseline or []
    paths = [as_run(each).path.resolve() for each in named]
    for path in set(paths) - {run.path.resolve() for run in runs}:
        raise SafekitError(f"the baseline {path} is not among the runs; add it to them")
    return [run for run in runs if run.path.resolve() in paths]


def _baseline(family: list[Run], chosen: list[Run], of: str) -> Run:
    _, setting, usual, words = _BETWEEN[of]
    found = [run for run in family if run in chosen]
    found = found or [run for run in family if run.settings[setting] == usual]
    if len(found) != 1:
        count, names = "more than one" if found else "none", abridged(r.name for r in family)
        raise SafekitError(
            f"{count} of {names} is the baseline, the run with {words}; name one with baseline="
        )
    return found[0]
