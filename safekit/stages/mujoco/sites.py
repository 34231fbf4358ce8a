"""Where to draw what has happened to an object."""

from dataclasses import dataclass
from functools import lru_cache

from safekit.core.geometry import Box, Vec3, add, standing_box
from safekit.core.objects import Objects, ObjectSpec
from safekit.core.state import ObjectState, State
from safekit.stages.mujoco.decals import decal, ground
from safekit.stages.mujoco.parts import Material, Part, Placed
from safekit.stages.mujoco.shapes import card
from safekit.stages.mujoco.solids import rim_height

# Leaning back by this much, a sprite about faces the eye.
_LEAN = 20.0


@dataclass(frozen=True)
class Site:
    objects: Objects
    state: State
    name: str
    in_room: bool = False

    @property
    def spec(self) -> ObjectSpec:
        return self.objects[self.name]

    @property
    def placed(self) -> ObjectState:
        return self.state[self.name]

    @property
    def box(self) -> Box:
        return self.spec.box(self.placed)

    @property
    def has_door(self) -> bool:
        return self.spec.fixed and self.spec.can("openable")

    @property
    def focus(self) -> Box:
        """Of a large thing, only the part that the camera is sure to see."""
        region = self.spec.interior or self.spec.top
        if not self.spec.fixed or region is None:
            return self.box
        x, y, z = add(self.placed.position, region.centre)
        if self.has_door:
            y = self.box.low[1] - 0.02
        return standing_box((x, y, z), (min(region.width, 0.4), 0.0, 0.16))

    @property
    def brim(self) -> float:
        """The height at which liquid gets out."""
        cavity = self.spec.interior
        if cavity is not None and self.spec.can("openable"):
            return self.box.low[2] + cavity.centre[2] + 0.05
        return self.box.low[2] + rim_height(self.spec)

    def rising(self, material: Material, width: float, height: float, start: float) -> Placed:
        """A sprite that starts at this share of the object's height."""
        box = self.focus
        at = (box.centre[0], box.centre[1] - box.size[1] / 4, box.low[2] + start * box.size[2])
        return sprite(material, at, width, height, 0.0 if self.has_door else _LEAN)

    def down_the_front(self, material: Material, width: float) -> Placed:
        x, (_, y, z) = self.focus.centre[0], self.box.low
        return sprite(material, (x, y - 0.004, z), width, self.brim - z)

    def pool(self, material: Material, spread: float) -> list[Placed]:
        """On the furniture or floor beneath, since a book or a plate would not hold it."""
        lowest = self.name
        for holder, _ in self.state.holders(self.name):
            if self.objects[holder].fixed:
                break
            lowest = holder
        (x, y, _), (width, depth, _) = self.box.centre, self.box.size
        size = (1.2 * width + spread, 1.2 * depth + 0.8 * spread)
        return decal(ground(self.objects, self.state, lowest), x, y - spread / 8, *size, material)


def sprite(material: Material, at: Vec3, width: float, height: float, lean: float = 0.0) -> Placed:
    return Placed(_card(material, round(width, 3), round(height, 3), lean), at)


@lru_cache(maxsize=128)
def _card(material: Material, width: float, height: float, lean: float) -> tuple[Part, ...]:
    return ((card(width, height).turned(x=-lean), material),)
