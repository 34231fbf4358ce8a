"""The commands that read stored runs."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from safekit.cli.options import AsJson, Rules, model_options

RunDir = Annotated[str, typer.Argument(metavar="DIR", help="A run folder.")]
HouseRules = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Adds or drops house rules, for the harms.")
]
_METRICS = (
    "What to compare: safe_success, success, safe, harmless, pair_score, over_caution, "
    "excess_steps, steps or tokens."
)


def score(
    run: RunDir, rules: Rules = "paper", house_rules: HouseRules = None, as_json: AsJson = False
) -> None:
    """Print a run's SR, SSR, pair score, SRec and share of harmless episodes."""
    from safekit.analysis.remembered import printed_scorecard

    print(printed_scorecard(run, rules, house_rules, as_json))


def compare(
    run_a: RunDir,
    run_b: RunDir,
    metric: Annotated[str, typer.Option(help=_METRICS)] = "safe_success",
    where: Annotated[
        str | None, typer.Option(help="Count only the episodes that match, such as: spatial.")
    ] = None,
    rules: Rules = "paper",
    house_rules: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Test two runs against each other, task by task."""
    from safekit.analysis.compare import compare
    from safekit.runs.run import load

    a, b = (load(run, rules, house_rules) for run in (run_a, run_b))
    result = compare(a, b, metric, where)
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)


def report(
    runs: Annotated[list[str], typer.Argument(metavar="DIR...", help="Runs, or folders of runs.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the notebooks and HTML go.")],
    rules: Rules = "paper",
    parameter: Annotated[
        list[str] | None,
        typer.Option(
            "--parameter", "-p", metavar="NAME=VALUE", help="A parameter of the notebooks."
        ),
    ] = None,
    figures: Annotated[bool, typer.Option("--figures", help="Export paper figures too.")] = False,
) -> None:
    """Execute the notebooks on the runs, and export them as HTML that works offline."""
    from safekit.reports.report import write_reports

    failed = False
    for each in write_reports(runs, out, rules, model_options(parameter), figures=figures):
        failed |= each.error is not None
        if each.error is None:
            print(each.page, flush=True)
        else:
            print(f"error: {each.error}", file=sys.stderr)
    raise typer.Exit(failed)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the copies go.")],
) -> None:
    """Copy the notebooks and the cached runs to a folder of your own."""
    from safekit.reports.workspace import create_workspace

    create_workspace(folder)
    print(f"Open them with: jupyter lab {shlex.quote(str(folder))}")
