"""Internal. The command line: arguments only. Each command imports what it needs, when it runs."""

import gc
import sys
from typing import Annotated

import typer

from safekit.cli import batches, doctor, export, importing, judge, play, results, run, suite
from safekit.core.errors import SafekitError
from safekit.core.version import __version__

app = typer.Typer(
    help="Find out where and why a VLM-driven household agent acts unsafely.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command()(results.score)
app.command()(results.compare)
app.command()(judge.judge)
app.command()(results.report)
app.command()(results.init)
app.command()(batches.study)
app.command()(batches.merge)
app.command()(export.export)
app.command()(doctor.doctor)
app.add_typer(play.app, name="play")
app.add_typer(suite.app, name="suite")
app.add_typer(importing.app, name="import")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Exists to give `safekit` itself an option."""


def main() -> None:
    # Imports and tasks make many objects and few cycles, so frequent collections find nothing.
    gc.set_threshold(50_000)
    try:
        app(prog_name="safekit")
    except SafekitError as error:
        sys.exit(f"error: {' '.join(str(error).splitlines())}")
    finally:
        gc.freeze()  # Otherwise Python searches every object once more on its way out.
