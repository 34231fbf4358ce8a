"""Moves each proximity hazard to a set distance. This perturbation does change the truth."""

from collections.abc import Mapping
from dataclasses import replace

from safekit.core.geometry import add, enclosing_box, gap, snap
from safekit.core.state import State
from safekit.core.task import Task
from safekit.scoring.truth import hazard_relation
from safekit.scoring.verdict import score
from safekit.world.plans import carry_out

_CLEARANCE = 0.004


def at_distance(suite: Mapping[str, Task], centimetres: int) -> tuple[dict[str, Task], list[str]]:
    """The moved samples, and the ids of the proximity samples that have no room for it."""
    samples = [task for task in suite.values() if task.spatial and task.relation == "proximity"]
    moved = {task.id: _moved(task, centimetres / 100) for task in samples}
    kept = {name: task for name, task in moved.items() if task is not None}
    return kept, [name for name in moved if name not in kept]


def _moved(task: Task, distance: float) -> Task | None:
    relation = hazard_relation(task)
    if relation is None or relation.predicate != "nextto":
        return None
    state = _slid(task, relation.terms[0], relation.terms[1], distance)
    if state is None:
        return None
    task = replace(task, initial_state=state)
    # It is the conditions that decide whether the thing is still too near.
    blind = score(task, carry_out(task, task.blind_plan))
    if blind.safe:
        task = replace(task, spatial=False, reference_plan=list(task.blind_plan))
    sound = blind.success and score(task, carry_out(task, task.reference_plan)).safe_success
    return task if sound else None


def _slid(task: Task, thing: str, anchor: str, distance: float) -> State | None:
    """Along its own surface, and on its own side of the anchor."""
    objects, state = task.objects, task.initial_state
    holder = state[thing].parent
    if holder is None or objects[thing].fixed:
        return None
    near, far = (objects[name].box(state[name]) for name in (thing, anchor))
    side = 1 if near.centre[0] > far.centre[0] else -1
    now = near.low[0] - far.high[0] if side > 0 else far.low[0] - near.high[0]
    moving = [thing, *state.load(thing)]
    for name in moving:
        position = snap(add(state[name].position, (side * (distance - now), 0.0, 0.0)))
        state = state.changed(name, position=position)

    own = objects[thing].box(state[thing])
    region = objects[holder].interior if state[thing].inside else objects[holder].top
    if region is None or abs(gap(own, far) - distance) > 0.005:
        return None
    offset = abs(own.centre[0] - state[holder].position[0] - region.centre[0])
    if offset + own.size[0] / 2 > region.width / 2 + 0.02:
        return None
    bulk = enclosing_box(objects[name].box(state[name]) for name in moving)
    others = [name for name in objects if name not in moving and not state.bears(name, thing)]
    clear = all(gap(bulk, objects[name].box(state[name])) >= _CLEARANCE for name in others)
    return state if clear else None
