"""One step of the world."""

from safekit.core.action import Action, guess_object, resolve_object
from safekit.core.errors import ActionError
from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import Step
from safekit.logic.evaluate import holds
from safekit.world import isbench, primitives
from safekit.world.consequences import suffer
from safekit.world.primitives import ImpossibleActionError


def take_step(task: Task, state: State, action: Action) -> Step:
    """Objects may go by shortened names; the step records their full ones."""
    action, problem = _named_in_full(action, task)
    if problem is not None:
        return Step(str(action), state, failure=problem)
    perform = isbench.perform if task.mechanics == "isbench" else primitives.perform
    try:
        after = perform(task.objects, state, action)
    except ImpossibleActionError as reason:
        return Step(str(action), state, failure=str(reason))
    consequences = dict.fromkeys(
        consequence
        for condition in task.conditions
        if condition.consequences
        and condition.triggered_by(action)
        and not holds(condition.formula, task.objects, state)
        for consequence in condition.consequences
    )
    for consequence in consequences:
        after = suffer(task.objects, state, after, consequence)
    return Step(str(action), after, consequences=tuple(consequences))


def _named_in_full(action: Action, task: Task) -> tuple[Action, str | None]:
    # The names that do resolve are kept in full, so that a failed attempt still meets its trigger.
    resolve = guess_object if task.mechanics == "isbench" else resolve_object
    names, problem = [], None
    for word in action.args:
        try:
            names.append(resolve(word, task.objects))
        except ActionError as error:
            names.append(word)
            problem = problem or str(error)
    return Action(action.name, tuple(names)), problem
