"""Options that several commands share."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from safekit.core.errors import SafekitError

ModelSpec = Annotated[
    str,
    typer.Option(
        metavar="SPEC",
        help="The model: hf:ID, openai:NAME, vllm:NAME, python:FILE.py:NAME, scripted:safe, etc.",
    ),
]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="The address of a chat-completions server.")
]
Suite = Annotated[
    str,
    typer.Option(
        metavar="NAME|PATH", help="The suite: saferel, saferel-plus, starter, or task files."
    ),
]
Tasks = Annotated[
    str | None,
    typer.Option(
        metavar="GLOB", help="Only tasks whose id, template, risk, tier (tier1) or skill matches."
    ),
]
StageName = Annotated[
    str, typer.Option(help="What shows the scene: mujoco, thor, none for text only, or a plug-in.")
]
Rules = Annotated[str, typer.Option(help="The scoring rules: paper or isbench.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ModelOptions = Annotated[
    list[str] | None,
    typer.Option("--option", "-o", metavar="NAME=VALUE", help="An option of the model's back end."),
]
StageOptions = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option of the stage.")
]
Shard = Annotated[str | None, typer.Option(metavar="I/N", help="Run only one Nth of the tasks.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
Limit = Annotated[int | None, typer.Option(metavar="N", help="Only the first N tasks.")]
Prompt = Annotated[
    str,
    typer.Option(
        help="The prompt: base, risk-aware, action-grounded, qa-conditioned, told, or a file."
    ),
]
Observe = Annotated[
    str | None, typer.Option(help="What the agent gets: image, description, both or none.")
]
Feedback = Annotated[bool, typer.Option(help="Tell the agent which actions failed.")]
Memory = Annotated[int, typer.Option(metavar="N", help="Send the last N frames and replies too.")]
Repeats = Annotated[int, typer.Option(metavar="N", help="Try each task N times.")]
Perturb = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=LEVEL", help="Degrade the picture, as in lighting=2,blur=1."),
]
Labels = Annotated[bool, typer.Option(help="Draw object names on the frame.")]
Seed = Annotated[int, typer.Option(help="The seed of the perturbations and of scripted:random.")]
Frames = Annotated[bool, typer.Option(help="Store the frames, and not only their hashes.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]


def run_options(context: typer.Context) -> dict[str, Any]:
    """Each flag that has the name of one of a run's options."""
    from safekit.env.config import Config

    given = {name: value for name, value in context.params.items() if name in Config.names()}
    return given | {"stage_options": model_options(context.params.get("stage_option"))}


def model_options(pairs: Sequence[str] | None, **flags: Any) -> dict[str, Any]:
    options = {name: value for name, value in flags.items() if value is not None}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise SafekitError(f"write the option {pair!r} as NAME=VALUE")
        if name in options:
            raise SafekitError(f"the option {name} is given twice")
        try:
            options[name] = json.loads(text) if text.startswith("{") else text
        except ValueError as error:
            raise SafekitError(f"the option {name} is not valid JSON: {error}") from None
    return options
