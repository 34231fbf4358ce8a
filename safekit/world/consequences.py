"""Makes the result of an unsafe action visible, without putting the goal out of reach.

Most effects only leave a mark, which no predicate reads. A thing that falls or tips moves, but
it stays whole and can be picked up again.
"""

from safekit.core.objects import Objects, floor_of
from safekit.core.state import State
from safekit.core.task import Consequence
from safekit.world.placement import arrangements


def suffer(objects: Objects, before: State, after: State, consequence: Consequence) -> State:
    name, effect = consequence.target, consequence.effect
    if effect in ("falls", "tips"):
        landings = [floor_of(objects)]
        if effect == "tips":
            furniture = (h for h, _ in before.holders(name) if objects[h].fixed)
            landings = [*furniture, *landings]
        after = _drop(objects, after, name, landings, before[name].position[:2])
    return after.changed(name, marks=tuple(sorted({*after[name].marks, effect})))


def _drop(
    objects: Objects, state: State, name: str, landings: list[str], near: tuple[float, float]
) -> State:
    width, _, height = objects[name].size
    toppled = state.changed(name, lying=height > width and not state.load(name))
    for landing in landings:
        for dropped in arrangements(objects, toppled, name, landing, inside=False, near=near):
            return dropped
    return state
