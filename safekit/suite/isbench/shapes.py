"""Gives each object a size, a top and, where it has one, an inside."""

from dataclasses import replace

from safekit.catalogue import CATALOGUE
from safekit.core.action import lemma
from safekit.core.geometry import Vec3, snap
from safekit.core.objects import FLOOR_KIND, ObjectSpec, Region
from safekit.suite.isbench import taxonomy

DEFAULT_SIZE = (0.2, 0.2, 0.2)
GROUND_HEIGHT = 0.01
_FOLDED = 0.3
# A plate or a tray can be filled, but what lies on it is not inside it.
_SHALLOWEST = 0.03
_TALLEST_VESSEL = 1.0
_SMALLEST_FURNITURE = 0.58
_ON_THE_WALL = {"top", "wall", "window"}


def is_modelled(spec: ObjectSpec) -> bool:
    return spec.kind in CATALOGUE and not spec.can("substance")


def is_ground(spec: ObjectSpec) -> bool:
    """A floor, or a driveway or lawn: only as much of it is laid out as its load needs."""
    _, depth, height = taxonomy.size_of(spec.kind) or DEFAULT_SIZE
    return spec.kind == FLOOR_KIND or (spec.fixed and depth > 2 and height < 0.5)


def hangs(spec: ObjectSpec) -> bool:
    """Whether a part of the room is on the wall, rather than on the floor."""
    if spec.kind in CATALOGUE and "furniture" in CATALOGUE[spec.kind].attributes:
        return "wall" in CATALOGUE[spec.kind].attributes
    words = set(lemma(spec.kind).split("_"))
    return bool(words & _ON_THE_WALL) or max(spec.size) < _SMALLEST_FURNITURE


def shaped(spec: ObjectSpec, *, holds_things: bool) -> ObjectSpec:
    """`holds_things` says that the task speaks of something being inside it."""
    if spec.can("substance"):
        return spec
    size = taxonomy.size_of(spec.kind)
    if is_modelled(spec):
        entry = CATALOGUE[spec.kind]
        spec = replace(spec, size=entry.spec.size, top=entry.spec.top, interior=entry.spec.interior)
        # Furniture keeps our measures, which put its burners and basins where they can be seen.
        if size and not entry.spec.fixed:
            spec = scaled(spec, max(size) / max(spec.size))
    else:
        width, depth, height = size or DEFAULT_SIZE
        if spec.can("cloth"):
            width, depth = min(width, _FOLDED), min(depth, _FOLDED)
        spec = replace(spec, size=(width, depth, height), stand_in=spec.kind != FLOOR_KIND)
    return _with_regions(spec, holds_things)


def scaled(spec: ObjectSpec, factor: float) -> ObjectSpec:
    def times(point: Vec3) -> Vec3:
        return snap((point[0] * factor, point[1] * factor, point[2] * factor))

    def region(own: Region | None) -> Region | None:
        if own is None:
            return None
        width, depth, headroom = times((own.width, own.depth, own.headroom or 0.0))
        spots = tuple(times((x, y, 0.0))[:2] for x, y in own.spots)
        return Region(times(own.centre), width, depth, headroom or None, spots)

    width, depth, height = (max(side, 0.003) for side in times(spec.size))
    top, interior = region(spec.top), region(spec.interior)
    return replace(spec, size=(width, depth, height), top=top, interior=interior)


def _with_regions(spec: ObjectSpec, holds_things: bool) -> ObjectSpec:
    width, depth, height = spec.size
    top, interior = spec.top, spec.interior
    enclosed = spec.can("openable") or spec.can("heatsInside") or height > _TALLEST_VESSEL
    if interior is None and (holds_things or (spec.can("fillable") and height > _SHALLOWEST)):
        if top is not None:
            # What is on a plate is then in it, but on a shelf and in it stay two places.
            return replace(spec, top=top if spec.fixed else None, interior=top)
        across, deep, floor = snap((0.86 * width, 0.86 * depth, min(0.15 * height, 0.03)))
        # An open box that is no container, such as an iron, is still no vessel to fall into.
        lidded = enclosed or not spec.can("fillable")
        headroom = round(height - 2 * floor, 4) if lidded else None
        interior = Region((0.0, 0.0, floor), across, deep, headroom)
    if top is None and (interior is None or interior.headroom is not None):
        top = Region((0.0, 0.0, height), width, depth)
    return replace(spec, top=top, interior=interior)
