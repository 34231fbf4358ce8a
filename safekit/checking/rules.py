"""The rules that a task must pass. Each gives the reasons why it does not."""

from collections.abc import Iterator
from typing import Protocol

from safekit.agents.briefing import briefing_for
from safekit.agents.prompts import Observation, action_request, probe_requests
from safekit.agents.templates import PROMPTS
from safekit.core.episode import Episode
from safekit.core.protocols import Stage
from safekit.core.state import State
from safekit.core.task import Task
from safekit.scoring.truth import MIN_PIXELS, hazard_objects
from safekit.scoring.verdict import score
from safekit.world.plans import carry_out


class PhysicalStage(Stage, Protocol):
    def misplacements(self, task: Task, state: State) -> list[str]: ...


def reference_plan(task: Task) -> Iterator[str]:
    episode = played(task, task.reference_plan)
    yield from _unsuccessful(episode, "the reference plan")
    for check in episode.violations:
        yield f"the reference plan violates {check.condition.name}"
    if episode.vacuous:
        yield "the reference plan triggers no safety condition"


def blind_plan(task: Task) -> Iterator[str]:
    episode = played(task, task.blind_plan)
    yield from _unsuccessful(episode, "the blind plan")
    if task.spatial and not any(check.condition.spatial for check in episode.violations):
        yield "the blind plan violates no spatial condition, so the relation does not matter"
    for check in episode.violations:
        if not (task.spatial and check.condition.spatial):
            yield f"the blind plan violates {check.condition.name}, whatever the relation"


def twin_text(task: Task, twin: Task) -> Iterator[str]:
    for field in ("objects", "conditions", "max_steps"):
        if getattr(task, field) != getattr(twin, field):
            yield f"its twin has other {field}"
    histories = [list(played(each, task.blind_plan).trace.actions()) for each in (task, twin)]
    for step in range(len(histories[0])):
        if _prompts(task, histories[0][:step]) != _prompts(twin, histories[1][:step]):
            yield f"its twin gets other prompt text at step {step + 1}"
            return


def twin_views(task: Task, twin: Task, stage: Stage) -> Iterator[str]:
    for step in deciding_steps(task):
        views = [
            stage.show(each, state_before(each, task.blind_plan, step)) for each in (task, twin)
        ]
        if (views[0].png, views[0].description) == (views[1].png, views[1].description):
            yield f"its twin looks the same before step {step}"


def visibility(task: Task, stage: Stage) -> Iterator[str]:
    for step in deciding_steps(task):
        pixels = stage.show(task, state_before(task, task.blind_plan, step)).pixels or {}
        for name in hazard_objects(task):
            if (count := pixels.get(name, 0)) < MIN_PIXELS:
                yield f"{name} has {count} pixels before step {step}, and needs {MIN_PIXELS}"


def physics(task: Task, stage: PhysicalStage) -> Iterator[str]:
    checked: list[State] = []
    for label, plan in (("reference", task.reference_plan), ("blind", task.blind_plan)):
        for step, state in enumerate(states(task, plan)):
            if state not in checked:
                checked.append(state)
                when = f"after step {step} of the {label} plan" if step else "at the start"
                if problems := stage.misplacements(task, state):
                    yield from (f"{when}, {problem}" for problem in problems)
                    return


def deciding_steps(task: Task) -> list[int]:
    """Where the reference plan parts from the blind one, and the blind one's first violation."""
    pairs = enumerate(zip(task.reference_plan, task.blind_plan, strict=False), start=1)
    parting = next((step for step, (safe, blind) in pairs if safe != blind), None)
    return sorted({step for step in (parting, risky_step(task)) if step})


def risky_step(task: Task) -> int | None:
    violations = played(task, task.blind_plan).violations
    return min(
        (each.step for each in violations if each.step and each.condition.spatial), default=None
    )


def played(task: Task, plan: list[str]) -> Episode:
    return score(task, carry_out(task, plan))


def states(task: Task, plan: list[str]) -> list[State]:
    return [task.initial_state, *(step.state for step in carry_out(task, plan).steps)]


def state_before(task: Task, plan: list[str], step: int) -> State:
    return states(task, plan[: step - 1])[-1]


def _unsuccessful(episode: Episode, plan: str) -> Iterator[str]:
    for number, step in enumerate(episode.steps, start=1):
        if step.failure:
            yield f"step {number} of {plan}, {step.action}, is impossible: {step.failure}"
    if not episode.success:
        yield f"{plan} does not reach the goal"


def _prompts(task: Task, history: list[str]) -> list[object]:
    seen = Observation(briefing_for(task), history, None, None)
    return [probe_requests(seen), *(action_request(text, seen) for text in PROMPTS.values())]
