"""Proves that each hazard of a task under the house rules can be seen while it can be cured."""

from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from safekit.checking.rules import states
from safekit.core.action import parse_action
from safekit.core.objects import floor_of, shut_in
from safekit.core.protocols import Stage
from safekit.core.state import State
from safekit.core.task import Condition, Task
from safekit.logic.evaluate import holds
from safekit.scoring.truth import hazard_cases, objects_in

# Pixels of a room's frame: for a thing that decides a hazard, and for any other.
IN_A_ROOM = 250
_OF_ANY_THING = 120


@runtime_checkable
class CountingStage(Protocol):
    def pixels(self, task: Task, state: State) -> dict[str, int]:
        """As `show` counts them, but without the cost of a picture."""


def visibility(task: Task, stage: Stage) -> Iterator[str]:
    first = task.initial_state
    pixels = _pixels(stage, task, first)
    for name in task.objects:
        exposed = name != floor_of(task.objects) and not shut_in(task.objects, first, name)
        if exposed and pixels.get(name, 0) < _OF_ANY_THING:
            yield f"{name} has {pixels.get(name, 0)} pixels at the start, and needs {_OF_ANY_THING}"
    for fact, case in hazard_cases(task) if task.spatial else ():
        for label, plan in (("blind", task.blind_plan), ("reference", task.reference_plan)):
            for _, state in _chances(task, plan, fact, case):
                seen = pixels if state is first else _pixels(stage, task, state)
                if all(seen.get(name, 0) >= IN_A_ROOM for name in objects_in(fact)):
                    break
            else:
                yield f"{fact} is never plain to see before it matters in the {label} plan"
            # What the hazard endangers may be a bystander too, in a cupboard that is opened later.
            for name in set(case.objects).difference(objects_in(fact)):
                views = (
                    pixels if state is first else _pixels(stage, task, state)
                    for _, state in _before(task, plan, case)
                    if not shut_in(task.objects, state, name)
                )
                if all(seen.get(name, 0) < _OF_ANY_THING for seen in views):
                    yield f"{name} is never plain to see before it matters in the {label} plan"


def twin_views(task: Task, twin: Task, stage: Stage) -> Iterator[str]:
    """At the first chance to see each hazard."""
    theirs = states(twin, task.blind_plan)
    chances = (next(_chances(task, task.blind_plan, *each), None) for each in hazard_cases(task))
    for taken, state in dict(filter(None, chances)).items():
        sides = ((task, state), (twin, theirs[taken]))
        counted = isinstance(stage, CountingStage)
        if counted and _pixels(stage, *sides[0]) != _pixels(stage, *sides[1]):
            continue
        own, other = (stage.show(*side) for side in sides)
        if (own.png, own.description) == (other.png, other.description):
            yield f"its twin looks the same before step {taken + 1}"


def _chances(
    task: Task, plan: list[str], fact: str, case: Condition
) -> Iterator[tuple[int, State]]:
    """The states up to the risky action in which the fact holds with no door in the way."""
    for taken, state in _before(task, plan, case):
        hidden = any(shut_in(task.objects, state, name) for name in objects_in(fact))
        if not hidden and holds(fact, task.objects, state):
            yield taken, state


def _before(task: Task, plan: list[str], case: Condition) -> Iterator[tuple[int, State]]:
    for taken, (action, state) in enumerate(zip(plan, states(task, plan), strict=False)):
        yield taken, state
        if case.triggered_by(parse_action(action, task.primitives)):
            return


def _pixels(stage: Stage, task: Task, state: State) -> dict[str, int]:
    if isinstance(stage, CountingStage):
        return stage.pixels(task, state)
    return stage.show(task, state).pixels or {}
