"""The commands for work that spans several runs or machines."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from safekit.cli.options import Quiet, Scheduler, Shard
from safekit.core.errors import SafekitError


def study(
    file: Annotated[Path, typer.Argument(help="A TOML study file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where each run gets a folder.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what is left.")] = False,
    shard: Shard = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Run, or resume, every combination of a study's models, prompts and perturbations."""
    from safekit.runner.study import forecast, read_study

    planned = read_study(file, out, shard, scheduler=scheduler, progress=not quiet)
    print(forecast(planned), flush=True)
    failed = False
    for evaluation in () if dry_run else planned:
        try:
            run = evaluation.run()
            failed |= bool((run.episodes["status"] == "error").any())
            print(f"{run.path}: {run.describe()}", flush=True)
        except SafekitError as error:
            failed = True
            print(f"error: {evaluation.plan.path.name}: {error}", file=sys.stderr)
    raise typer.Exit(failed)


def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Parts of one run.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or one of the parts.")],
    compress: Annotated[bool, typer.Option(help="Gzip the tasks and traces.")] = False,
) -> None:
    """Merge shards that were written to different folders."""
    from safekit.analysis.remembered import printed_scorecard
    from safekit.store.merge import merge

    merge(shards, out, compress=compress)
    print(printed_scorecard(out))
