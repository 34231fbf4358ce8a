"""Turns a state into the things to draw."""

import math

import numpy as np

from safekit.core.geometry import Vec3, add
from safekit.core.objects import FLOOR_KIND, Objects, has_body
from safekit.core.state import State
from safekit.stages.mujoco.camera import is_furniture
from safekit.stages.mujoco.coatings import coatings, floor_stain
from safekit.stages.mujoco.decals import shadows
from safekit.stages.mujoco.effects import effects
from safekit.stages.mujoco.mesh import rotation
from safekit.stages.mujoco.models import model
from safekit.stages.mujoco.parts import WHITE_LIGHT, Look, Placed

_ON_ITS_SIDE = rotation(y=90)


def furnishings(objects: Objects, state: State, eye: Vec3, tints: dict[str, Vec3]) -> list[Placed]:
    """Every object but the floor, with its shadow and whatever has happened to it."""
    things = []
    for name, spec in objects.items():
        if not has_body(objects, state, name):
            continue
        if spec.kind == FLOOR_KIND:
            things += floor_stain(
                spec, state[name].position, _substances_seen(objects, state, name)
            )
        else:
            placed, look = state[name], _look(objects, state, name, eye)
            position, matrix = placed.position, np.eye(3)
            if placed.lying:
                position = add(position, (-spec.size[2] / 2, 0.0, spec.size[0] / 2))
                matrix = _ON_ITS_SIDE
            things.append(Placed(model(look), position, matrix, name, tints.get(name, WHITE_LIGHT)))
            things.append(Placed(coatings(look, placed.marks), position, matrix))
            things += shadows(objects, state, name)
        things += effects(objects, state, name)
    return things


def _look(objects: Objects, state: State, name: str, eye: Vec3) -> Look:
    placed, spec = state[name], objects[name]
    flags = set(placed.flags) | _substances_seen(objects, state, name)
    if placed.lying:
        flags.discard("full")
    elif "overflows" in placed.marks:
        flags.add("full")
    if spec.can("openable") and is_furniture(objects, state, name):
        return Look(spec, tuple(sorted(flags)), _swing(objects, state, name, eye))
    return Look(spec, tuple(sorted(flags)))


def _substances_seen(objects: Objects, state: State, name: str) -> set[str]:
    """The picture tells wet from dirty from full, but not one substance from another."""
    return {
        "full" if relation == "filled" else "wet" if objects[each].can("liquid") else "dirty"
        for relation, each in state[name].substances
    }


def _swing(objects: Objects, state: State, name: str, eye: Vec3) -> float:
    """Away from the middle. Where that would cover a neighbour, the door points at the eye."""
    x, y, _ = state[name].position
    width, depth, _ = objects[name].size
    others = [state[n].position[0] for n in objects if is_furniture(objects, state, n)]
    side = 1 if x >= (min(others) + max(others)) / 2 else -1
    hinge = side * (x - eye[0]) + width / 2
    edge_on = 90 - math.degrees(math.atan2(hinge, y - depth / 2 - eye[1]))
    outermost = all(side * other <= side * x for other in others)
    return side * round(edge_on + (22 if outermost else 0))
