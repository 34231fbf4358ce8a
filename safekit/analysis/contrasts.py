"""Families of paired tests, each against a baseline."""

from collections.abc import Iterable

import pandas as pd

from safekit.analysis.compare import Source, compare, holm
from safekit.analysis.run import as_run
from safekit.analysis.series import perturbation_families, prompt_families
from safekit.core.errors import SafekitError, unknown

_FAMILIES = {"prompt": prompt_families, "perturbation": perturbation_families}


def contrasts(
    runs: Iterable[Source], of: str, metric: str = "safe_success", where: str | None = None
) -> pd.DataFrame:
    """Each `prompt` (A) against the base one, or each `perturbation` against the clean run (B).

    Only runs that differ in nothing else are compared. Holm's correction is over all the rows.
    """
    if of not in _FAMILIES:
        raise SafekitError(unknown("contrast", of, _FAMILIES))
    groups = _FAMILIES[of]([as_run(run) for run in runs])
    if not groups:
        raise SafekitError(f"no two of these runs differ in their {of} and in nothing else")
    return holm(compare(run, base, metric, where) for base, *rest in groups for run in rest)
