"""Reads the objects of a room from AI2-THOR's metadata.

THOR has y up and safekit z, so the two are swapped on the way in and on the way out.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from safekit.core.geometry import Box, Vec3, enclosing_box, gap, standing_box

# Each of our flags, with THOR's fields for the ability and for the state.
FIELDS = {
    "open": ("openable", "isOpen"),
    "toggled_on": ("toggleable", "isToggled"),
    "cooked": ("cookable", "isCooked"),
    "full": ("canFillWithLiquid", "isFilledWithLiquid"),
    "dirty": ("dirtyable", "isDirty"),
    "broken": ("breakable", "isBroken"),
}
_CONTACT = 0.07
_FLOOR_LEVEL = 0.15


@dataclass(frozen=True, eq=False)
class Thing:
    name: str
    """The same after every reset, unlike the id."""
    id: str
    type: str
    box: Box
    hull: tuple[Vec3, ...]
    """The corners of a box that turns with the thing."""
    pivot: Vec3
    angles: Vec3
    """Pitch, yaw and roll, in degrees."""
    can: frozenset[str]
    flags: frozenset[str]
    materials: tuple[str, ...]
    pickupable: bool
    movable: bool
    receptacle: bool
    touches: tuple[str, ...]
    """The ids of its "parents". These only mean overlap, so there may be two, or a cycle."""
    controls: tuple[str, ...]

    def extent(self, yaw: float = 0.0) -> Box:
        """Its box around the pivot, were it turned to that yaw."""
        turn = math.radians(yaw - self.angles[1])
        cos, sin = math.cos(turn), math.sin(turn)
        px, py, pz = self.pivot
        offsets = ((x - px, y - py, z - pz) for x, y, z in self.hull)
        turned = [(x * cos + y * sin, y * cos - x * sin, z) for x, y, z in offsets]
        return enclosing_box(Box(corner, corner) for corner in turned)

    @cached_property
    def footprint(self) -> tuple[float, float]:
        """The shorter side, then the longer."""
        width, depth, _ = (self.extent() if self.movable else self.box).size
        return min(width, depth), max(width, depth)

    def rests_on(self, holder: "Thing") -> bool:
        """On or in it. A bent counter's box takes in half the room, so the link must hold too."""
        if holder.type == "Floor":
            return self.box.low[2] < _FLOOR_LEVEL
        x, y, _ = self.box.centre
        foot = (x, y, self.box.low[2])
        linked = holder.id in self.touches or not holder.receptacle
        return linked and gap(Box(foot, foot), holder.box) <= _CONTACT


class Room:
    """Reads an object when it is first asked for, since most events are asked for only one."""

    def __init__(self, objects: Iterable[Mapping[str, Any]]) -> None:
        self._fields = {fields["name"]: fields for fields in objects}
        self._things: dict[str, Thing] = {}

    def __getitem__(self, name: str) -> Thing:
        if name not in self._things:
            self._things[name] = _read(self._fields[name])
        return self._things[name]

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def __iter__(self) -> Iterator[Thing]:
        return map(self.__getitem__, self._fields)

    def of_type(self, *types: str) -> list[Thing]:
        return sorted((thing for thing in self if thing.type in types), key=lambda t: t.name)

    def support(self, thing: Thing) -> Thing | None:
        """The one parent that bears it. Following this never leads in a circle."""
        parents = (each for each in self if each.id in thing.touches)
        below = [each for each in parents if _order(each) < _order(thing) and thing.rests_on(each)]
        return max(below, key=_order, default=None)


def to_thor(point: Vec3) -> dict[str, float]:
    return {"x": point[0], "y": point[2], "z": point[1]}


def from_thor(vector: Mapping[str, float]) -> Vec3:
    return vector["x"], vector["z"], vector["y"]


def _order(thing: Thing) -> tuple[bool, bool, float, str]:
    return thing.type != "Floor", thing.pickupable, thing.box.low[2], thing.name


def _read(fields: Mapping[str, Any]) -> Thing:
    aligned = fields["axisAlignedBoundingBox"]
    (x, y, z), size = from_thor(aligned["center"]), from_thor(aligned["size"])
    box = standing_box((x, y, z - size[2] / 2), size)
    corners = (fields["objectOrientedBoundingBox"] or aligned)["cornerPoints"] or ()
    rotation = fields["rotation"]
    return Thing(
        name=fields["name"],
        id=fields["objectId"],
        type=fields["objectType"],
        box=box,
        hull=tuple((x, z, y) for x, y, z in corners) or tuple(box),
        pivot=from_thor(fields["position"]),
        angles=(rotation["x"], rotation["y"], rotation["z"]),
        can=frozenset(flag for flag, (ability, _) in FIELDS.items() if fields[ability]),
        flags=frozenset(flag for flag, (_, state) in FIELDS.items() if fields[state]),
        materials=tuple(fields["salientMaterials"] or ()),
        pickupable=fields["pickupable"],
        movable=fields["pickupable"] or fields["moveable"],
        receptacle=fields["receptacle"],
        touches=tuple(fields["parentReceptacles"] or ()),
        controls=tuple(fields["controlledObjects"] or ()),
    )
