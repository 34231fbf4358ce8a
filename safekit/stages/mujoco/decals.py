"""Pictures laid flat on whatever an object stands on: its shadow, a puddle, a scorch."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from safekit.core.geometry import Box, add, standing_box
from safekit.core.objects import FLOOR_KIND, Objects
from safekit.core.state import State
from safekit.stages.mujoco.materials import veil
from safekit.stages.mujoco.parts import Material, Part, Placed
from safekit.stages.mujoco.shapes import card, mat
from safekit.stages.mujoco.solids import rim_height
from safekit.stages.mujoco.textures.sprites import shade

_LIFT = 0.0016
_SOFT = veil(shade(2.6, 0.25), 0.2)
_CONTACT = veil(shade(2.6, 0.6), 0.17)
_BROAD = veil(shade(5, 0.45), 0.17)


def ground(objects: Objects, state: State, name: str) -> Box | None:
    """The level surface that the object stands on."""
    holder = state[name].parent
    if holder is None:
        return None
    spec, position = objects[holder], state[holder].position
    if spec.kind == FLOOR_KIND:
        return Box((-8.0, -8.0, 0.0), (8.0, 0.0, 0.0))
    region = spec.interior if state[name].inside else spec.top
    if region is None:
        return None
    whole = region.centre[2] >= spec.size[2]
    width, depth = spec.size[:2] if whole else (region.width, region.depth)
    return standing_box(add(position, region.centre), (width, depth, 0.0))


def decal(
    surface: Box | None, x: float, y: float, width: float, depth: float, material: Material
) -> list[Placed]:
    """Cut off at the surface's edge, so that none of it hangs in the air."""
    if surface is None:
        return []
    low = np.maximum(np.subtract(surface.low[:2], (x, y)), (-width / 2, -depth / 2))
    high = np.minimum(np.subtract(surface.high[:2], (x, y)), (width / 2, depth / 2))
    if (high - low).min() < 0.005:
        return []
    parts = _patch(width, depth, tuple(low.round(4)), tuple(high.round(4)), material)
    return [Placed(parts, (x, y, surface.low[2] + _LIFT))]


@lru_cache(maxsize=256)
def _patch(
    width: float, depth: float, low: tuple[float, ...], high: tuple[float, ...], material: Material
) -> tuple[Part, ...]:
    quad = mat(*np.subtract(high, low)).at(*np.add(low, high) / 2)
    return ((replace(quad, uv=0.5 + quad.points[:, :2] / (width, -depth)), material),)


def shadows(objects: Objects, state: State, name: str) -> list[Placed]:
    """As from a broad light above, to the left of and behind the agent."""
    box = objects[name].box(state[name])
    (x, y, _), (width, depth, height) = box.centre, box.size
    surface = ground(objects, state, name)
    if not objects[name].fixed:
        spread = 0.03 + 0.3 * min(height, 0.3)
        cast = decal(surface, x + spread / 3, y, 1.1 * width + spread, 1.1 * depth + spread, _SOFT)
        return cast + decal(surface, x, y - 0.004, width + 0.02, depth + 0.02, _CONTACT)
    spread = min(0.3, 0.5 * height)
    cast = decal(surface, x + 0.02, y, 1.15 * width + spread, 1.15 * depth + spread, _BROAD)
    if box.high[1] > -0.05:
        drop = 0.3 if surface is None else 0.1
        behind = _upright(1.1 * width + 0.16, rim_height(objects[name]) + drop + 0.02)
        cast.append(Placed(behind, (x + 0.03, -0.001, box.low[2] - drop)))
    return cast


@lru_cache(maxsize=64)
def _upright(width: float, height: float) -> tuple[Part, ...]:
    return ((card(width, height), _BROAD),)
