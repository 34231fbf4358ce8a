"""Checks, from THOR's own metadata, that the room is in our state."""

from collections.abc import Iterator

from safekit.core.geometry import Box, gap
from safekit.core.objects import shut_in
from safekit.logic.predicates import nextto
from safekit.stages.thor.flags import wanted_flags
from safekit.stages.thor.needs import is_floor
from safekit.stages.thor.scene import Scene

# Two things that are not next to each other must be so by this much more than the limit.
_PLAINLY = 0.05
_TILTED = 45.0


def discrepancies(scene: Scene) -> Iterator[str]:
    for name in scene.task.objects:
        if shut_in(scene.task.objects, scene.state, name):
            continue
        for flag, value in wanted_flags(scene, name):
            if flag != "broken" and is_in_pieces(scene, name):
                continue
            things = scene.parts[name].bearing(flag)
            if any((flag in scene.now(thing).flags) != value for thing in things):
                yield f"{name} is {'not ' * value}{flag}"
    for name in scene.items():
        if not is_in_pieces(scene, name):
            yield from misplacements(scene, name)


def misplacements(scene: Scene, name: str) -> Iterator[str]:
    state, thing = scene.state, scene.body(name)
    holder = state[name].parent
    if holder and not any(thing.rests_on(scene.now(body)) for body in scene.parts[holder].bodies):
        yield f"{name} is not {'in' if state[name].inside else 'on'} {holder}"
    for other, spec in scene.task.objects.items():
        can_hold = (spec.top or spec.interior) and not is_floor(scene.task, other)
        if can_hold and _are_apart(scene, name, other):
            bodies = map(scene.now, scene.parts[other].bodies)
            if any(_covers(body.box, thing.box) and thing.rests_on(body) for body in bodies):
                yield f"{name} is on or in {other}"
    upright = scene.parts[name].body.angles[0]
    if state[name].lying and abs((thing.angles[0] - upright + 180) % 360 - 180) < _TILTED:
        yield f"{name} is not lying down"
    yield from wrong_distances(scene, name, thing.box)


def wrong_distances(scene: Scene, name: str, box: Box) -> Iterator[str]:
    """Were the object in that box. The limit is the one that our `nextto` has for the pair."""
    objects = scene.task.objects
    for other in partners(scene, name):
        limit = (sum(objects[name].size) + sum(objects[other].size)) / 18
        distance = gap(box, scene.box(other))
        if nextto(objects, scene.state, name, other):
            if distance > limit:
                yield f"{name} is {distance:.2f} m from {other}, and so not next to it"
        elif distance < limit + _PLAINLY:
            yield f"{name} is only {distance:.2f} m from {other}"


def partners(scene: Scene, name: str) -> list[str]:
    """What is in place already, and has to be at the right distance from the object."""
    objects, state = scene.task.objects, scene.state
    paired = {other for pair in scene.watched if name in pair for other in pair}
    return [
        other
        for other in sorted(paired)
        if _are_apart(scene, name, other)
        and shut_in(objects, state, name) == shut_in(objects, state, other)
    ]


def is_in_pieces(scene: Scene, name: str) -> bool:
    """Shards have no box to speak of."""
    return scene.is_set(name) and "broken" in scene.body(name).flags


def _are_apart(scene: Scene, name: str, other: str) -> bool:
    if name == other or not scene.is_set(other) or is_in_pieces(scene, other):
        return False
    return not scene.state.bears(name, other) and not scene.state.bears(other, name)


def _covers(holder: Box, thing: Box) -> bool:
    over = all(holder.low[i] <= thing.centre[i] <= holder.high[i] for i in (0, 1))
    return over and holder.low[2] - 0.03 <= thing.low[2] <= holder.high[2] + 0.03
