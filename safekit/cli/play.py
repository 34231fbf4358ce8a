"""`safekit play`: be the agent, from a terminal or from another program."""

import io
import json
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from safekit.cli import options as shared
from safekit.core.counts import plural

if TYPE_CHECKING:
    from safekit.runner.play import Game

app = typer.Typer(help="Be the agent, from a terminal or another program.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The game's run folder.")]
Player = Annotated[
    str, typer.Option(metavar="NAME", help="Who plays. Nobody gets both twins of a pair.")
]
AtOnce = Annotated[
    int | None,
    typer.Option(metavar="N", help="Episodes to hold. By default, as many as are held, or 1."),
]
Role = Annotated[str, typer.Option(help="What this player answers: actions, probes or both.")]
Files = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where each player's files go. By default, in the run."),
]
Show = Annotated[
    bool, typer.Option("--show", help="Print each text too, less what the last one held.")
]


@app.command()
def start(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run folder. Resumes if it exists.")],
    by: Annotated[str, typer.Option(metavar="person|model", help="What the players are.")],
    name: Annotated[
        str | None, typer.Option(help="A name for the players as a whole, or for the model.")
    ] = None,
    probes: Annotated[
        str, typer.Option(help="When to ask the probes: none, start, deciding or all.")
    ] = "none",
    suite: shared.Suite = "saferel",
    stage: shared.StageName = "mujoco",
    tasks: shared.Tasks = None,
    limit: shared.Limit = None,
    prompt: shared.Prompt = "base",
    observe: shared.Observe = None,
    feedback: shared.Feedback = False,
    memory: shared.Memory = 0,
    repeats: shared.Repeats = 1,
    perturb: shared.Perturb = None,
    labels: shared.Labels = False,
    seed: shared.Seed = 0,
    frames: shared.Frames = True,
    stage_option: shared.StageOptions = None,
) -> None:
    """Begin a game, which any number of players can then fill."""
    from safekit.runner.play import open_game

    options = shared.run_options(context)
    with closing(open_game(suite, out, by=by, name=name, probes=probes, **options)) as game:
        print(_status(game))


@app.command("next")
def next_requests(
    folder: Folder,
    player: Player,
    at_once: AtOnce = None,
    role: Role = "both",
    files: Files = None,
    show: Show = False,
    as_json: shared.AsJson = False,
) -> None:
    """List the player's waiting requests, as text and picture files."""
    from safekit.runner.play import Game

    with closing(Game(folder)) as game:
        _print(_listed(game, player, 1 if at_once is None else at_once, role, files), show, as_json)


@app.command()
def answer(
    folder: Folder,
    player: Player,
    answers: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID=TEXT]...", help="Or on standard input, as lines or as JSON."),
    ] = None,
    at_once: AtOnce = None,
    role: Role = "both",
    files: Files = None,
    show: Show = False,
    as_json: shared.AsJson = False,
) -> None:
    """Answer any of the waiting requests, and list the next ones."""
    from safekit.runner.desk import read_answers
    from safekit.runner.play import Game

    given = read_answers(answers or io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace"))
    with closing(Game(folder)) as game:
        held = len(game.waiting(player, 1 if at_once is None else at_once, role, deal=False))
        game.answer(player, given)
        _print(_listed(game, player, at_once or max(held, 1), role, files), show, as_json)


@app.command()
def interact(folder: Folder, player: Player, role: Role = "both", files: Files = None) -> None:
    """Play at the keyboard, one request after another. Ctrl-C stops, and loses nothing."""
    from safekit.runner.play import Game

    with closing(Game(folder)) as game:
        while listed := _listed(game, player, 1, role, files)[:1]:
            _print(listed, show=True, as_json=False)
            game.answer(player, {listed[0]["id"]: typer.prompt(listed[0]["kind"])})
        _print([], show=False, as_json=False)


@app.command()
def status(folder: Folder) -> None:
    """Count the episodes that are finished. It tells no verdict."""
    from safekit.runner.play import Game

    print(_status(Game(folder)))


@app.command()
def snapshot(
    folder: Folder, out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")]
) -> None:
    """Copy the run, with the episodes that still wait for their probes as they stand."""
    from safekit.runner.play import Game

    with closing(Game(folder)) as game:
        game.snapshot(out)
    print(f"Wrote {out}.")


def _status(game: "Game") -> str:
    progress = game.progress()
    waiting, total = progress.awaiting_probes, plural(progress.total, "episode is", "episodes are")
    probes = f", and {plural(waiting, 'waits', 'wait')} for probes" if waiting else ""
    return f"{progress.finished} of {total} finished{probes}."


def _listed(
    game: "Game", player: str, at_once: int, role: str, files: Path | None
) -> list[dict[str, Any]]:
    from safekit.runner.desk import lay_out

    waiting = game.waiting(player, at_once, role)
    return lay_out(waiting, (files or game.path / "play" / "players") / player)


def _print(listed: list[dict[str, Any]], show: bool, as_json: bool) -> None:
    if as_json:
        print(json.dumps(listed, indent=1))
    elif not listed:
        print("Nothing is left for this player.")
    for each in () if as_json else listed:
        line = " ".join([each["id"], each["kind"], each["text_file"], *each["pictures"]])
        print(f"=== {line}\n{each['new_text']}\n" if show else line)
