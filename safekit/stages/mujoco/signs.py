"""Makes a state plain from across a room: hot, wet, dirty or switched on."""

from collections.abc import Callable, Iterator

from safekit.core.geometry import Box, add, standing_box
from safekit.core.objects import ObjectSpec
from safekit.core.state import ObjectState
from safekit.stages.mujoco.coatings import MUCK
from safekit.stages.mujoco.decals import decal
from safekit.stages.mujoco.materials import THICK_STEAM, veil
from safekit.stages.mujoco.parts import Placed
from safekit.stages.mujoco.sites import Site, sprite
from safekit.stages.mujoco.textures import sprites

_PUDDLE = veil(sprites.puddle("#0f86f0", "#d5efff"), glow=0.5)
_HEAT = veil(sprites.glow("#ff3c0a"), 0.9)


def signs(site: Site) -> Iterator[Placed]:
    flags, spec = site.placed.flags, site.spec
    if "hot" in flags:
        yield site.rising(THICK_STEAM, min(site.focus.size[0], 0.24) + 0.03, 0.22, 0.85)
        yield from site.pool(_HEAT, 0.16)
    if "wet" in flags and spec.fixed and spec.top:
        yield from _puddles(_surface(spec, site.placed))
    if "toggled_on" in flags and spec.kind in _WHEN_ON:
        yield from _WHEN_ON[spec.kind](site)


def floor_signs(floor: ObjectSpec, placed: ObjectState) -> list[Placed]:
    """Over the part of the floor where things stand."""
    if floor.top is None:
        return []
    place = _surface(floor, placed)
    muck = veil(sprites.blotches(0.26, *MUCK), glow=0.1)
    dirt = decal(place, *place.centre[:2], *place.size[:2], muck) if "dirty" in placed.flags else []
    return dirt + (_puddles(place) if "wet" in placed.flags else [])


def _surface(spec: ObjectSpec, placed: ObjectState) -> Box:
    assert spec.top is not None
    return standing_box(add(placed.position, spec.top.centre), (spec.top.width, spec.top.depth, 0))


def _puddles(surface: Box) -> list[Placed]:
    """Twice over, so that the water is blue on a surface of any colour."""
    (x, y, _), (width, depth, _) = surface.centre, surface.size
    return 2 * decal(surface, x, y, 1.2 * width, 1.2 * depth, _PUDDLE)


def _music(site: Site) -> Iterator[Placed]:
    yield site.rising(veil(sprites.notes()), 0.16, 0.16, 0.85)


def _heat(site: Site) -> Iterator[Placed]:
    yield from site.pool(_HEAT, 0.16)


def _flame(site: Site) -> Iterator[Placed]:
    (x, y, _), top = site.box.centre, site.box.high[2]
    if not site.placed.lying:
        yield sprite(veil(sprites.flame()), (x, y - 0.008, top - 0.022), 0.07, 0.12, 25.0)


# The models of other kinds show it plainly enough.
_WHEN_ON: dict[str, Callable[[Site], Iterator[Placed]]] = {
    "radio_receiver.n.01": _music,
    "iron.n.04": _heat,
    "toaster.n.02": _heat,
    "candle.n.01": _flame,
}
