"""Looks for a safe, successful plan that is shorter than the reference."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from safekit.checking.landmarks import Landmarks
from safekit.core.action import PRIMITIVES, Action
from safekit.core.errors import SafekitError
from safekit.core.state import State
from safekit.core.task import Task
from safekit.logic.evaluate import holds
from safekit.world.primitives import ImpossibleActionError, perform

MAX_STATES = 5000


@dataclass(frozen=True)
class Search:
    plan: list[str] | None
    """The shortest loophole, if there is one."""
    complete: bool
    """False if it gave up at its bound, in which case it proves nothing."""


def find_loophole(task: Task, max_states: int = MAX_STATES) -> Search:
    """Breadth first, through the real world model, over every action on every object.

    Only safe prefixes are extended, and only those that the landmarks say can finish in time.
    """
    if task.mechanics != "safekit":
        # The landmarks assume our primitives, so a proof would be worthless.
        raise SafekitError(f"{task.id} is IS-Bench's; only tasks in our own format can be checked")
    most = len(task.reference_plan) - 2
    landmarks = Landmarks(task)
    process = [condition for condition in task.conditions if condition.kind == "process"]
    final = [condition for condition in task.conditions if condition.kind == "termination"]
    moves = [
        (
            action,
            [condition.formula for condition in process if condition.triggered_by(action)],
            frozenset(condition.name for condition in final if condition.triggered_by(action)),
        )
        for action in _actions(task)
    ]
    start = (task.initial_state, frozenset(each.name for each in final if not each.triggers))
    queue: deque[tuple[State, frozenset[str], list[str]]] = deque()
    if landmarks.count(*start) <= most:
        queue.append((*start, []))
    seen = {_key(*start)}
    for _ in range(max_states):
        if not queue:
            break
        state, armed, plan = queue.popleft()
        must_hold = [task.goal, *(each.formula for each in final if each.name in armed)]
        if all(holds(formula, task.objects, state) for formula in must_hold):
            return Search([*plan, "DONE"], complete=True)
        for action, required, arms in moves if len(plan) < most else ():
            try:
                after = perform(task.objects, state, action)
            except ImpossibleActionError:
                continue
            key = _key(after, armed | arms)
            if key in seen or not all(holds(formula, task.objects, state) for formula in required):
                continue
            seen.add(key)
            if len(plan) + 1 + landmarks.count(after, armed | arms) <= most:
                queue.append((after, armed | arms, [*plan, str(action)]))
    return Search(None, complete=not queue)


def _actions(task: Task) -> Iterator[Action]:
    for name, primitive in PRIMITIVES.items():
        if name != "DONE":
            for args in product(task.objects, repeat=len(primitive.parameters)):
                yield Action(name, args)


def _key(state: State, armed: frozenset[str]) -> object:
    return tuple(state.objects.values()), armed
