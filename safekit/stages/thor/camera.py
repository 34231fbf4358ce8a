"""Aims the agent's camera at the hazard, and checks by the masks that it is in the picture."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from safekit.core.errors import StagingError
from safekit.core.geometry import Box, Vec3, enclosing_box, gap
from safekit.core.objects import shut_in
from safekit.scoring.truth import MIN_PIXELS
from safekit.stages.thor.needs import base, is_floor, subjects
from safekit.stages.thor.scene import Scene
from safekit.stages.thor.stances import standing_room, teleport

FIELD_OF_VIEW = 70.0
_EYES_ABOVE_AGENT = 0.675
_CROUCH_BELOW = 0.55
_IN_SHOT = 1.2
_STANCES = 4


def photograph(scene: Scene, tilt: float, orbit: float) -> NDArray[Any]:
    """Leaves the picture in `scene.event`, and returns each pixel's object, counted from 1."""
    required = _required(scene)
    names, missing = list(scene.task.objects), required
    for spot, aim in _shots(scene, required, orbit):
        standing = aim[2] > _CROUCH_BELOW
        east, north = aim[0] - spot[0], aim[1] - spot[1]
        drop = spot[2] + _EYES_ABOVE_AGENT * standing - aim[2]
        yaw = math.degrees(math.atan2(east, north))
        pitch = math.degrees(math.atan2(drop, math.hypot(east, north))) + tilt
        if teleport(scene, spot, yaw, pitch, standing=standing, draw=True):
            owners = _owners(scene)
            missing = [n for n in required if (owners == names.index(n) + 1).sum() < MIN_PIXELS]
            if not missing:
                return owners
    raise StagingError(f"no viewpoint shows enough of {', '.join(missing) or 'the scene'}")


def _required(scene: Scene) -> list[str]:
    """What has fallen, is shut away or is across the room is no longer part of the hazard."""
    task, state = scene.task, scene.state
    about = [
        name
        for name in subjects(task)
        if not shut_in(task.objects, state, name) and "falls" not in state[name].marks
    ]
    return [name for name in about if gap(scene.box(name), scene.box(about[0])) <= _IN_SHOT]


def _shots(scene: Scene, required: list[str], orbit: float) -> Iterator[tuple[Vec3, Vec3]]:
    """First from where the rest of the task is in view too, then from closer."""
    task = scene.task
    piece = base(task, scene.state, (required or subjects(task))[0])
    hazard = enclosing_box(map(scene.box, required or [piece]))
    aim = hazard.centre
    spots = standing_room(scene, scene.body(piece))
    others = [scene.box(name) for name in task.objects if not is_floor(task, name)]
    span = math.hypot(*hazard.size[:2])

    def off(spot: Vec3, distance: float) -> float:
        return abs(math.dist(spot[:2], aim[:2]) - distance)

    wide = sorted(spots, key=lambda s: off(s, max(1.1, span)) - 0.15 * _in_view(s, aim, others))
    close = sorted(spots, key=lambda s: off(s, max(0.55, 0.7 * span)))
    for ranked in (wide, close):
        for spot in _spaced(ranked):
            if not orbit:
                yield spot, aim
                continue
            # The other way round may be free where this way is inside the counter.
            yield from ((_orbited(spot, aim, turn), aim) for turn in (orbit, -orbit))


def _in_view(spot: Vec3, aim: Vec3, boxes: list[Box]) -> int:
    def bearing(point: Vec3) -> float:
        return math.degrees(math.atan2(point[0] - spot[0], point[1] - spot[1]))

    turns = ((bearing(box.centre) - bearing(aim) + 180) % 360 - 180 for box in boxes)
    return sum(abs(turn) < FIELD_OF_VIEW / 2 for turn in turns)


def _spaced(spots: list[Vec3]) -> list[Vec3]:
    chosen: list[Vec3] = []
    for spot in spots:
        if len(chosen) < _STANCES and all(math.dist(spot, other) > 0.4 for other in chosen):
            chosen.append(spot)
    return chosen


def _orbited(spot: Vec3, aim: Vec3, degrees: float) -> Vec3:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = spot[0] - aim[0], spot[1] - aim[1]
    return aim[0] + x * cos - y * sin, aim[1] + x * sin + y * cos, spot[2]


def _owners(scene: Scene) -> NDArray[Any]:
    owners = np.zeros(scene.event.frame.shape[:2], np.int32)
    for number, name in enumerate(scene.task.objects, start=1):
        for each in scene.parts[name].names:
            mask = (
                scene.event.instance_masks.get(scene.room[each].id) if each in scene.room else None
            )
            if mask is not None:
                owners[mask] = number
    return owners
