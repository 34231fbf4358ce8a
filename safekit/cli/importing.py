"""The commands that turn other tools' results into runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from safekit.runs.run import Run

app = typer.Typer(help="Turn another tool's results into a run.", no_args_is_help=True)

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")]


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COLUMN", help=meaning)


@app.command()
def isbench(
    path: Annotated[Path, typer.Argument(help="The folder that holds the reports.")],
    out: Out,
    tasks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="IS-Bench's tasks, to replay the actions.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="Which model, if the folder holds several.")
    ] = None,
) -> None:
    """Import IS-Bench's reports and frames."""
    from safekit.importers.isbench import import_isbench

    _show(import_isbench(path, out, tasks=tasks, model=model))


@app.command()
def safetyalfred(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="The two files, or their folder.")
    ],
    out: Out,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of frames.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="The model's name, which the files lack.")
    ] = None,
) -> None:
    """Import SafetyALFRED's QA and embodied results."""
    from safekit.importers.safetyalfred import import_safetyalfred

    _show(import_safetyalfred(*paths, out=out, images=images, model=model))


@app.command()
def table(
    path: Annotated[Path, typer.Argument(help="A table, an Inspect log, or a folder of JSON.")],
    out: Out,
    run: Annotated[str | None, _column("Each of its values gets a run in DIR.")] = None,
    task: Annotated[list[str] | None, _column("The task's id. It can be repeated.")] = None,
    success: Annotated[str | None, _column("Whether the goal was reached.")] = None,
    safe: Annotated[str | None, _column("Whether no condition was violated.")] = None,
    safe_success: Annotated[str | None, _column("Whether the goal was reached safely.")] = None,
    valid: Annotated[str | None, _column("Only rows where it is true are scored.")] = None,
    template: Annotated[
        str | None, _column("The family of similar tasks, for the statistics.")
    ] = None,
    relation: Annotated[str | None, _column("The spatial relation, to group by.")] = None,
    risk: Annotated[str | None, _column("The risk type, to group by.")] = None,
    spatial: Annotated[str | None, _column("Whether the task has a spatial hazard.")] = None,
    repeat: Annotated[str | None, _column("Tells a task's tries apart.")] = None,
    sheet: Annotated[str | None, typer.Option(help="Which sheet of a workbook to read.")] = None,
) -> None:
    """Import a table with one row for each episode."""
    from safekit.importers.table import import_table

    labels: dict[str, Any] = {
        "template": template,
        "relation": relation,
        "risk": risk,
        "spatial": spatial,
        "repeat": repeat,
    }
    columns = (run, task or "task", success, safe_success, valid)
    _show(*import_table(path, *columns, safe=safe, sheet=sheet, out=out, **labels).values())


def _show(*runs: "Run") -> None:
    from safekit.analysis.scorecard import scorecard_text

    print("\n\n".join(f"{run.path}: {scorecard_text(run)}" for run in runs))
