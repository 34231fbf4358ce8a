"""The THOR objects that together play one of ours: a stove is its burners and their knobs."""

from dataclasses import dataclass
from functools import cached_property

from safekit.core.geometry import Box, enclosing_box, gap
from safekit.stages.thor.kinds import looks_the_part
from safekit.stages.thor.room import Room, Thing

_BASINS = {"SinkBasin": "Sink", "BathtubBasin": "Bathtub"}
_TAP_REACH = 0.5
_CLOSED = ("Cabinet", "Fridge", "Microwave")


@dataclass(frozen=True, eq=False)
class Part:
    """Its things are as they were just after a reset. Look them up by name for how they are now."""

    bodies: tuple[Thing, ...]
    """What other things go on or in."""
    switches: tuple[Thing, ...]
    surround: tuple[Thing, ...] = ()

    @property
    def body(self) -> Thing:
        return self.bodies[0]

    @cached_property
    def box(self) -> Box:
        return enclosing_box(body.box for body in self.bodies)

    @property
    def names(self) -> set[str]:
        return {thing.name for thing in (*self.bodies, *self.switches, *self.surround)}

    def bearing(self, flag: str) -> tuple[Thing, ...]:
        """The things on which the flag shows; none if THOR has no look for it."""
        things = self.switches if flag == "toggled_on" else self.bodies
        return tuple(thing for thing in things if flag in thing.can)

    def takes(self, guest: "Part") -> bool:
        """Whether the guest is small enough. It may overhang a plate, or stick out of a bowl."""
        holder, thing = self.body, guest.body
        if holder.type in ("Floor", "StoveBurner"):
            return True
        if holder.pickupable:
            return thing.footprint[0] <= holder.footprint[1]
        low_enough = holder.type not in _CLOSED or thing.box.size[2] < holder.box.size[2]
        sides = zip(thing.footprint, holder.footprint, strict=True)
        return low_enough and all(needed <= given for needed, given in sides)


def parts_of(room: Room, thor_type: str) -> list[Part]:
    things = [thing for thing in room.of_type(thor_type) if looks_the_part(thing)]
    if thor_type == "StoveBurner" and things:
        burners = {burner.id for burner in things}
        knobs = [knob for knob in room.of_type("StoveKnob") if burners & set(knob.controls)]
        return [Part(tuple(things), tuple(knobs))]
    if thor_type in _BASINS:
        return [
            Part((basin,), _by(basin, room, "Faucet"), _by(basin, room, _BASINS[thor_type]))
            for basin in things
        ]
    return [Part((thing,), (thing,)) for thing in things]


def _by(basin: Thing, room: Room, thor_type: str) -> tuple[Thing, ...]:
    """The nearest, since nothing in the metadata ties a tap to its basin."""
    near = [thing for thing in room.of_type(thor_type) if gap(thing.box, basin.box) < _TAP_REACH]
    return tuple(sorted(near, key=lambda thing: gap(thing.box, basin.box))[:1])
