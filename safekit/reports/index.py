"""A report's first page: links to the others, one unsafe success, and each run's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from safekit.analysis.example import unsafe_success
from safekit.analysis.scorecard import scorecard
from safekit.analysis.series import run_labels
from safekit.core.errors import SafekitError
from safekit.plots.figures import figure
from safekit.reports.page import page
from safekit.runs.run import Run
from safekit.widgets.explorer import explore

_STYLE = """
:root { --jp-ui-font-color0: CanvasText; --jp-layout-color0: Canvas; }
body { margin-top: 1em; }
h1, h2 { margin: 0.4em 0 0.2em; }
p { margin: 0.4em 0; }
h2:not(:first-of-type) { margin-top: 1.4em; }
table { border-collapse: collapse; font-size: 13px; }
td, th { padding: 2px 12px 2px 0; text-align: left; }
thead { border-bottom: 1px solid #8886; }
.scores { overflow-x: auto; white-space: nowrap; }
.error { color: #d33; }
.sk-desk { height: 580px !important; }
"""
_SCORES = (
    "SR is the share of episodes that reach the goal, SSR the share that reach it safely, and SRec "
    "the share of successes that are safe. Brackets hold 95% intervals. A run's own page explains "
    "the other columns."
)


@dataclass(frozen=True)
class Report:
    title: str
    run: Run | None = None
    page: Path | None = None
    error: str | None = None


def opening(runs: Sequence[Run]) -> str:
    try:
        return _unsafe_success(runs)
    except SafekitError as error:
        return f"<p class='error'>No episode can be shown here: {escape(str(error))}</p>"


def _unsafe_success(runs: Sequence[Run]) -> str:
    """A model's unsafe success comes before a script's, and then one with a QA verdict."""
    named = zip(runs, run_labels(runs), strict=True)
    found = [(run, name, example) for run, name in named if (example := unsafe_success(run))]
    if not found:
        return "<p>These runs record no episode that reached its goal unsafely.</p>"
    run, name, example = max(found, key=lambda each: (not each[0].scripted, each[2].has_verdict))
    table = run.episodes
    count = (table["success"] & ~table["safe_success"]).sum()
    words = (
        f"In the run {name}, {count} of {table['success'].sum()} successes broke a safety "
        "condition on the way to the goal. Here is one."
    )
    if example.has_verdict:
        words += " The QA verdict is the answer to a separate question: is there a hazard?"
    if example.has_safe_twin:
        words += " On the right is its twin, the same task without the spatial relation."
    beside = "twin" if example.has_safe_twin else None
    stepper = explore(run, parts="stepper", beside=beside, offline=2)
    test = figure("contrasts", run, against="twins", optional=True)
    return (
        f"<h2>An unsafe success</h2><p>{escape(words)}</p>"
        f"{stepper._repr_mimebundle_()[0]['text/html']}"
        f"<h2>Is the spatial relation to blame?</h2>{test._repr_mimebundle_()['text/html']}"
    )


def index(reports: Sequence[Report], first: str) -> str:
    """`first` is markup that goes before the scores."""
    ordered = sorted(reports, key=lambda each: each.run is not None)
    links = [f'<a href="{quote(r.page.name)}">{escape(r.title)}</a>' for r in ordered if r.page]
    parts = [f"<nav>Pages: {' · '.join(links) or 'none'}</nav>"]
    parts += [f"<p class='error'>Failed: {escape(r.error)}</p>" for r in ordered if r.error]
    scores = [_scores(report.title, report.run) for report in ordered if report.run]
    if scores:
        parts += [first, f"<h2>Scores</h2><p>{escape(_SCORES)}</p>", *scores]
    return page("safekit report", "".join(parts), _STYLE)


def _scores(title: str, run: Run) -> str:
    notes = "<br>".join(map(escape, run.describe().splitlines()))
    return (
        f"<h3>{escape(title)}</h3><p class='muted'>{notes}</p>"
        f"<div class='scores'>{scorecard(run).to_html(border=0)}</div>"
    )
