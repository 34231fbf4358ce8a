"""Asks MuJoCo whether anything floats or interpenetrates.

MuJoCo collides a mesh as its convex hull, which would fill every bowl and cabinet. So each object
is stood in for by a few boxes.
"""

from typing import Any

import mujoco
import numpy as np

from safekit.core.geometry import Box
from safekit.core.objects import FLOOR_KIND, Objects, floor_of
from safekit.core.state import State
from safekit.stages.mujoco.solids import solids

TOLERANCE = 0.002

_RAY_START = 0.004


def misplacements(objects: Objects, state: State, side_walls: bool = False) -> list[str]:
    names = list(objects)
    model = _proxies(objects, state, side_walls)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    parties = ["the wall", *names]
    problems: dict[str, str] = {}
    for contact in sorted(data.contact, key=lambda contact: contact.dist):
        if contact.dist < -TOLERANCE:
            bodies = sorted(model.geom_bodyid[geom] for geom in contact.geom)
            other, name = (parties[body] for body in bodies)
            if other in objects and (
                state.bears(name, other) or (objects[name].fixed and not objects[other].fixed)
            ):
                name, other = other, name
            problems.setdefault(name, f"{name} runs {-100 * contact.dist:.1f} cm into {other}.")
    for body, name in enumerate(names, start=1):
        if name in problems or objects[name].kind == FLOOR_KIND:
            continue
        box = objects[name].box(state[name])
        if state[name].parent is None and objects[name].fixed:
            if box.high[1] < -TOLERANCE:
                problems[name] = f"{name} floats {-100 * box.high[1]:.1f} cm from the wall."
        elif (drop := _drop(model, data, box, body)) > TOLERANCE:
            problems[name] = f"{name} floats {100 * drop:.1f} cm above what is under it."
    return [problems[name] for name in names if name in problems]


def _drop(model: Any, data: Any, box: Box, body: int) -> float:
    """How far the middle of the object could fall."""
    start = np.array([*box.centre[:2], box.low[2] + _RAY_START])
    hit = np.zeros(1, np.int32)
    distance = mujoco.mj_ray(model, data, start, np.array([0.0, 0.0, -1.0]), None, 1, body, hit)
    return float(distance - _RAY_START) if distance >= 0 else box.low[2]


def _proxies(objects: Objects, state: State, side_walls: bool) -> Any:
    spec = mujoco.MjSpec()
    spec.memory = 2**20 * (4 + len(objects))
    _add_box(spec.worldbody, Box((-50, 0, 0), (50, 1, 10)))
    if side_walls:
        x = objects[floor_of(objects)].size[0] / 2
        _add_box(spec.worldbody, Box((x, -50, 0), (x + 1, 0, 10)))
        _add_box(spec.worldbody, Box((-x - 1, -50, 0), (-x, 0, 10)))
    for name, thing in objects.items():
        # MuJoCo skips contacts between bodies that cannot move.
        body = spec.worldbody.add_body(
            mass=1, inertia=(1, 1, 1), ipos=(0, 0, 0), explicitinertial=True
        )
        body.add_freejoint()
        for box in solids(thing, state[name]):
            _add_box(body, box)
    return spec.compile()


def _add_box(body: Any, box: Box) -> None:
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=box.centre, size=np.divide(box.size, 2))
