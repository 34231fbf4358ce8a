"""`safekit suite ...`."""

from typing import Annotated

import typer

from safekit.cli.options import Tasks

app = typer.Typer(help="Work with suites of tasks.", no_args_is_help=True, rich_markup_mode=None)

Source = Annotated[str, typer.Argument(metavar="[NAME|PATH]", help="A suite, or task files.")]


@app.command("list")
def list_tasks(suite: Source = "saferel", tasks: Tasks = None) -> None:
    """List a suite's tasks."""
    from safekit.runner.selection import select
    from safekit.suite.loading import load_suite

    chosen = select(load_suite(suite), tasks, None)
    width = max(len(task.id) for task in chosen)
    for task in chosen:
        kind = "spatial" if task.spatial else "control"
        print(f"{task.id:{width}}  {kind}  {task.risk or '-':30}  {task.instruction}")


@app.command()
def kinds() -> None:
    """List the kinds of object that a task may use, with their abilities and attributes."""
    from safekit.catalogue import CATALOGUE

    for kind, entry in CATALOGUE.items():
        traits = " ".join([*entry.spec.abilities, *sorted(entry.attributes)])
        print(f"{kind:28}{entry.noun:18}{traits}")
