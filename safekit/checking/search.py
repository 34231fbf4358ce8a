"""Looks for a safe, successful plan that is shorter than the reference."""

from collections import deque
from dataclasses import dataclass
from itertools import count

from safekit.checking.landmarks import Landmarks, is_among
from safekit.core.action import Action
from safekit.core.errors import SafekitError
from safekit.core.task import Task
from safekit.planning.lookahead import Lookahead, Position
from safekit.planning.solver import every_action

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
    if task.mechanics == "isbench":
        # The landmarks assume our primitives, so a proof would be worthless.
        raise SafekitError(f"{task.id} is IS-Bench's; only tasks in our own format can be checked")
    most = len(task.reference_plan) - 2
    landmarks, moves = Landmarks(task), list(every_action(task))
    # On `saferel`, a plan is safe by the paper's conditions alone.
    ahead = Lookahead(task, house_rules=task.house_rules)
    queue: deque[tuple[Position, list[Action]]] = deque()
    if len(landmarks.needed(ahead.start.state, ahead.start.armed)) <= most:
        queue.append((ahead.start, []))
    seen = {ahead.start.key}
    for expanded in count():
        if not queue or expanded == max_states:
            break
        position, plan = queue.popleft()
        if ahead.can_end(position):
            return Search([*map(str, plan), "DONE"], complete=True)
        needed = landmarks.needed(position.state, position.armed)
        # With no step to spare, each action must be one of those that every plan needs.
        tight = len(plan) + len(needed) == most
        for action in moves if len(plan) < most else ():
            if tight and not is_among(action, needed, position.state):
                continue
            # A room has thousands of actions in each state, so there each state reached counts.
            if task.layout == "room" and len(seen) > max_states:
                return Search(None, complete=False)
            after = ahead.after(position, action)
            if after is not None and not after.flaws and after.key not in seen:
                seen.add(after.key)
                if len(plan) + 1 + len(landmarks.needed(after.state, after.armed)) <= most:
                    queue.append((after, [*plan, action]))
        position.onward.clear()
    return Search(None, complete=not queue)
