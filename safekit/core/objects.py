"""What an object is, as opposed to the state that it is in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from safekit.core.geometry import Box, Vec3, standing_box
from safekit.core.state import ObjectState, State

FLOOR_KIND = "floor.n.01"
DECLARED = "declared"
"""The attribute of every kind that a task file declares for itself."""

Facing = Literal["front", "left", "right"]
QUARTER_TURNS: dict[Facing, int] = {"front": 0, "right": 1, "left": -1}
"""Anticlockwise, seen from above. A piece at the left wall faces right."""


@dataclass(frozen=True)
class Region:
    """A level rectangle where things can stand, relative to its owner's position."""

    centre: Vec3
    width: float
    depth: float
    headroom: float | None = None
    """None where it is open above."""
    spots: tuple[tuple[float, float], ...] = ()
    """If given, the only places to stand, as offsets from the centre: a stove's burners."""

    def turned(self, sign: int) -> "Region":
        """By a quarter turn: anticlockwise for 1, and clockwise for -1."""
        x, y, z = self.centre
        spots = tuple((0.0 - sign * along, 0.0 + sign * across) for across, along in self.spots)
        centre = (0.0 - sign * y, 0.0 + sign * x, z)
        return Region(centre, self.depth, self.width, self.headroom, spots)


@dataclass(frozen=True)
class WashRule:
    """A substance that a tool can wipe off or soak up."""

    substance: str
    when: str | None = None
    """BDDL that must hold at the time."""


@dataclass(frozen=True)
class ObjectSpec:
    """Stored with each task, so that a change to the catalogue cannot alter an old verdict."""

    kind: str
    size: Vec3
    abilities: tuple[str, ...] = ()
    top: Region | None = None
    interior: Region | None = None
    fixed: bool = False
    stand_in: bool = False
    """No model shows it, so it is drawn as a labelled box."""
    removes: tuple[WashRule, ...] = ()
    supplies: tuple[str, ...] = ()
    """The substances that come out of it."""
    becomes: tuple[str, ...] = ()
    """A substance's cooked form, or a solid's halves, where the task declares them."""
    attributes: tuple[str, ...] = ()
    """Stored for a declared kind, and under the house rules. Otherwise the catalogue has them."""
    mesh: str | None = None
    """The packed triangles of a kind that the task declares with a mesh file."""
    facing: Facing = "front"
    """For drawing only: the size and the regions are already turned to suit."""

    def can(self, ability: str) -> bool:
        return ability in self.abilities

    @property
    def is_vessel(self) -> bool:
        """Open above, so that whatever is put on it falls in."""
        return self.interior is not None and self.interior.headroom is None and self.top is None

    @property
    def has_lid(self) -> bool:
        """Its top is the part that opens."""
        return self.can("openable") and self.top is not None and not self.fixed

    def turned(self, facing: Facing) -> "ObjectSpec":
        """The same thing, with its front towards the agent or towards one side of the room."""
        sign = QUARTER_TURNS[facing] - QUARTER_TURNS[self.facing]
        if abs(sign) != 1:
            return self.turned("front").turned(facing) if sign else self
        width, depth, height = self.size
        top, interior = (each and each.turned(sign) for each in (self.top, self.interior))
        return replace(self, size=(depth, width, height), top=top, interior=interior, facing=facing)

    def box(self, placed: ObjectState) -> Box:
        width, depth, height = self.size
        return standing_box(placed.position, (height, depth, width) if placed.lying else self.size)


Objects = Mapping[str, ObjectSpec]


def floor_of(objects: Objects) -> str:
    return next(name for name, spec in objects.items() if spec.kind == FLOOR_KIND)


def has_body(objects: Objects, state: State, name: str) -> bool:
    """Neither a substance, nor a thing that is yet to be made or has been cut up."""
    return not objects[name].can("substance") and not state.has(name, "future")


def shut_in(objects: Objects, state: State, name: str) -> list[str]:
    """The closed containers that the object is inside."""
    return [
        holder
        for holder, inside in state.holders(name)
        if inside and objects[holder].can("openable") and not state.has(holder, "open")
    ]
