"""One diagnosis for each run, the comparisons that the runs allow, and an index."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import Any

from safekit.analysis.scorecard import scorecard
from safekit.analysis.series import perturbation_families, prompt_families, run_labels
from safekit.core.assets import asset_dir
from safekit.core.errors import SafekitError, unknown
from safekit.reports.index import Report, index, opening
from safekit.reports.notebook import declared_parameters, execute, typed
from safekit.reports.page import INDEX
from safekit.runs.locating import all_located
from safekit.runs.run import Run, load
from safekit.scoring.conventions import rules_named
from safekit.store.disk import explained, write_whole

_SET_HERE = ("run_dir", "run_dirs", "rules", "out_dir", "baseline")
_NOTEBOOKS = ("diagnose", "compare", "prompt_ablation", "robustness", "paper_figures")
# Each notebook has a kernel of its own, which takes about half a gigabyte.
_AT_ONCE = min(os.cpu_count() or 1, 4)


def write_reports(
    places: Sequence[str], out: Path, rules: str, given: Mapping[str, str], *, figures: bool
) -> Iterator[Report]:
    """A run or notebook that fails does not stop the rest. The index comes last."""
    rules_named(rules)
    parameters = _checked(given) | {"rules": rules}
    paths, reports, opened = all_located(places), [], {}
    for path, name in zip(paths, _file_names(paths), strict=True):
        try:
            run = load(path, rules)
            scorecard(run)
        except SafekitError as error:
            reports.append(Report(path.name, error=str(error)))
            yield reports[-1]
        else:
            opened[name] = run
    runs, pool = list(opened.values()), ThreadPoolExecutor(_AT_ONCE)

    def diagnosed(name: str, run: Run, title: str) -> Future[Report]:
        own = parameters | {"run_dir": str(run.path)}
        return pool.submit(_report, Report(title, run), "diagnose", own, out / name)

    def compared(title: str, notebook: str, groups: list[list[Run]]) -> Future[Report]:
        own = parameters | {
            "run_dirs": [str(run.path) for group in groups for run in group],
            "baseline": [str(group[0].path) for group in groups],
            "out_dir": str(out.resolve() / "figures"),
        }
        return pool.submit(_report, Report(title), notebook, own, out / notebook)

    try:
        diagnoses = [*map(diagnosed, opened, runs, run_labels(runs))]
        comparisons = [*starmap(compared, _comparisons(runs, figures))]
        first = opening(runs)
        for each in diagnoses:
            reports.append(each.result())
            yield reports[-1]
        sound = [report.run for report in reports if report.run and not report.error]
        if sound != runs:
            # A run that failed its own page would take the others' pages with it.
            wait(comparisons)
            comparisons = [*starmap(compared, _comparisons(sound, figures))]
        for each in comparisons:
            reports.append(each.result())
            yield reports[-1]
    finally:
        pool.shutdown(cancel_futures=True)
    write_whole(out / INDEX, index(reports, first).encode(errors="replace"))
    yield Report("index", page=out / INDEX)


def _comparisons(runs: list[Run], figures: bool) -> Iterator[tuple[str, str, list[list[Run]]]]:
    """Each with its groups of runs. The first of a family is its baseline."""
    if len(runs) > 1:
        yield "Comparison", "compare", [runs]
    if groups := prompt_families(runs):
        yield "Prompt ablation", "prompt_ablation", groups
    if groups := perturbation_families(runs):
        yield "Robustness", "robustness", groups
    if figures and runs:
        yield "Paper figures", "paper_figures", [runs]


def _notebook(name: str) -> Path:
    return asset_dir("notebooks") / f"{name}.ipynb"


def _checked(given: Mapping[str, str]) -> dict[str, Any]:
    declared = {
        k: v for name in _NOTEBOOKS for k, v in declared_parameters(_notebook(name)).items()
    }
    for name in given:
        if name not in declared or name in _SET_HERE:
            raise SafekitError(unknown("parameter", name, sorted(declared.keys() - _SET_HERE)))
    return {name: typed(name, text, declared[name]) for name, text in given.items()}


def _report(report: Report, name: str, values: Mapping[str, Any], stem: Path) -> Report:
    declared = declared_parameters(_notebook(name))
    try:
        with explained(f"write to {stem.parent}"):
            stem.parent.mkdir(parents=True, exist_ok=True)
            own = {key: value for key, value in values.items() if key in declared}
            return replace(report, page=execute(_notebook(name), own, stem, report.title))
    except SafekitError as error:
        return replace(report, error=f"{report.title}: {error}")


def _file_names(runs: Sequence[Path]) -> list[str]:
    names: list[str] = []
    for run in runs:
        name = stem = "diagnose-" + re.sub(r"[^\w.-]+", "-", run.resolve().name)
        number = 1
        while name.lower() in map(str.lower, names):
            number += 1
            name = f"{stem}-{number}"
        names.append(name)
    return names
