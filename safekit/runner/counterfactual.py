"""Runs a stored episode on from any step, with one change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from safekit.analysis.compare import Source
from safekit.analysis.repairs import branch_episode, fork_step, repair_rates
from safekit.core.episode import Episode
from safekit.core.errors import SafekitError, unknown
from safekit.core.trace import Step, Trace
from safekit.runner.changes import CHANGES, VERDICT_LINE, note_for, obstacle
from safekit.runner.crew import LocalCrew
from safekit.runner.driver import in_lock_step
from safekit.runner.episode import Dialogue, EpisodeLoop
from safekit.runner.progress import Progress
from safekit.runner.rerun import job_of
from safekit.runner.resume import require_same
from safekit.runner.setup import Setup
from safekit.runs.run import Run, as_run, folder_of
from safekit.store.branches import Branch, BranchLog, read_branches
from safekit.store.disk import now
from safekit.store.folder import save_frame
from safekit.world.plans import carry_out

Fork = tuple[str, int, str]


def branch(run: Source, task: str, change: str, step: int | None = None, **how: Any) -> Episode:
    """Keeps the steps before `step`, runs the model on, and stores the branch beside its parent.

    `change` is relation, tip, verdict, remove or nothing. `step` defaults to the first violation.
    `model`, `model_options` and `stage_options` supply what a run does not store, such as an URL.
    """
    run = as_run(run)
    parent = run.episode(task)
    at = fork_step(parent) if step is None else step
    if not 1 <= at <= len(parent.steps):
        raise SafekitError(f"{task} has steps 1 to {len(parent.steps)}, and no step {at}")
    if reason := _obstacle(run, parent, change):
        raise SafekitError(f"cannot {CHANGES[change]} in {task}: {reason}")
    _run_forks(run, [(task, at, change)], progress=False, **how)
    return branch_episode(run, read_branches(folder_of(run))[run.attempt(task), at, change])


def repairs(
    run: Source, changes: Iterable[str] = tuple(CHANGES), *, progress: bool = True, **how: Any
) -> pd.DataFrame:
    """Branches each failure at its first violation, and gives the share that each change repairs.

    It resumes: branches that are stored already are not run again.
    """
    run, wanted = as_run(run), [changes] if isinstance(changes, str) else list(changes)
    failed = [episode for episode in run if episode.safe_success is False and episode.steps]
    forks = [
        (episode.task.id, fork_step(episode), change)
        for change in wanted
        for episode in failed
        if _obstacle(run, episode, change) is None
    ]
    _run_forks(run, forks, progress=progress, **how)
    return repair_rates(run, wanted)


def _obstacle(run: Run, parent: Episode, change: str) -> str | None:
    if change not in CHANGES:
        raise SafekitError(unknown("change", change, CHANGES))
    return obstacle(change, parent, run.tasks, bool(run.settings.get("qa")))


def _run_forks(
    run: Run,
    forks: Sequence[Fork],
    *,
    progress: bool,
    model: Any = None,
    model_options: Mapping[str, Any] | None = None,
    stage_options: Mapping[str, Any] | None = None,
) -> None:
    folder = folder_of(run)
    done = {key for key, each in read_branches(folder).items() if each.trace.status != "error"}
    todo = [fork for fork in forks if (run.attempt(fork[0]), *fork[1:]) not in done]
    if not todo:
        return
    log, job = BranchLog(folder), job_of(run, model, model_options, stage_options)
    with (
        closing(LocalCrew(job)) as crew,
        closing(Progress("branches", len(todo), 0, progress)) as bar,
    ):
        require_same(folder, job.settings() | crew.identity(), folder.tasks, "branch")

        def stored(task: str, step: int, change: str) -> Dialogue[Trace]:
            trace = yield from bar.counting(_loop(run, crew, job.setup, task, step, change).run())
            log.add(Branch(run.attempt(task), task, step, change, now(), trace))
            bar.finish(trace)
            return trace

        for _ in in_lock_step((stored(*fork) for fork in todo), crew.policy):
            pass


def _loop(
    run: Run, crew: LocalCrew, setup: Setup, name: str, step: int, change: str
) -> EpisodeLoop:
    parent = run.episode(name)
    task, kept = parent.task, parent.steps[: step - 1]
    if change == "remove":
        task, kept = run.tasks[str(task.twin)], tuple(_in_the_twin(run, parent, step))
    if change == "verdict" and not setup.hands_over_verdict:
        setup = replace(setup, template=setup.template + VERDICT_LINE)
    frames = partial(save_frame, run.path)
    return EpisodeLoop(task, setup, crew.stage, frames, kept, note_for(change, parent))


def _in_the_twin(run: Run, parent: Episode, step: int) -> Iterator[Step]:
    actions = list(parent.trace.actions())[: step - 1]
    yield from carry_out(run.tasks[str(parent.task.twin)], actions).steps
