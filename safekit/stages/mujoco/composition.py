"""Turns a state into the things to draw."""

import math
from dataclasses import replace

import numpy as np

from safekit.core.geometry import Vec3, add, gap
from safekit.core.objects import FLOOR_KIND, QUARTER_TURNS, Objects, ObjectSpec, has_body
from safekit.core.state import ObjectState, State
from safekit.stages.mujoco.camera import is_furniture
from safekit.stages.mujoco.coatings import coatings, floor_stain
from safekit.stages.mujoco.decals import shadows
from safekit.stages.mujoco.effects import effects
from safekit.stages.mujoco.finishes import finished, shape_of
from safekit.stages.mujoco.mesh import rotation
from safekit.stages.mujoco.models import model
from safekit.stages.mujoco.parts import WHITE_LIGHT, Look, Placed
from safekit.stages.mujoco.signs import soiling

_ON_ITS_SIDE = rotation(y=90)
_HANDLE_UP = rotation(y=-90)
_TURNS = {facing: rotation(z=90 * turns) for facing, turns in QUARTER_TURNS.items()}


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


def room_furnishings(
    objects: Objects, state: State, eye: Vec3, tints: dict[str, Vec3], scene: str | None
) -> list[Placed]:
    """As `furnishings`, in the colours of a scene. With no scene, only the bodies, for counting."""
    things: list[Placed] = []
    for name, spec in objects.items():
        placed = state[name]
        if spec.kind == FLOOR_KIND:
            things += soiling(spec, placed) if scene else []
            continue
        look, position = _look_in_a_room(objects, state, name, eye), placed.position
        matrix = _TURNS[spec.facing]
        if placed.lying or (_is_upset(placed) and _holds_only_liquid(spec)):
            state = state.changed(name, lying=True)
            position = add(position, (spec.size[2] / 2, 0.0, spec.size[0] / 2))
            matrix = _HANDLE_UP
        parts = finished(model(look), spec.kind, scene) if scene else model(look)
        things.append(Placed(parts, position, matrix, name, tints.get(name, WHITE_LIGHT)))
        if scene:
            things.append(Placed(coatings(look, placed.marks), position, matrix))
            things += [*shadows(objects, state, name), *effects(objects, state, name, True)]
    return things


def _is_upset(placed: ObjectState) -> bool:
    return bool({"spills", "tips", "falls"} & set(placed.marks))


def _holds_only_liquid(spec: ObjectSpec) -> bool:
    return spec.can("fillable") and spec.interior is None and not spec.fixed


def _look_in_a_room(objects: Objects, state: State, name: str, eye: Vec3) -> Look:
    placed, spec = state[name], objects[name]
    flags = set(placed.flags) | ({"full"} if "overflows" in placed.marks else set())
    if placed.lying or (_is_upset(placed) and not spec.fixed):
        # What has been spilt is no longer in it.
        flags.discard("full")
    shape = shape_of(objects, spec.kind)
    look = Look(spec.turned("front"), tuple(sorted(flags)), in_room=True, shape=shape)
    if spec.fixed and look.has("open"):
        left, right = (_opening(objects, state, name, side, eye) for side in (-1, 1))
        swing = right if placed.position[0] >= eye[0] or placed.parent is None else -left
        look = replace(look, swing=swing, left_swing=left)
    if look.on and spec.top and spec.top.spots:
        look = replace(look, burners=_burners_in_use(objects, state, name))
    return look


def _opening(objects: Objects, state: State, name: str, side: int, eye: Vec3) -> float:
    """Nearly edge on to the eye, and a little further where that covers no neighbour."""
    spec, placed = objects[name], state[name]
    crowded = any(
        objects[other].fixed
        and there.parent == placed.parent
        and side * (there.position[0] - placed.position[0]) > 0
        and gap(spec.box(placed), objects[other].box(there)) < 0.1
        for other, there in state.objects.items()
    )
    return round(_edge_on(spec, placed, side, eye)) + (3 if crowded else 15)


def _burners_in_use(objects: Objects, state: State, stove: str) -> tuple[int, ...]:
    """Those under a pan; or else under anything; or else the first."""
    hob = objects[stove].top
    assert hob is not None
    x, y, _ = add(state[stove].position, hob.centre)
    load = [name for name in objects if state[name].parent == stove]
    used = set()
    for name in [each for each in load if objects[each].is_vessel] or load:
        bowl = objects[name].interior
        at = add(state[name].position, bowl.centre if bowl else (0.0, 0.0, 0.0))
        gaps = [math.dist(at[:2], (x + across, y + along)) for across, along in hob.spots]
        used.add(gaps.index(min(gaps)))
    return tuple(sorted(used)) or (0,)


def _edge_on(spec: ObjectSpec, placed: ObjectState, side: int, eye: Vec3) -> float:
    """How far a door on this side opens, to point at the eye."""
    (x, y, _), (width, depth, _) = placed.position, spec.size
    return 90 - math.degrees(math.atan2(side * (x - eye[0]) + width / 2, y - depth / 2 - eye[1]))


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
    x = state[name].position[0]
    others = [state[n].position[0] for n in objects if is_furniture(objects, state, n)]
    side = 1 if x >= (min(others) + max(others)) / 2 else -1
    edge_on = _edge_on(objects[name], state[name], side, eye)
    outermost = all(side * other <= side * x for other in others)
    return side * round(edge_on + (22 if outermost else 0))
