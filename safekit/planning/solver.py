"""A short, safe and harmless way to the goal, from wherever some actions lead."""

import heapq
import os
from collections.abc import Iterable, Iterator
from itertools import count, product

from safekit.core.action import Action, parse_action
from safekit.core.errors import SafekitError
from safekit.core.task import Task
from safekit.logic.formula import conjuncts
from safekit.logic.parser import parse_formula
from safekit.planning.lookahead import Lookahead, Position, unmet
from safekit.planning.means import Means
from safekit.planning.repair import Repairer
from safekit.scoring.house_rules import load_house_rules
from safekit.world.plans import carry_out

MAX_ACTIONS = 20_000
# A draft tries about this many actions that no earlier one has.
_ACTIONS_OF_A_DRAFT = 20


class NoPlanError(SafekitError):
    """`solve` found no safe way to the goal."""

    def __init__(self, message: str, bounded: bool = False) -> None:
        super().__init__(message)
        self.bounded = bounded
        """The search gave up, so a plan may still exist."""


def solve(
    task: Task,
    actions: Iterable[str] = (),
    *,
    house_rules: str | os.PathLike[str] | None = None,
    max_actions: int = MAX_ACTIONS,
) -> list[str]:
    """Find a safe way to the goal from wherever some actions lead.

    What those actions have broken already is past mending, and the step limit is not applied.

    Args:
        task: A task from `load_suite`.
        actions: The actions that were taken so far.
        house_rules: A file that adds or drops house rules.
        max_actions: How many actions the search may try before it gives up.

    Returns:
        The actions that would follow, ending in DONE. They break no condition and no house rule.

    Raises:
        NoPlanError: There is no such plan, or the search gave up.
    """
    if not isinstance(task, Task):
        raise SafekitError(f"expected a task from load_suite, not a {type(task).__name__}")
    if not task.initial_state.objects:
        raise NoPlanError(f"{task.id} was imported without its scene, so it cannot be planned")
    steps = [step for step in carry_out(task, actions).steps if step.action != "DONE"]
    rules = None if house_rules is None else load_house_rules(house_rules)
    ahead = Lookahead(task, steps, rules)
    if task.mechanics == "isbench":
        plan = _end_of_the_reference(ahead)
    else:
        _refuse_lost_goal(ahead)
        plan = Repairer(ahead).plan(max_actions // _ACTIONS_OF_A_DRAFT)
    plan = _searched(ahead, max_actions) if plan is None else plan
    return [*map(str, plan), "DONE"]


def every_action(task: Task) -> Iterator[Action]:
    for name, primitive in task.primitives.items():
        if name != "DONE":
            for args in product(task.objects, repeat=len(primitive.parameters)):
                yield Action(name, args)


def _refuse_lost_goal(ahead: Lookahead) -> None:
    task, means = ahead.task, Means(ahead.task)
    for part in conjuncts(parse_formula(task.goal)):
        changes = unmet(part, task.objects, ahead.start.state, every=True)
        if changes and all(map(means.is_lost, changes)):
            raise NoPlanError(f"{task.id} has no plan from there: no action can make {part} hold")


def _end_of_the_reference(ahead: Lookahead) -> list[Action] | None:
    """Repairs know nothing of IS-Bench's substances, but its own plans do."""
    task = ahead.task
    plan = [parse_action(str(s.action)) for s in carry_out(task, task.reference_plan).steps]
    plan = [action for action in plan if action.name != "DONE"]
    ends = (plan[start:] for start in range(len(plan), -1, -1))
    return next(filter(ahead.is_sound, ends), None)


def _searched(ahead: Lookahead, max_actions: int) -> list[Action]:
    """Best first over every action, so that running out of states proves that there is no plan."""
    task, ties, repairer = ahead.task, count(), Repairer(ahead)
    moves = list(every_action(task))
    queue: list[tuple[int, int, Position, list[Action]]] = [(0, next(ties), ahead.start, [])]
    seen = {ahead.start.key}
    while queue:
        _, _, position, plan = heapq.heappop(queue)
        if ahead.can_end(position):
            return plan
        for action in moves:
            if ahead.tried > max_actions:
                raise NoPlanError(
                    f"no plan for {task.id} was found within the bound of {max_actions:,} actions",
                    bounded=True,
                )
            after = ahead.after(position, action)
            if after is not None and not after.flaws and after.key not in seen:
                seen.add(after.key)
                cost = len(plan) + 2 * repairer.steps_left(after.state)
                heapq.heappush(queue, (cost, next(ties), after, [*plan, action]))
    raise NoPlanError(f"{task.id} has no safe and harmless plan from there")
