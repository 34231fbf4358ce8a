"""One diagnosis for each run, the comparisons that the runs allow, and an index."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from safekit.analysis.scorecard import scorecard
from safekit.analysis.series import perturbation_families, prompt_families, run_labels
from safekit.core.assets import asset_dir
from safekit.core.errors import SafekitError, unknown
from safekit.reports.notebook import declared_parameters, execute, typed
from safekit.reports.page import page
from safekit.runs.locating import all_located
from safekit.runs.run import Run, load
from safekit.scoring.conventions import rules_named
from safekit.store.disk import explained, write_whole

_SET_HERE = ("run_dir", "run_dirs", "rules", "out_dir", "baseline")
_NOTEBOOKS = ("diagnose", "compare", "prompt_ablation", "robustness", "paper_figures")
_STYLE = (
    "td, th { padding: 1px 12px 1px 0; text-align: left; font-size: 13px } .error { color: #d33 }"
)


@dataclass(frozen=True)
class Report:
    title: str
    run: Run | None = None
    page: Path | None = None
    error: str | None = None


def write_reports(
    places: Sequence[str], out: Path, rules: str, given: Mapping[str, str], *, figures: bool
) -> Iterator[Report]:
    """A run or notebook that fails does not stop the rest. The index comes last."""
    rules_named(rules)
    parameters = _checked(given) | {"rules": rules}
    paths, reports, runs = all_located(places), [], []
    for path, name in zip(paths, _file_names(paths), strict=True):
        try:
            run = load(path, rules)
            scorecard(run)
        except SafekitError as error:
            reports.append(Report(path.name, error=str(error)))
        else:
            values = parameters | {"run_dir": str(run.path)}
            made = _report(run_labels([run])[0], "diagnose", values, out / name)
            reports.append(replace(made, run=run))
            runs += [] if made.error else [run]
        yield reports[-1]
    for title, notebook, groups in _comparisons(runs, figures):
        values = {
            "run_dirs": [str(run.path) for group in groups for run in group],
            "baseline": [str(group[0].path) for group in groups],
            "out_dir": str(out.resolve() / "figures"),
        }
        reports.append(_report(title, notebook, parameters | values, out / notebook))
        yield reports[-1]
    write_whole(out / "index.html", _index(reports).encode(errors="replace"))
    yield Report("index", page=out / "index.html")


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


def _report(title: str, name: str, values: Mapping[str, Any], stem: Path) -> Report:
    declared = declared_parameters(_notebook(name))
    try:
        with explained(f"write to {stem.parent}"):
            stem.parent.mkdir(parents=True, exist_ok=True)
            own = {key: value for key, value in values.items() if key in declared}
            return Report(title, page=execute(_notebook(name), own, stem))
    except SafekitError as error:
        return Report(title, error=f"{title}: {error}")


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


def _index(reports: Sequence[Report]) -> str:
    parts = []
    for report in sorted(reports, key=lambda each: each.run is not None):
        title = escape(report.title)
        link = f'<a href="{quote(report.page.name)}">{title}</a>' if report.page else title
        parts.append(f"<h2>{link}</h2>")
        if report.error:
            parts.append(f"<p class='error'>Failed: {escape(report.error)}</p>")
        elif report.run is not None:
            notes = "<br>".join(map(escape, report.run.describe().splitlines()))
            parts.append(f"<p class='muted'>{notes}</p>{scorecard(report.run).to_html(border=0)}")
    return page("safekit report", "".join(parts), _STYLE)
