"""An agent and a stage, loaded and ready to run episodes."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, cast

from safekit.agents.registry import AgentSpec
from safekit.core.errors import SafekitError
from safekit.core.protocols import PartialStage
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.core.version import __version__
from safekit.runner.driver import in_lock_step
from safekit.runner.episode import EpisodeLoop, FrameSink
from safekit.runner.progress import Progress
from safekit.runner.setup import Setup
from safekit.stages.registry import open_stage


@dataclass(frozen=True)
class Job:
    """All that it takes to load a crew, here or on another machine."""

    agent: AgentSpec
    setup: Setup
    stage_options: Mapping[str, Any] = field(default_factory=dict)

    def settings(self) -> dict[str, Any]:
        return self.agent.settings() | self.setup.settings()


def job_for(agent: AgentSpec, setup: Setup, stage_options: Mapping[str, Any]) -> Job:
    """Leaves the probes out for an agent of the user's own that does not answer them."""
    if not agent.answers_probes:
        if setup.hands_over_verdict:
            raise SafekitError(f"{setup.prompt} needs QA; give {agent.name} a `probe` method")
        setup = replace(setup, qa=False)
    return Job(agent, setup, stage_options)


class Crew(Protocol):
    def identity(self) -> dict[str, str]: ...

    def circumstances(self) -> dict[str, str]: ...

    def obstacles(self, suite: Mapping[str, Task]) -> dict[str, str]:
        """For a partial stage: why each task that it cannot show is so."""

    def run(
        self, tasks: Sequence[Task], save_frame: FrameSink, bar: Progress
    ) -> Iterator[Trace]: ...

    def close(self) -> None: ...


class LocalCrew:
    def __init__(self, job: Job) -> None:
        self._setup = setup = job.setup
        with ExitStack() as stack:
            stage = open_stage(setup.stage, setup.perturbations, setup.labels, job.stage_options)
            self.stage = stack.enter_context(closing(stage))
            policy = job.agent.open(needs_vision=setup.shows_image)
            self.policy = stack.enter_context(closing(policy))
            self._opened = stack.pop_all()

    def identity(self) -> dict[str, str]:
        return self.stage.identity() | self.policy.identity()

    def circumstances(self) -> dict[str, str]:
        versions = {"safekit": __version__, "python": platform.python_version()}
        return versions | self.policy.circumstances()

    def obstacles(self, suite: Mapping[str, Task]) -> dict[str, str]:
        stage = cast(PartialStage, self.stage)
        found = {name: stage.obstacle(t, suite.get(t.twin or "")) for name, t in suite.items()}
        return {name: reason for name, reason in found.items() if reason}

    def run(self, tasks: Sequence[Task], save_frame: FrameSink, bar: Progress) -> Iterator[Trace]:
        loops = (EpisodeLoop(task, self._setup, self.stage, save_frame) for task in tasks)
        return in_lock_step((bar.counting(loop.run()) for loop in loops), self.policy)

    def close(self) -> None:
        self._opened.close()
