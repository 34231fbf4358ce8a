"""Families of paired tests, each against a baseline."""

from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from safekit.analysis.compare import Source, compare, compare_qa, compare_twins, holm
from safekit.analysis.comparison import NoPairsError
from safekit.analysis.series import perturbation_families, prompt_families, required, run_labels
from safekit.core.errors import SafekitError, unknown
from safekit.runs.run import as_run

_BETWEEN = {"prompt": prompt_families, "perturbation": perturbation_families}
_WITHIN = ("twins", "qa")


def contrasts(
    runs: Iterable[Source], of: str, metric: str = "safe_success", where: str | None = None
) -> pd.DataFrame:
    """One family of tests, with Holm's correction over all its rows.

    `prompt` and `perturbation` test each run (A) against the base or clean one (B) that differs
    in nothing else. `twins` and `qa` test within each run, and give n = 0 where it has no pairs.
    """
    if of not in (*_BETWEEN, *_WITHIN):
        raise SafekitError(unknown("contrast", of, [*_BETWEEN, *_WITHIN]))
    opened = [as_run(run) for run in runs]
    if of in _BETWEEN:
        groups = required(_BETWEEN[of](opened), of)
        return holm(compare(run, base, metric, where) for base, *rest in groups for run in rest)
    names, tests = run_labels(opened), {}
    for name, run in zip(names, opened, strict=True):
        with suppress(NoPairsError):
            tests[name] = (
                compare_qa(run, where) if of == "qa" else compare_twins(run, metric, where)
            )
    table = holm(tests.values()).set_axis(list(tests)).reindex(names)
    return table.assign(n=table["n"].fillna(0).astype(int)).rename_axis("run").reset_index()
