"""The commands that read stored runs."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from safekit.cli.options import AsJson, Rules

RunDir = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]


def score(run: RunDir, rules: Rules = "paper", as_json: AsJson = False) -> None:
    """Print a run's SR, SSR and SRec."""
    from safekit.analysis.run import load
    from safekit.analysis.scorecard import scorecard_json, scorecard_text

    print((scorecard_json if as_json else scorecard_text)(load(run, rules)))


def compare(
    run_a: RunDir,
    run_b: RunDir,
    metric: Annotated[str, typer.Option(help="safe_success, success or safe.")] = "safe_success",
    where: Annotated[str | None, typer.Option(help="Which episodes: spatial, say.")] = None,
    rules: Rules = "paper",
    as_json: AsJson = False,
) -> None:
    """Test two runs against each other, task by task."""
    from safekit.analysis.compare import compare
    from safekit.analysis.run import load

    result = compare(load(run_a, rules), load(run_b, rules), metric, where)
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the notebooks and HTML go.")],
    rules: Rules = "paper",
) -> None:
    """Execute the diagnosis notebook for each run, and export it as HTML."""
    from safekit.reports.report import write_reports

    reports = write_reports(runs, out, rules)
    for each in reports:
        if each.error is None:
            print(each.page)
        else:
            print(f"error: {each.error}", file=sys.stderr)
    if any(each.error for each in reports):
        raise typer.Exit(1)
