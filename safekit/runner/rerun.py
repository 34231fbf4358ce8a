"""Rebuilds, from a stored run's settings, the job that made it."""

from collections.abc import Mapping
from typing import Any

from safekit.agents.registry import AgentSpec
from safekit.core.errors import SafekitError
from safekit.runner.crew import Job
from safekit.runner.resume import require_same
from safekit.runner.setup import Setup, read_setup
from safekit.runs.run import Run, folder_of

_SETUP = ("stage", "prompt", "observe", "qa", "feedback", "labels", "perturb", "seed")


def setup_of(run: Run) -> Setup | None:
    """None for a run that safekit did not make."""
    settings = run.settings
    if not all(name in settings for name in _SETUP):
        return None
    template = folder_of(run).header.template
    return read_setup(**{name: settings[name] for name in _SETUP}, template=template)


def job_of(
    run: Run,
    model: Any,
    model_options: Mapping[str, Any] | None,
    stage_options: Mapping[str, Any] | None,
) -> Job:
    setup, settings = setup_of(run), run.settings
    if setup is None:
        raise SafekitError(f"{run.name} was imported, so there is no agent to run on")
    if model is None and run.model.startswith("python:"):
        # A run folder may be someone else's, so it never gets to name code to import.
        raise SafekitError(f"{run.name} was made by your own agent; pass that as model=...")
    spec, given = model or run.model, dict(model_options or {})
    recorded = AgentSpec(spec, given, settings["seed"]).settings().keys() - {"model", "scripted"}
    stored = {name: settings[name] for name in recorded if name in settings}
    job = Job(AgentSpec(spec, stored | given, settings["seed"]), setup, stage_options or {})
    require_same(folder_of(run), job.settings(), run.tasks, "branch")
    return job
