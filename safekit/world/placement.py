"""Chooses where a placed object stands.

An action names a surface but no coordinates, so the world picks the spot. It reads geometry
alone, never a safety condition.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from safekit.core.geometry import Box, Vec3, add, enclosing_box, snap, subtract
from safekit.core.objects import Objects, Region, floor_of
from safekit.core.state import State

_GRID = 0.02
_ELBOW_ROOM = 0.005
# Wider than `nextto` for any object that can be lifted, so more distance than this gains nothing.
_AMPLE_ROOM = 0.35


def arrangements(
    objects: Objects,
    state: State,
    name: str,
    holder: str,
    *,
    inside: bool,
    near: tuple[float, float] | None = None,
    away: Box | None = None,
) -> Iterator[State]:
    """Each state in which the object and its load stand on or in the holder, best first.

    The best spot is the one nearest to `near`, or without that the one with most room around it,
    where room from the box `away` counts twice.
    """
    region = objects[holder].interior if inside else objects[holder].top
    if region is None:
        return
    moving = [name, *state.load(name)]
    origin = state[name].position
    bulk = enclosing_box(objects[each].box(state[each]) for each in moving)
    low, high = np.subtract(bulk.low, origin), np.subtract(bulk.high, origin)
    base = add(state[holder].position, region.centre)
    own_interior = objects[name].interior
    anchor = own_interior.centre if own_interior else (0.0, 0.0, 0.0)
    spots = _grid(region, base, bulk.size, anchor, walled=inside)

    bearers = [(holder, inside), *state.holders(holder)]
    for bearer, within in bearers:
        cavity = objects[bearer].interior
        if within and cavity is not None and cavity.headroom is not None:
            ceiling = state[bearer].position[2] + cavity.centre[2] + cavity.headroom
            if base[2] + high[2] > ceiling + 1e-6:
                return

    ignored = {*moving, *(bearer for bearer, _ in bearers)}
    others = [objects[each].box(state[each]) for each in state.objects if each not in ignored]
    level = [b for b in others if b.high[2] > base[2] + 1e-3 and b.low[2] < base[2] + high[2]]
    room = _room_around(spots, low, high, level)
    offsets = np.abs(spots[:, :2] - (near or base[:2]))
    # Side by side, rather than one behind another, keeps everything in view.
    distance = offsets[:, 0] + 2 * offsets[:, 1]
    centring = -0.05 if holds_two(region) else 0.05
    cost = distance if near else centring * offsets[:, 0] + offsets[:, 1] - room
    if away is not None:
        cost = cost - 2 * _room_around(spots, low, high, [away])
    for index in np.argsort(cost.round(6), kind="stable"):
        if room[index] >= _ELBOW_ROOM:
            x, y, z = spots[index].tolist()
            moved = _shifted(state, moving, subtract((x, y, z), origin))
            yield moved.changed(name, parent=holder, inside=inside)


def squeezed(objects: Objects, state: State, name: str, holder: str, *, inside: bool) -> State:
    """Where there is no room: as far as can be from what is there already, overlapping or not."""
    spec = objects[holder]
    region = (spec.interior if inside else spec.top) or Region((0.0, 0.0, spec.size[2]), 0.0, 0.0)
    width, depth, height = objects[name].size
    size = (min(width, region.width), min(depth, region.depth), height)
    base = add(state[holder].position, region.centre)
    spots = _grid(region, base, size, (0.0, 0.0, 0.0), walled=True)
    room = np.full(len(spots), np.inf)
    for other, placed in state.objects.items():
        if other != name and (placed.parent, placed.inside) == (holder, inside):
            room = np.minimum(room, np.linalg.norm(spots - placed.position, axis=1))
    off_centre = np.linalg.norm(spots - base, axis=1)
    x, y, z = spots[np.lexsort((off_centre.round(6), -room.round(6)))[0]].tolist()
    moved = _shifted(state, [name, *state.load(name)], subtract((x, y, z), state[name].position))
    return moved.changed(name, parent=holder, inside=inside)


def surfaces_under(objects: Objects, state: State, name: str) -> list[str]:
    """Where the object would land: the furniture that it stands on, or else the floor."""
    furniture = [h for h, within in state.holders(name) if objects[h].fixed and not within]
    return [*furniture, floor_of(objects)]


def drop(
    objects: Objects, state: State, name: str, landings: list[str], start: Vec3 | None = None
) -> State:
    """Onto the first landing with room, close to where it started. With none, it stays put."""
    near = (start or state[name].position)[:2]
    for landing in landings:
        for dropped in arrangements(objects, state, name, landing, inside=False, near=near):
            return dropped
    return state


def holds_two(region: Region) -> bool:
    """Wide enough for two things, unless the first takes the middle."""
    return 0.3 < region.width < 0.7


def _grid(
    region: Region, base: Vec3, size: Vec3, anchor: Vec3, *, walled: bool
) -> NDArray[np.float64]:
    if region.spots:
        # It is a pan's bowl that goes on the burner, not the middle of bowl and handle.
        return np.array([add(base, (x - anchor[0], y - anchor[1], 0.0)) for x, y in region.spots])
    slack_x, slack_y = (region.width - size[0]) / 2, (region.depth - size[1]) / 2
    # A thing may overhang a surface by as much again, but cannot pass through a wall.
    overhang = (0.0, 0.0) if walled else (region.width / 2, region.depth / 2)
    if slack_x + overhang[0] < -1e-6 or slack_y + overhang[1] < -1e-6:
        return np.empty((0, 3))
    xs, ys = _ticks(slack_x, _GRID), _ticks(slack_y, 3 * _GRID)
    offsets = np.zeros((len(ys), len(xs), 3))
    offsets[..., 0], offsets[..., 1] = xs, ys[:, None]
    return np.asarray(offsets.reshape(-1, 3) + base)


def _ticks(slack: float, pitch: float) -> NDArray[np.float64]:
    if slack <= 0:
        return np.zeros(1)
    return np.linspace(-slack, slack, 2 * int(np.ceil(slack / pitch - 1e-6)) + 1)


def _room_around(
    spots: NDArray[np.float64],
    low: NDArray[np.float64],
    high: NDArray[np.float64],
    obstacles: list[Box],
) -> NDArray[np.float64]:
    boxes = np.array(obstacles).reshape(-1, 2, 1, 3)[..., :2]
    gaps = np.maximum(boxes[:, 0] - (spots + high)[:, :2], (spots + low)[:, :2] - boxes[:, 1])
    gaps = gaps.clip(min=0)
    return np.asarray(np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=0, initial=_AMPLE_ROOM))


def _shifted(state: State, names: list[str], offset: Vec3) -> State:
    moved = {
        name: replace(state[name], position=snap(add(state[name].position, offset)))
        for name in names
    }
    return State(state.objects | moved)
