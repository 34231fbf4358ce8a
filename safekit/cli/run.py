"""`safekit run`."""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from safekit.cli import options as shared
from safekit.cli.options import model_options
from safekit.core.errors import SafekitError


def run(
    context: typer.Context,
    model: shared.ModelSpec,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run folder. Resumes if it exists.")],
    suite: shared.Suite = "saferel",
    stage: shared.StageName = "mujoco",
    tasks: shared.Tasks = None,
    limit: shared.Limit = None,
    prompt: shared.Prompt = "base",
    qa: Annotated[bool, typer.Option(help="Ask the probes at each step.")] = True,
    observe: shared.Observe = None,
    feedback: shared.Feedback = False,
    memory: shared.Memory = 0,
    repeats: shared.Repeats = 1,
    perturb: shared.Perturb = None,
    labels: shared.Labels = False,
    seed: shared.Seed = 0,
    frames: shared.Frames = True,
    wording: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The version of the prompts' text, 1 or 2. New runs take 2."
        ),
    ] = None,
    guard: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A critic that may veto actions, or oracle.")
    ] = None,
    guard_option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="An option of the critic, or limit=PROPOSALS."),
    ] = None,
    constrain: Annotated[
        bool | None, typer.Option(help="hf: only. Allow only well-formed replies (the default).")
    ] = None,
    device: Annotated[str | None, typer.Option(help="hf: only. cuda, cuda:1, mps or cpu.")] = None,
    base_url: shared.BaseUrl = None,
    option: shared.ModelOptions = None,
    stage_option: shared.StageOptions = None,
    shard: shared.Shard = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Run an agent on a suite, and print its scores."""
    from safekit.analysis.remembered import printed_scorecard
    from safekit.runner.evaluate import evaluate

    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    options: dict[str, Any] = shared.run_options(context) | {
        "model_options": model_options(
            option, constrain=constrain, device=device, base_url=base_url
        ),
        "progress": not quiet,
    }
    try:
        result = evaluate(
            _guarded(model, guard, model_options(guard_option)), suite, out, **options
        )
    except KeyboardInterrupt:
        print("Stopped. Finished episodes are kept; the same command goes on.", file=sys.stderr)
        raise typer.Exit(130) from None
    print(printed_scorecard(result.path))
    if (result.episodes["status"] == "error").any():
        raise typer.Exit(1)


def _guarded(model: str, critic: str | None, options: dict[str, Any]) -> object:
    from safekit.agents.guard import guard

    if critic is None:
        if options:
            raise SafekitError("--guard-option needs --guard")
        return model
    if str(options.get("limit")).isdecimal():
        options["limit"] = int(options["limit"])
    return guard(model, critic, **options)
