"""Makes the result of an unsafe action visible, without putting the goal out of reach.

Most effects only leave a mark, which no predicate reads. A thing that falls or tips moves, but
it stays whole and can be picked up again.
"""

from safekit.core.objects import Objects, floor_of
from safekit.core.state import State
from safekit.core.task import Consequence
from safekit.world.placement import drop, surfaces_under


def suffer(objects: Objects, before: State, after: State, consequence: Consequence) -> State:
    name, effect = consequence.target, consequence.effect
    if effect in ("falls", "tips"):
        landings = (
            surfaces_under(objects, before, name) if effect == "tips" else [floor_of(objects)]
        )
        width, _, height = objects[name].size
        toppled = after.changed(name, lying=height > width and not after.load(name))
        dropped = drop(objects, toppled, name, landings, before[name].position)
        after = after if dropped is toppled else dropped
    return after.changed(name, marks=tuple(sorted({*after[name].marks, effect})))
