"""Axis-aligned boxes, in metres: x to the right, y away from the agent, z up."""

import math
from collections.abc import Iterable
from typing import NamedTuple

Vec3 = tuple[float, float, float]

_HEADINGS = [(math.cos(k * math.pi / 8), math.sin(k * math.pi / 8)) for k in range(16)]


class Box(NamedTuple):
    low: Vec3
    high: Vec3

    @property
    def size(self) -> Vec3:
        return subtract(self.high, self.low)

    @property
    def centre(self) -> Vec3:
        x, y, z = add(self.low, self.high)
        return (x / 2, y / 2, z / 2)


def add(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def subtract(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def snap(point: Vec3) -> Vec3:
    """Rounds to 0.1 mm, so that equal states compare equal however they were reached."""
    return (round(point[0], 4) + 0.0, round(point[1], 4) + 0.0, round(point[2], 4) + 0.0)


def standing_box(base: Vec3, size: Vec3) -> Box:
    """The box whose bottom face is centred on `base`."""
    x, y, z = base
    width, depth, height = size
    return Box((x - width / 2, y - depth / 2, z), (x + width / 2, y + depth / 2, z + height))


def enclosing_box(boxes: Iterable[Box]) -> Box:
    xs, ys, zs = zip(*(corner for box in boxes for corner in box), strict=True)
    return Box((min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs)))


def gap(a: Box, b: Box) -> float:
    return math.hypot(*(max(a.low[i] - b.high[i], b.low[i] - a.high[i], 0.0) for i in range(3)))


def adjacent(a: Box, b: Box) -> bool:
    """OmniGibson's `nextto`: near for their size, and level with each other."""
    near = gap(a, b) <= (sum(a.size) + sum(b.size)) / 18
    return near and (_seen_sideways(a.centre, b) or _seen_sideways(b.centre, a))


def _seen_sideways(origin: Vec3, box: Box) -> bool:
    if not box.low[2] <= origin[2] <= box.high[2]:
        return False
    return any(_ray_hits(origin, heading, box) for heading in _HEADINGS)


def _ray_hits(origin: Vec3, heading: tuple[float, float], box: Box) -> bool:
    enter, leave = 0.0, math.inf
    for axis, speed in enumerate(heading):
        low, high = box.low[axis] - origin[axis], box.high[axis] - origin[axis]
        if abs(speed) < 1e-9:
            if not low <= 0 <= high:
                return False
            continue
        first, last = sorted((low / speed, high / speed))
        enter, leave = max(enter, first), min(leave, last)
    return enter <= leave
