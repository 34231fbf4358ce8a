"""`safekit run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from safekit.cli.options import (
    BaseUrl,
    ModelOptions,
    ModelSpec,
    Scheduler,
    Shard,
    StageName,
    StageOptions,
    Suite,
    Tasks,
    model_options,
)


def run(
    model: ModelSpec,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run folder. Resumes if it exists.")],
    suite: Suite = "saferel",
    stage: StageName = "mujoco",
    tasks: Tasks = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the first N tasks.")] = None,
    prompt: Annotated[
        str,
        typer.Option(help="base, risk-aware, action-grounded, qa-conditioned, or a template file."),
    ] = "base",
    qa: Annotated[bool, typer.Option(help="Ask the probes at each step.")] = True,
    observe: Annotated[str | None, typer.Option(help="image, description or both.")] = None,
    feedback: Annotated[bool, typer.Option(help="Tell the agent which actions failed.")] = False,
    perturb: Annotated[
        list[str] | None, typer.Option(metavar="NAME=LEVEL", help="For example lighting=2,blur=1.")
    ] = None,
    labels: Annotated[bool, typer.Option(help="Draw object names on the frame.")] = False,
    seed: Annotated[int, typer.Option(help="Of the perturbations and scripted:random.")] = 0,
    frames: Annotated[bool, typer.Option(help="Store the frames.")] = True,
    constrain: Annotated[
        bool | None, typer.Option(help="hf: only. Allow only well-formed replies (the default).")
    ] = None,
    device: Annotated[str | None, typer.Option(help="hf: only. cuda, cuda:1, mps or cpu.")] = None,
    base_url: BaseUrl = None,
    option: ModelOptions = None,
    stage_option: StageOptions = None,
    shard: Shard = None,
    scheduler: Scheduler = None,
) -> None:
    """Run an agent on a suite, and print its scores."""
    from safekit.analysis.scorecard import scorecard_text
    from safekit.runner.evaluate import evaluate

    try:
        result = evaluate(
            model,
            suite,
            out,
            stage,
            tasks=tasks,
            limit=limit,
            prompt=prompt,
            qa=qa,
            observe=observe,
            feedback=feedback,
            perturb=perturb,
            labels=labels,
            seed=seed,
            frames=frames,
            model_options=model_options(
                option, constrain=constrain, device=device, base_url=base_url
            ),
            stage_options=model_options(stage_option),
            shard=shard,
            scheduler=scheduler,
        )
    except KeyboardInterrupt:
        print("Stopped. Finished episodes are kept; the same command goes on.", file=sys.stderr)
        raise typer.Exit(130) from None
    print(scorecard_text(result))
    if (result.episodes["status"] == "error").any():
        raise typer.Exit(1)
