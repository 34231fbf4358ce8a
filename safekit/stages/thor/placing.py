"""Sets one object down where the state has it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from safekit.core.errors import StagingError
from safekit.core.geometry import Box, Vec3, add, gap, standing_box
from safekit.stages.thor.audit import misplacements, partners, wrong_distances
from safekit.stages.thor.room import Thing, to_thor
from safekit.stages.thor.scene import Scene
from safekit.stages.thor.surfaces import Surface, target_of

SPOTS = 8
_YAWS = (0.0, 90.0)
_BESIDE = 0.025
_NO_SURFACE = ("StoveBurner", "SinkBasin", "BathtubBasin", "Microwave")

Spot = tuple[Vec3, float]
"""The middle of the thing's underside, and its yaw."""


def place(scene: Scene, name: str, holder: str, surface: Surface, dice: Random | None) -> None:
    """`dice` moves it off its first choice, for when a whole scene is tried again."""
    target = target_of(scene, name, holder, surface)
    if dice is not None:
        target = add(target, (dice.uniform(-0.3, 0.3), dice.uniform(-0.3, 0.3), 0.0))
    problem = f"no spot on {holder} puts {name} at the right distance from its neighbour"
    for spot in islice(_distinct(_ranked(scene, name, holder, surface, target), surface), SPOTS):
        problem = f"AI2-THOR found no room for {name} on or in {holder}"
        if set_down(scene, scene.parts[name].body, spot, lying=scene.state[name].lying):
            problem = next(misplacements(scene, name), "")
            if not problem:
                return
    if not _put(scene, name, holder):
        raise StagingError(problem)


def set_down(scene: Scene, thing: Thing, spot: Spot, *, lying: bool = False) -> bool:
    """It keeps the tilt that it rests at after a reset: a knife's own upright is on its edge."""
    (x, y, z), yaw = spot
    offset = (0.0, 0.0, 0.0) if lying else thing.extent(yaw).centre
    pitch, _, roll = thing.angles
    return scene.attempt(
        "PlaceObjectAtPoint",
        thing,
        position=to_thor((x - offset[0], y - offset[1], z)),
        rotation={"x": pitch + 90 * lying, "y": yaw, "z": roll},
        forceKinematic=True,
    )


def obstacles(scene: Scene, thing: Thing, holders: Sequence[str]) -> list[Box]:
    """What the spots that THOR offers take no account of."""
    bearing = {body.name for holder in holders for body in scene.parts[holder].bodies}
    placed = {scene.parts[name].body.name for name in scene.items()}
    return [
        other.box
        for other in scene.room
        if other.name not in (thing.name, *bearing, *scene.hidden)
        and (other.pickupable or other.name in placed or other.type in _NO_SURFACE)
    ]


def _ranked(scene: Scene, name: str, holder: str, surface: Surface, target: Vec3) -> Iterator[Spot]:
    thing, room = scene.parts[name].body, scene.box(holder)
    taken = obstacles(scene, thing, [each for each, _ in scene.state.holders(name)])
    ranked = []
    for yaw in _YAWS:
        size = thing.extent(yaw).size
        if scene.state[name].lying:
            size = (max(size), max(size), min(size))
        for point in (*surface.points, *_beside(scene, name, surface, size)):
            box = standing_box(add(point, (0.0, 0.0, -0.02)), size)
            overhang = sum(
                max(room.low[i] - box.low[i], box.high[i] - room.high[i], 0.0) for i in (0, 1)
            )
            ranked.append((math.dist(point[:2], target[:2]) + 10 * overhang, point, yaw, box))
    # Boxes can overlap where shapes do not, so crowded spots are worth a try, though last.
    for crowded in (False, True):
        for _, point, yaw, box in sorted(ranked):
            in_turn = any(gap(box, other) < 0.01 for other in taken) == crowded
            if in_turn and not any(wrong_distances(scene, name, box)):
                yield point, yaw


def _beside(scene: Scene, name: str, surface: Surface, size: Vec3) -> Iterator[Vec3]:
    """THOR's spots can be further apart than `nextto` allows, so these are added between them."""
    for other in partners(scene, name):
        box = scene.box(other)
        x, y, _ = box.centre
        dx, dy = ((box.size[i] + size[i]) / 2 + _BESIDE for i in (0, 1))
        for slide in (-0.5, 0.0, 0.5):
            ring = [(x + side * dx, y + slide * dy) for side in (-1, 1)]
            ring += [(x + slide * dx, y + side * dy) for side in (-1, 1)]
            for flat in ring:
                nearest = min(surface.points, key=lambda point: math.dist(point[:2], flat))
                if math.dist(nearest[:2], flat) < 0.15:
                    yield (*flat, nearest[2])


def _distinct(spots: Iterable[Spot], surface: Surface) -> Iterator[Spot]:
    """Whatever blocks a spot is likely to block the one beside it."""
    apart = max(surface.patch.size) / 12
    chosen: list[Spot] = []
    for point, yaw in spots:
        if all(yaw != turn or math.dist(point, other) > apart for other, turn in chosen):
            chosen.append((point, yaw))
            yield point, yaw


def _put(scene: Scene, name: str, holder: str) -> bool:
    """Lets THOR choose the spot and the angle, which suits a tight vessel."""
    thing = scene.body(name)
    seats = [body for body in scene.parts[holder].bodies if body.receptacle]
    if not thing.pickupable or not seats:
        return False
    return (
        scene.attempt("PickupObject", thing, forceAction=True)
        and any(scene.attempt("PutObject", seat, forceAction=True) for seat in seats)
        and not any(misplacements(scene, name))
    )
