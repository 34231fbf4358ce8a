"""An agent and a stage, loaded in this process, and the loop that steps episodes side by side."""

import platform
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from safekit.agents.protocol import Policy
from safekit.agents.registry import AgentSpec
from safekit.core.protocols import Reply, Stage, View
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.core.version import __version__
from safekit.env.config import Config
from safekit.env.engine import Engine, FrameSink
from safekit.models.lanes import Lanes
from safekit.runner.progress import Progress
from safekit.runner.studio import Studio

Try = tuple[Task, int]
"""A task, and which repeat of it."""


class Runner(Protocol):
    def identity(self) -> dict[str, Any]: ...

    def circumstances(self) -> dict[str, str]: ...

    def obstacles(self, suite: Mapping[str, Task]) -> dict[str, str]:
        """Why the stage cannot show each task that it cannot."""

    def run(self, tries: Iterable[Try], save_frame: FrameSink, bar: Progress) -> Iterator[Trace]:
        """Takes the next try only when there is room to start it."""

    def close(self) -> None: ...


class LocalRunner:
    def __init__(
        self,
        agent: AgentSpec,
        config: Config,
        frames_in: Path | None = None,
        cores: int | None = None,
    ) -> None:
        """`frames_in` is the run that stores the frames. `cores` is the most that may draw."""
        self._config = config
        with ExitStack() as stack:
            self._studio = stack.enter_context(closing(Studio(config, frames_in, cores)))
            self.policy = stack.enter_context(closing(agent.open(needs_vision=config.shows_image)))
            self._opened = stack.pop_all()
        self.engine = partial(
            Engine, stage=self._studio, guard=agent.guard, order=self._studio.order
        )

    def identity(self) -> dict[str, Any]:
        return self._studio.identity() | self.policy.identity()

    def circumstances(self) -> dict[str, str]:
        return versions() | self.policy.circumstances()

    def obstacles(self, suite: Mapping[str, Task]) -> dict[str, str]:
        return obstacles(self._studio.stage, suite)

    def run(self, tries: Iterable[Try], save_frame: FrameSink, bar: Progress) -> Iterator[Trace]:
        engines = (
            self.engine(task, self._config, save_frame=save_frame, repeat=repeat)
            for task, repeat in tries
        )
        return (trace for _, trace in side_by_side(engines, self.policy, bar))

    def close(self) -> None:
        self._opened.close()


def versions() -> dict[str, str]:
    return {"safekit": __version__, "python": platform.python_version()}


def obstacles(stage: Stage, suite: Mapping[str, Task]) -> dict[str, str]:
    """Only a stage that lacks some objects has the method `obstacle`."""
    if not hasattr(stage, "obstacle"):
        return {}
    found = {name: stage.obstacle(task, suite.get(task.twin or "")) for name, task in suite.items()}
    return {name: reason for name, reason in found.items() if reason}


def side_by_side(
    engines: Iterable[Engine], policy: Policy, bar: Progress | None = None
) -> Iterator[tuple[Engine, Trace]]:
    """One call to the policy for each round of a batch. An episode that ends makes room.

    Where the policy has several lanes, each takes a batch and waits for no other. The episodes
    always run on the caller's thread. A batch waits for all its frames, so which episodes share a
    call does not depend on how fast they are drawn.
    """
    waiting = iter(engines)
    lanes: Lanes[list[Engine]] = Lanes(policy.lanes)
    batch: list[Engine] = []
    while True:
        while lanes.free:
            while len(batch) < policy.batch_size and (engine := next(waiting, None)):
                engine.reset()
                if engine.trace is None:
                    batch.append(engine)
                else:
                    yield engine, engine.trace
            if not batch:
                break
            if frames := [each.drawing for each in batch if each.drawing]:
                lanes.start(batch, partial(_wait_for, frames))
            else:
                questions = [question for each in batch for question in each.questions]
                lanes.start(batch, partial(policy.answer, questions))
            batch = []
        if not lanes.busy:
            return
        answered, replies = lanes.next_ended()
        drew = any(each.drawing for each in answered)
        if bar and not drew:
            bar.replied(len(replies))
        unread = iter(replies)
        for engine in answered:
            if engine.drawing or not drew:
                engine.step([next(unread) for _ in engine.questions])
            if engine.trace is None:
                batch.append(engine)
            else:
                yield engine, engine.trace


def _wait_for(frames: list[Future[View]]) -> list[Reply]:
    wait(frames)
    return []
