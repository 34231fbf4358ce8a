"""Runs an agent on a suite, into a run folder."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safekit.agents.registry import AgentSpec
from safekit.runner.crew import job_for
from safekit.runner.order import order_for
from safekit.runner.perturb import PerturbSource
from safekit.runner.selection import SuiteSource
from safekit.runner.setup import read_setup
from safekit.runs.run import Run


def evaluate(
    model: str | object,
    suite: SuiteSource = "saferel",
    out: str | os.PathLike[str] = "runs/run",
    stage: str = "mujoco",
    *,
    tasks: str | None = None,
    limit: int | None = None,
    prompt: str | os.PathLike[str] = "base",
    qa: bool = True,
    observe: str | None = None,
    feedback: bool = False,
    perturb: PerturbSource = None,
    labels: bool = False,
    seed: int = 0,
    frames: bool = True,
    model_options: Mapping[str, Any] | None = None,
    stage_options: Mapping[str, Any] | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Run:
    """Runs each chosen task that `out` does not hold yet, and returns the whole run.

    `model` is a spec such as `hf:org/name`, or your own agent (docs/models.md).
    `tasks` (globs on id, template or risk), `limit` and `shard` may differ from one call to the
    next. Everything that can change an episode must stay the same, or the call is refused.
    docs/running.md describes each option.
    """
    agent = AgentSpec(model, model_options or {}, seed)
    setup = read_setup(stage, os.fspath(prompt), observe, qa, feedback, labels, perturb, seed)
    job = job_for(agent, setup, stage_options or {})
    order = order_for(job, suite, Path(out).expanduser(), tasks, limit, shard)
    return order.carry_out(scheduler, frames=frames, progress=progress)
