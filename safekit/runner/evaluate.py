"""Runs an agent on a suite, into a run folder."""

import inspect
import os
import warnings
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from typing import Any

from safekit.agents.registry import AgentSpec
from safekit.core.errors import InfrastructureError, SafekitError, needs_extra
from safekit.env.config import Config
from safekit.runner.local import LocalRunner, Runner
from safekit.runner.plan import Plan
from safekit.runner.progress import Progress
from safekit.runs.run import Run
from safekit.scoring.verdict import score
from safekit.store.folder import RunFolder, digest, is_run
from safekit.store.recorder import Recorder
from safekit.suite.selection import SuiteSource

_FAULTS_IN_A_ROW = 3


def evaluate(
    model: str | object,
    suite: SuiteSource = "saferel",
    out: str | os.PathLike[str] = "runs/run",
    stage: str = "mujoco",
    **options: Any,
) -> Run:
    """Run an agent on a suite, and store every step.

    If `out` holds a run already, only the missing episodes are run. Everything that can change an
    episode must then be as it was, or the call is refused. `tasks`, `limit` and `shard` may differ.

    Args:
        model: A model spec such as `"hf:org/name"`, your own agent, or the result of `guard`.
        suite: The tasks to run.
        out: The run's folder.
        stage: What shows the scene: `"mujoco"`, `"thor"`, `"none"` for text only, or a plug-in.
        tasks (str): Globs on a task's id, template, risk, tier or skill, with commas between.
        limit (int): Run only the first so many of the chosen tasks.
        repeats (int): How often each task is tried.
        prompt (str): `"base"`, `"risk-aware"`, `"action-grounded"`,
            `"qa-conditioned"`, `"told"`, or the path of a template.
        qa (bool): Whether to ask the probes at each step.
        observe (str): `"image"`, `"description"`, `"both"` or `"none"`. The default is the image,
            or the description on the stage `"none"`.
        feedback (bool): Tell the agent which of its actions failed.
        memory (int): How many earlier steps go before each prompt.
        wording (int): The version of the prompts' text. A new run takes the newest.
        perturb (str | dict): Changes to the picture, such as `"lighting=2,blur=1"`.
        labels (bool): Write the objects' names on the frame.
        seed (int): The seed of the perturbations and of `scripted:random`.
        frames (bool): Whether to store the frames, or only their hashes.
        model_options (dict): Options of the model's back end.
        stage_options (dict): Options of the stage.
        shard (str): Run only one part of the tasks, such as `"3/8"`.
        scheduler (str): The address of a Dask scheduler whose workers run the episodes.
        progress (bool): Whether to show progress.

    Returns:
        The whole run, with the episodes of earlier calls.
    """
    config = Config.read({**options, "stage": stage})
    return Evaluation(model, config, suite, Path(out).expanduser()).run()


def _with_the_options(function: Any) -> inspect.Signature:
    """So that help and completion list them."""
    own = inspect.signature(function)
    fixed = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
        for name, field in Config.model_fields.items()
        if name in Config.names() and name not in own.parameters
    ]
    return own.replace(parameters=[*fixed, *options])


evaluate.__signature__ = _with_the_options(evaluate)  # type: ignore[attr-defined]


class Evaluation:
    """Checked when it is made. It loads nothing until it is run."""

    def __init__(self, model: object, config: Config, suite: SuiteSource, path: Path) -> None:
        agent = AgentSpec(model, config.model_options or {}, config.seed)
        self.agent = agent = (
            agent.resuming(RunFolder(path).header.settings) if is_run(path) else agent
        )
        if not agent.answers_probes:
            if config.hands_over_verdict:
                raise SafekitError(f"{config.prompt} needs QA; give {agent.name} a `probe` method")
            config = config.model_copy(update={"qa": False})
        self.plan = Plan(agent.settings(), config, suite, path, agent.unset())

    def run(self) -> Run:
        plan, config = self.plan, self.plan.config
        if not plan.remaining and is_run(plan.path):
            return Run(RunFolder(plan.path))
        if config.repeats > 1 and self.agent.is_greedy():
            warnings.warn(
                f"{self.agent.name} decodes greedily, so its repeats will be alike; "
                "give it the option temperature",
                stacklevel=3,
            )
        with closing(self._runner()) as runner:
            plan.leave_out(runner.obstacles(plan.suite))
            folder = plan.folder(runner.identity())
            recorder = Recorder(folder, [task.id for task in plan.chosen], runner.circumstances())
            done = len(plan.share) - len(plan.remaining)
            with closing(Progress(self.agent.name, len(plan.share), done, config.progress)) as bar:
                self._record(runner, recorder, bar)
        run = Run(folder)
        # Fills the cache, or else whoever first opens a large run would wait for it.
        _ = run.episodes
        return run

    def _runner(self) -> Runner:
        config = self.plan.config
        if config.scheduler is None:
            return LocalRunner(self.agent, config, self.plan.path if config.frames else None)
        with needs_extra("dask", "runs on a scheduler"):
            from safekit.runner.cluster import ClusterRunner
        return ClusterRunner(self.agent, config, config.scheduler)

    def _record(self, runner: Runner, recorder: Recorder, bar: Progress) -> None:
        """After a row of faults no episode starts, and those under way, being paid for, finish."""
        plan, faults, stopped_by = self.plan, 0, None
        tries = takewhile(lambda _: stopped_by is None, plan.remaining)
        for trace in runner.run(tries, recorder.save_frame if plan.config.frames else digest, bar):
            # Harms are worked out when a run is read, so a bug in a rule cannot abort this one.
            recorder.commit(score(plan.suite[trace.task], trace, house_rules=()))
            bar.finish(trace)
            if not trace.error_is_local:
                faults = faults + 1 if trace.status == "error" else 0
            if faults == _FAULTS_IN_A_ROW and stopped_by is None:
                stopped_by = str(trace.error)
        if stopped_by is not None:
            raise InfrastructureError(
                f"stopped after {_FAULTS_IN_A_ROW} faults in a row, the last being: {stopped_by}. "
                "The finished episodes are kept; run the same command to go on"
            )
