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
        help="hf:ID, openai:NAME, vllm:NAME, python:FILE.py:NAME, scripted:safe, and so on.",
    ),
]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Of a chat-completions server.")]
Suite = Annotated[str, typer.Option(metavar="NAME|PATH", help="saferel, starter, or task files.")]
Tasks = Annotated[
    str | None, typer.Option(metavar="GLOB", help="Only tasks whose id, template or risk matches.")
]
StageName = Annotated[str, typer.Option(help="mujoco, thor, or none for text only.")]
Rules = Annotated[str, typer.Option(help="paper or isbench.")]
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
