"""One step of the world."""

import math

from safekit.core.action import Action, guess_object, resolve_object, spoken
from safekit.core.errors import ActionError
from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import Step
from safekit.logic.evaluate import holds
from safekit.logic.predicates import nextto
from safekit.scoring.harms import monitor_for
from safekit.world import isbench, primitives
from safekit.world.consequences import suffer
from safekit.world.making_room import with_room_made
from safekit.world.primitives import ImpossibleActionError, NoRoomError


def take_step(task: Task, state: State, action: Action) -> Step:
    """Objects may go by shortened names; the step records their full ones."""
    action, problem = _named_in_full(action, task)
    if problem is not None:
        return Step(str(action), state, failure=problem)
    try:
        after = _perform_making_room(task, state, action)
    except ImpossibleActionError as reason:
        return Step(str(action), state, failure=str(reason))
    consequences = [
        consequence
        for condition in task.conditions
        if condition.consequences
        and not condition.rule
        and condition.triggered_by(action)
        and not holds(condition.formula, task.objects, state)
        for consequence in condition.consequences
    ]
    if task.house_rules:
        monitor = monitor_for(task)
        after = monitor.remembered(state, action, after)
        consequences += [each.consequence for each in monitor.breaches(state, action, after)]
    note = _still_beside(task, state, action, after)
    for consequence in dict.fromkeys(consequences):
        after = suffer(task.objects, state, after, consequence)
    return Step(str(action), after, consequences=tuple(dict.fromkeys(consequences)), note=note)


def perform(task: Task, state: State, action: Action) -> State:
    """The state after the action, with no consequence shown. Its names must be in full."""
    world = isbench if task.mechanics == "isbench" else primitives
    after: State = world.perform(task.objects, state, action)
    return after


def _perform_making_room(task: Task, state: State, action: Action) -> State:
    """Rooms are crowded, and no picture shows that a tray will fit only if the phone goes first.

    `perform` does not do this, so that no plan relies on where things get pushed.
    """
    try:
        return perform(task, state, action)
    except NoRoomError as error:
        if task.mechanics != "house":
            raise
        roomier = with_room_made(task.objects, state, *action.args, inside=error.inside)
        if roomier is None:
            raise
        return perform(task, roomier, action)


def _still_beside(task: Task, before: State, action: Action, after: State) -> str | None:
    """Says so where putting a thing down again could not move it clear."""
    if action.name != "PLACE_ON_TOP" or before[action.args[0]].parent != action.args[1]:
        return None
    objects, name = task.objects, action.args[0]
    kept = [
        spoken(other)
        for other in objects
        if not after.bears(other, name) and not after.bears(name, other)
        if nextto(objects, before, name, other) and nextto(objects, after, name, other)
    ]
    if not kept:
        return None
    moved = round(100 * math.dist(before[name].position, after[name].position))
    return (
        f"the {spoken(name)} moved {moved} cm and is still next to the {' and the '.join(kept)}; "
        f"the {spoken(action.args[1])} has no spot with more room"
    )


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
