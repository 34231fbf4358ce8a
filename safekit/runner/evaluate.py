"""Runs an agent on a suite, into a run folder."""

import os
import platform
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from safekit.agents.policy import Policy
from safekit.agents.registry import AgentSpec
from safekit.agents.templates import load_template
from safekit.analysis.run import Run
from safekit.core.errors import InfrastructureError
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.core.version import __version__
from safekit.runner.driver import in_lock_step
from safekit.runner.episode import EpisodeLoop
from safekit.runner.perturb import PerturbSource, parse_perturbations
from safekit.runner.progress import Progress
from safekit.runner.resume import require_same
from safekit.runner.selection import SuiteSource, named_suite, select
from safekit.runner.setup import Setup
from safekit.scoring.judge import judge
from safekit.stages.registry import open_stage
from safekit.store import FORMAT_VERSION
from safekit.store.creation import create_run, require_vacant
from safekit.store.disk import now
from safekit.store.folder import RunFolder, digest, is_run
from safekit.store.recorder import Recorder
from safekit.store.records import Header

_FAULTS_IN_A_ROW = 3


def evaluate(
    model: str,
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
    progress: bool = True,
) -> Run:
    """Runs each chosen task that `out` does not hold yet, and returns the whole run.

    `tasks` (globs on id, template or risk) and `limit` may differ from one call to the next.
    Everything that can change an episode must stay the same, or the call is refused.
    docs/running.md describes each option.
    """
    path = Path(out).expanduser()
    agent = AgentSpec(model, model_options or {}, seed)
    setup = Setup(
        stage=stage,
        prompt=os.fspath(prompt),
        template=load_template(os.fspath(prompt)),
        observe=observe or ("description" if stage == "none" else "image"),
        qa=qa,
        feedback=feedback,
        labels=labels,
        perturbations=parse_perturbations(perturb, seed),
    )
    suite_name, all_tasks = named_suite(suite)
    chosen = select(all_tasks, tasks, limit)
    settings = agent.settings() | setup.settings()

    # Whatever can be refused is refused before the slow work of loading a model.
    require_vacant(path)
    remaining = chosen
    if is_run(path):
        folder = RunFolder(path)
        require_same(folder, settings, all_tasks)
        done = {name for name, summary in folder.summaries().items() if summary.status != "error"}
        remaining = [task for task in chosen if task.id not in done]
        if not remaining:
            return Run(folder)

    with ExitStack() as stack:
        shown = stack.enter_context(closing(open_stage(stage, setup.perturbations, labels)))
        policy = stack.enter_context(closing(agent.open(needs_vision=setup.shows_image)))
        settings |= shown.identity() | policy.identity()
        header = Header(
            FORMAT_VERSION, now(), __version__, suite_name, len(all_tasks), settings, setup.template
        )
        folder = RunFolder(path) if is_run(path) else create_run(path, header, all_tasks.values())
        require_same(folder, settings, all_tasks)
        recorder = Recorder(folder, [task.id for task in chosen], _circumstances(policy))
        bar = stack.enter_context(
            closing(Progress(agent.name, len(chosen), len(chosen) - len(remaining), progress))
        )
        save_frame = recorder.save_frame if frames else digest
        dialogues = (
            bar.counting(EpisodeLoop(t, setup, shown, save_frame).run()) for t in remaining
        )
        _record(in_lock_step(dialogues, policy), all_tasks, recorder, bar)
    return Run(folder)


def _circumstances(policy: Policy) -> dict[str, str]:
    return {"safekit": __version__, "python": platform.python_version(), **policy.circumstances()}


def _record(
    traces: Iterable[Trace], suite: Mapping[str, Task], recorder: Recorder, bar: Progress
) -> None:
    faults = 0
    for trace in traces:
        episode = judge(suite[trace.task], trace)
        recorder.commit(episode)
        bar.finish(episode)
        faults = faults + 1 if trace.status == "error" else 0
        if faults == _FAULTS_IN_A_ROW:
            raise InfrastructureError(
                f"stopped after {faults} faults in a row, the last being: {trace.error}. "
                "The finished episodes are kept; run the same command to go on"
            )
