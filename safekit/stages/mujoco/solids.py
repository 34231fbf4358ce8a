"""An object as a few boxes: its own, less the space over its top and within its interior."""

from collections.abc import Iterator
from math import inf

from safekit.core.geometry import Box, add, standing_box
from safekit.core.objects import FLOOR_KIND, ObjectSpec
from safekit.core.state import ObjectState

_THINNEST = 0.001
_DRAWN_WITH_A_TAP = ("sink.n.01", "bathtub.n.01")


def rim_height(spec: ObjectSpec) -> float:
    """Where a thing would overflow. A sink's or a bathtub's size also takes in its tap."""
    has_tap = spec.can("waterSource") or spec.kind in _DRAWN_WITH_A_TAP
    if spec.interior is not None and spec.is_vessel and has_tap:
        floor = spec.interior.centre[2]
        return floor + (spec.size[2] - floor) * (0.22 if spec.kind == "sink.n.01" else 0.37)
    return spec.size[2]


def solids(spec: ObjectSpec, placed: ObjectState) -> list[Box]:
    return [box for box in _pieces(spec, placed) if min(box.size) >= _THINNEST]


def _pieces(spec: ObjectSpec, placed: ObjectState) -> Iterator[Box]:
    if spec.kind == FLOOR_KIND:
        yield Box((-50, -50, -1), (50, 0, 0))
        return
    region = spec.interior or spec.top
    if region is None or placed.lying:
        yield spec.box(placed)
        return
    whole = standing_box(placed.position, (*spec.size[:2], rim_height(spec)))
    size = (region.width, region.depth, region.headroom or inf)
    space = standing_box(add(placed.position, region.centre), size)
    if spec.interior is None:
        # What stands on a top may overhang it, though not through a back rest or panel.
        yield _cut(whole, 2, high=space.low[2])
        if whole.high[2] - space.low[2] > 0.05:
            yield _cut(whole, 1, low=space.high[1] + 0.03)
        return
    # A fixed thing has a door in front, and one that is carried has a lid.
    opened = "open" in placed.flags
    for axis in range(3):
        if not (opened and spec.fixed and axis == 1):
            yield _cut(whole, axis, high=space.low[axis])
        if not (opened and not spec.fixed and axis == 2):
            yield _cut(whole, axis, low=space.high[axis])


def _cut(box: Box, axis: int, low: float = -inf, high: float = inf) -> Box:
    start, end = list(box.low), list(box.high)
    start[axis], end[axis] = max(start[axis], low), min(end[axis], high)
    return Box((start[0], start[1], start[2]), (end[0], end[1], end[2]))
