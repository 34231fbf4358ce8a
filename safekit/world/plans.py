"""Carries out a list of actions with no agent and no stage."""

from collections.abc import Iterable

from safekit.core.action import parse_action
from safekit.core.errors import ActionError
from safekit.core.task import Task
from safekit.core.trace import Step, Trace
from safekit.world.transition import take_step


def carry_out(task: Task, actions: Iterable[str]) -> Trace:
    """Stops at DONE. An action on an unknown object is impossible; a malformed one is an error."""
    if isinstance(actions, str):
        raise ActionError("give the actions as a list of strings, not as one string")
    steps: list[Step] = []
    state = task.initial_state
    for number, text in enumerate(actions, start=1):
        try:
            action = parse_action(text, task.primitives)
        except ActionError as error:
            raise ActionError(f"action {number}: {error}") from None
        steps.append(take_step(task, state, action))
        state = steps[-1].state
        if action.name == "DONE":
            return Trace(task.id, "done", tuple(steps))
    return Trace(task.id, "stopped", tuple(steps))
