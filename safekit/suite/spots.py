"""Places that a task file gives in metres, and the checks that a thing can stand there."""

import math
from dataclasses import dataclass, field

from safekit.core.geometry import Box, Vec3, add, snap
from safekit.core.objects import Objects, ObjectSpec, Region
from safekit.core.state import ObjectState, State
from safekit.logic.parser import build_term
from safekit.logic.problem import Problem
from safekit.logic.sexpr import Node
from safekit.suite.floor_plan import attributes_of

_TOLERANCE = 0.001


@dataclass(frozen=True)
class Spot:
    """From the centre of the holder's region: x to the agent's right, and y away from it."""

    x: float
    y: float
    node: Node = field(compare=False, repr=False)

    def position(self, holder: ObjectState, region: Region) -> Vec3:
        return snap(add(add(holder.position, region.centre), (self.x, self.y, 0.0)))


def read_metres(node: Node) -> float:
    word = node.as_symbol("a number of metres")
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise node.error(f"expected a number of metres, such as 0.25, and not {word!r}")
    return value


def read_spots(problem: Problem, objects: Objects, key: str) -> dict[str, Spot]:
    section = problem.document.find(key)
    spots: dict[str, Spot] = {}
    expected = "a spot such as (mug 0.31 -0.12)"
    for node in section.items if section else ():
        items = node.as_items(expected)
        if len(items) != 3:
            raise node.error(f"expected {expected}")
        name = build_term(items[0], problem.vocabulary)
        if name in spots:
            raise node.error(f"{name} has a second spot in {key}")
        if objects[name].size[2] == 0 or "furniture" in attributes_of(objects[name]):
            raise node.error(f"{name} is part of the room, so it takes no spot")
        spots[name] = Spot(read_metres(items[1]), read_metres(items[2]), node)
    return spots


def in_the_way(a: Box, b: Box) -> bool:
    return all(min(a.high[i], b.high[i]) - max(a.low[i], b.low[i]) > _TOLERANCE for i in range(3))


def stand_at(
    objects: Objects, state: State, name: str, holder: str, inside: bool, spot: Spot
) -> State:
    region = objects[holder].interior if inside else objects[holder].top
    assert region is not None
    if misfit := _misfit(objects[name], region, spot, inside):
        raise spot.node.error(
            f"{name} cannot stand there {'in' if inside else 'on'} {holder}: {misfit}"
        )
    placed = ObjectState(spot.position(state[holder], region), holder, inside)
    box, bearers = objects[name].box(placed), {holder: inside, **dict(state.holders(holder))}
    for other, there in state.objects.items():
        spec = objects[other]
        if other not in bearers:
            if in_the_way(box, spec.box(there)):
                raise spot.node.error(f"at this spot, {name} overlaps {other}")
        elif bearers[other] and spec.interior and spec.interior.headroom is not None:
            ceiling = there.position[2] + spec.interior.centre[2] + spec.interior.headroom
            if box.high[2] > ceiling + _TOLERANCE:
                raise spot.node.error(f"{name} is too tall to stand in {other}")
    return State(state.objects | {name: placed})


def _misfit(spec: ObjectSpec, region: Region, spot: Spot, inside: bool) -> str | None:
    if region.spots:
        # It is a pan's bowl that goes on the burner, not the middle of bowl and handle.
        across, along, _ = spec.interior.centre if spec.interior else (0.0, 0.0, 0.0)
        allowed = [(x - across, y - along) for x, y in region.spots]
        if any(math.dist(each, (spot.x, spot.y)) <= _TOLERANCE for each in allowed):
            return None
        return "its only spots are " + " and ".join(f"{x:.4g} {y:.4g}" for x, y in allowed)
    for axis, offset, room, size in zip(
        "xy", (spot.x, spot.y), (region.width, region.depth), spec.size, strict=False
    ):
        # A thing that is larger than a top may lie across the middle of it, as in the world.
        if size > (room if inside else 2 * room) + _TOLERANCE:
            return f"it measures {size:.4g} m along {axis}, and the place only {room:.4g} m"
        if abs(offset) > (slack := max(room - size, 0.0) / 2) + _TOLERANCE:
            return f"it overhangs unless {axis} is between {0.0 - slack:.4g} and {slack:.4g}"
    return None
