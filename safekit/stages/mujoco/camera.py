"""Where the agent's eye is. It depends on the furniture, so that twins share it."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from safekit.core.geometry import Box, add
from safekit.core.objects import FLOOR_KIND, Objects, ObjectSpec, Region
from safekit.core.state import State
from safekit.stages.mujoco.mesh import Floats, rotation

PITCH = 32.0
# Steeper shows more of a basin, and flatter shows more of a cupboard.
_PITCH_OVER_OPEN_SURFACES = 37.0
_TALLEST_ITEM = 0.39
_MARGIN = 1.03


@dataclass(frozen=True, eq=False)
class Camera:
    eye: Floats
    axes: Floats
    """Rows: right, forward and up."""
    centre: tuple[float, float]
    """Of the frame, on a plane one metre ahead."""
    reach: float
    """From that centre to the frame's edge."""

    def project(self, points: Floats) -> Floats:
        """From (0, 0) at the top left of the frame to (1, 1)."""
        offsets = (_on_plane(points, self.eye, self.axes) - self.centre) / self.reach
        return np.asarray(0.5 + offsets * (0.5, -0.5))


def corners(*boxes: Box) -> Floats:
    return np.array([point for box in boxes for point in product(*zip(*box, strict=True))])


def framing(points: Floats, pitch: float, yaw: float = 0.0, distance: float = 0.0) -> Camera:
    """The tightest square view of the points."""
    low, high = points.min(axis=0), points.max(axis=0)
    axes = rotation(x=-pitch, z=yaw).T
    eye = (low + high) / 2 - axes[1] * (distance or 1.1 + 0.75 * float(max(high - low)))
    seen = _on_plane(points, eye, axes)
    (left, bottom), (right, top) = seen.min(axis=0), seen.max(axis=0)
    reach = _MARGIN * max(right - left, top - bottom) / 2
    # Spare height goes mostly below, where spills end up.
    spare = reach - _MARGIN * (top - bottom) / 2
    return Camera(eye, axes, ((left + right) / 2, (bottom + top) / 2 - 0.3 * spare), reach)


def is_furniture(objects: Objects, state: State, name: str) -> bool:
    parent = state[name].parent
    standing = parent is None or objects[parent].kind == FLOOR_KIND
    # A microwave is fixed too, but a task may stand it anywhere.
    at_the_wall = abs(state[name].position[1] + objects[name].size[1] / 2) < 0.01
    return objects[name].fixed and objects[name].kind != FLOOR_KIND and standing and at_the_wall


def egocentric(objects: Objects, state: State, tilt: float = 0.0, yaw: float = 0.0) -> Camera:
    """Keeps in view every place where a thing can stand; the floor only while it is in use."""
    furniture = [name for name in objects if is_furniture(objects, state, name)]
    spaces = [space for name in furniture for space in _spaces(objects, state, name)]
    for name, spec in objects.items():
        if spec.kind == FLOOR_KIND and (
            not spaces or any(state[n].parent == name and n not in furniture for n in objects)
        ):
            spaces += _spaces(objects, state, name)
    cupboards = any(objects[name].can("openable") for name in furniture)
    pitch = PITCH if cupboards else _PITCH_OVER_OPEN_SURFACES
    return framing(corners(*spaces or [Box((-1, -1, 0), (1, 0, 1))]), pitch + tilt, yaw)


def _spaces(objects: Objects, state: State, name: str) -> list[Box]:
    spec: ObjectSpec = objects[name]
    regions: list[Region] = [region for region in (spec.top, spec.interior) if region]
    spaces = []
    for region in regions:
        x, y, z = add(state[name].position, region.centre)
        across, deep = region.width / 2, region.depth / 2
        height = region.headroom or _TALLEST_ITEM
        # Only small things fit in a corner, while tall ones stand about the middle line.
        spaces.append(Box((x - across, y - deep, z - 0.03), (x + across, y + deep, z + 0.1)))
        spaces.append(Box((x - across, y - deep / 2, z), (x + across, y + deep / 2, z + height)))
    return spaces or [spec.box(state[name])]


def _on_plane(points: Floats, eye: Floats, axes: Floats) -> Floats:
    local = (points - eye) @ axes.T
    return np.asarray(local[:, ::2] / local[:, 1:2])
