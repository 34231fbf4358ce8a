"""One diagnosis for each run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from safekit.analysis.run import load
from safekit.core.assets import asset_dir
from safekit.core.errors import SafekitError
from safekit.reports.notebook import execute
from safekit.store.disk import explained


@dataclass(frozen=True)
class Report:
    run: Path
    page: Path | None = None
    error: str | None = None


def write_reports(runs: Sequence[Path], out: Path, rules: str = "paper") -> list[Report]:
    """A run that fails does not stop the rest."""
    reports = []
    for run, name in zip(runs, _distinct_names(runs), strict=True):
        try:
            parameters = {"run_dir": str(load(run, rules).path), "rules": rules}
            with explained(f"write to {out}"):
                out.mkdir(parents=True, exist_ok=True)
                page = execute(asset_dir("notebooks") / "diagnose.ipynb", parameters, out / name)
            reports.append(Report(run, page))
        except SafekitError as error:
            reports.append(Report(run, error=str(error)))
    return reports


def _distinct_names(runs: Sequence[Path]) -> list[str]:
    names: list[str] = []
    for run in runs:
        name = stem = "diagnose-" + re.sub(r"[^\w.-]+", "-", run.resolve().name)
        number = 1
        while name.lower() in map(str.lower, names):
            number += 1
            name = f"{stem}-{number}"
        names.append(name)
    return names
