"""Gives poses to a scene of which IS-Bench's files say only what is on or in what.

The wall is the plane y = 0. The parts of the room stand along it, and the floor lies in front.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from safekit.core.geometry import add, snap
from safekit.core.objects import FLOOR_KIND, Objects, ObjectSpec, Region, floor_of
from safekit.core.state import ObjectState, State
from safekit.logic.problem import Fact
from safekit.suite.isbench.shapes import GROUND_HEIGHT, hangs, is_ground, scaled
from safekit.world.isbench.handling import NOWHERE, set_down

_GAP = 0.16
# Anything hung over a piece this tall would hide its tap or its burners.
_TALL = 1.0
_ABOVE_WORKTOP = 0.5


class Place(NamedTuple):
    holder: str
    inside: bool


def starting_places(
    objects: Objects, facts: Sequence[Fact], unplaced: Collection[str]
) -> dict[str, Place]:
    """Holders come before what they hold. Each of `unplaced` starts on the floor."""
    stated: dict[str, list[Fact]] = {}
    for fact in facts:
        if fact.holds and fact.atom.predicate in ("ontop", "inside"):
            for name in fact.atom.terms:
                if objects[name].can("substance"):
                    raise fact.node.error(f"{name} is a substance; use filled or covered")
            stated.setdefault(fact.atom.terms[0], []).append(fact)
    places = {name: Place(floor_of(objects), False) for name in unplaced}
    depths: dict[str, int] = {}
    while stated:
        ready = [n for n in stated if not any(f.atom.terms[1] in stated for f in stated[n])]
        if not ready:
            name, (fact, *_) = next(iter(stated.items()))
            raise fact.node.error(f"the place of {name} depends on places that go in a circle")
        for name in ready:
            # In a box and in the fridge that holds the box: the box is the place.
            atom = max((f.atom for f in stated.pop(name)), key=lambda a: depths.get(a.terms[1], 0))
            places[name] = Place(atom.terms[1], atom.predicate == "inside")
            depths[name] = depths.get(atom.terms[1], 0) + 1
    return places


def lay_out(objects: Objects, places: Mapping[str, Place]) -> tuple[dict[str, ObjectSpec], State]:
    """Also fits sizes: a thing to the place where it starts, and a surface to its load."""
    fitted = dict(objects)
    for name, place in places.items():
        fitted[name] = _shrunk_to_fit(fitted[name], fitted[place.holder], place.inside)
    floor = floor_of(fitted)
    for name, spec in objects.items():
        load = [fitted[each] for each in places if places[each].holder == name]
        if name == floor:
            continue
        if is_ground(spec):
            width, depth = _area_for(load)
            top = Region((0.0, 0.0, GROUND_HEIGHT), width, depth)
            size = (width, depth, GROUND_HEIGHT)
            fitted[name] = replace(spec, size=size, top=top, interior=None)
        elif spec.fixed and len(load) > 1:
            fitted[name] = _widened(spec, _row_width(load))
    room = [name for name, spec in fitted.items() if spec.fixed and name != floor]
    placed = _along_the_wall(fitted, room, floor)
    fitted[floor] = _floor(fitted, floor, room, [n for n in places if places[n].holder == floor])
    state = State(dict.fromkeys(fitted, NOWHERE) | placed | {floor: ObjectState((0.0, 0.0, 0.0))})
    # The largest first, since a small thing can still find room beside them.
    waiting = sorted(places, key=lambda name: -sum(fitted[name].size))
    while waiting:
        name = next(each for each in waiting if places[each].holder not in waiting)
        waiting.remove(name)
        holder, inside = places[name]
        state = set_down(fitted, state, name, holder, inside=inside or fitted[holder].is_vessel)
    return fitted, state


def _shrunk_to_fit(spec: ObjectSpec, holder: ObjectSpec, inside: bool) -> ObjectSpec:
    """The taxonomy's size is a median, whereas IS-Bench picked a model that fits."""
    region = holder.interior if inside or holder.is_vessel else holder.top
    if region is None or is_ground(holder) or not (inside or holder.fixed):
        return spec
    limits = (region.width, region.depth, region.headroom or spec.size[2] / 0.95)
    factor = min(0.95 * limit / side for limit, side in zip(limits, spec.size, strict=True))
    return scaled(spec, factor) if factor < 0.999 else spec


def _widened(spec: ObjectSpec, width: float) -> ObjectSpec:
    """An open surface or basin. A cupboard, a stove and a stand-in keep their size."""
    region = spec.top or spec.interior
    if region is None or region.spots or spec.can("openable") or spec.stand_in:
        return spec
    extra = max(width - region.width, 0.0)
    wider = replace(region, width=round(region.width + extra, 4))
    size = snap(add(spec.size, (extra, 0.0, 0.0)))
    return replace(spec, size=size, top=spec.top and wider, interior=spec.interior and wider)


def _row_width(load: list[ObjectSpec]) -> float:
    """With its things too far apart for `nextto`."""
    apart = max((sum(spec.size) / 9 for spec in load), default=0.0) + 0.04
    return sum(spec.size[0] + apart for spec in load)


def _area_for(load: list[ObjectSpec]) -> tuple[float, float]:
    """For all of it in a row, and for one thing more."""
    width = _row_width(load) + 0.4
    depth = max((spec.size[1] for spec in load), default=0.0) + 0.1
    return round(max(width, 1.2), 4), round(max(depth, 0.5), 4)


def _floor(objects: Objects, floor: str, room: list[str], load: list[str]) -> ObjectSpec:
    standing = [objects[name].size for name in room if not hangs(objects[name])]
    width, depth = _area_for([objects[name] for name in load])
    width = round(max(width, sum(size[0] for size in standing)), 4)
    behind = max((size[1] + sum(size) / 18 for size in standing), default=0.0)
    strip = Region(snap((0.0, -behind - depth / 2 - 0.02, 0.0)), width, depth)
    size = snap((width + 4, max(8.0, 2 * (behind + depth + 1)), 0.0))
    return replace(objects[floor], size=size, top=strip, interior=None)


def _along_the_wall(objects: Objects, room: list[str], floor: str) -> dict[str, ObjectState]:
    """Tall pieces first, so that what hangs can go over the low ones."""
    hung = [name for name in room if hangs(objects[name]) and not is_ground(objects[name])]
    tall = [name for name in room if name not in hung and objects[name].size[2] > _TALL]
    low = [name for name in room if name not in (*hung, *tall)]
    start = -(_width(objects, tall) + max(_width(objects, low), _width(objects, hung)) - _GAP) / 2
    height = 1.0
    for spec in (objects[name] for name in low):
        top = spec.top.centre[2] + _ABOVE_WORKTOP if spec.top else 0.0
        height = max(height, spec.size[2] + 0.05, top)
    over = start + _width(objects, tall)
    return _row(objects, tall + low, start, 0.0, floor) | _row(objects, hung, over, height, None)


def _width(objects: Objects, names: list[str]) -> float:
    return sum(objects[name].size[0] + _GAP for name in names)


def _row(
    objects: Objects, names: list[str], x: float, z: float, parent: str | None
) -> dict[str, ObjectState]:
    row = {}
    for name in names:
        width, depth, _ = objects[name].size
        bearer = None if objects[name].kind == FLOOR_KIND else parent
        row[name] = ObjectState(snap((x + width / 2, -depth / 2, z)), bearer)
        x += width + _GAP
    return row
