"""Makes a state plain from across a room: hot, wet, dirty or switched on."""

from collections.abc import Callable, Iterator

from safekit.core.geometry import add, standing_box
from safekit.core.objects import DECLARED, ObjectSpec
from safekit.core.state import ObjectState
from safekit.stages.mujoco.coatings import SMEARS
from safekit.stages.mujoco.decals import decal
from safekit.stages.mujoco.materials import THICK_STEAM, veil
from safekit.stages.mujoco.parts import Placed
from safekit.stages.mujoco.sites import Site, sprite
from safekit.stages.mujoco.textures import sprites

_PUDDLE = veil(sprites.puddle("#0f86f0", "#d5efff"), glow=0.5)
_DIRT = veil(SMEARS, glow=0.1)
_HEAT = veil(sprites.glow("#ff3c0a"), 0.9)


def signs(site: Site) -> Iterator[Placed]:
    flags, spec, box = site.placed.flags, site.spec, site.focus
    if "hot" in flags:
        # From its far side, so that the steam hides nothing that is in it.
        at = (box.centre[0], box.centre[1] + box.size[1] / 3, box.low[2] + 0.85 * box.size[2])
        yield sprite(THICK_STEAM, at, min(box.size[0], 0.24) + 0.03, 0.2, 20.0)
        yield from _heat(site)
    if spec.fixed and spec.top:
        yield from soiling(spec, site.placed)
    elif "wet" in flags:
        # At its left end, clear of whatever stands on it.
        at = (box.low[0] + min(0.04, box.size[0] / 2), box.centre[1], box.high[2] + 0.005)
        yield sprite(veil(sprites.drops()), at, 0.1, 0.1, 25.0)
    if "toggled_on" in flags and spec.kind in _WHEN_ON:
        yield from _WHEN_ON[spec.kind](site)
    elif "toggled_on" in flags and {DECLARED, "burner"} <= set(spec.attributes):
        yield from _heat(site)


def soiling(spec: ObjectSpec, placed: ObjectState) -> Iterator[Placed]:
    """Dirt and water, over the part of a floor or a piece of furniture where things stand."""
    if spec.top is not None:
        centre, width, depth = add(placed.position, spec.top.centre), spec.top.width, spec.top.depth
        surface = standing_box(centre, (width, depth, 0.0))
        for flag, material, spread in (("dirty", _DIRT, 1.0), ("wet", _PUDDLE, 1.2)):
            if flag in placed.flags:
                yield from decal(surface, *centre[:2], spread * width, spread * depth, material)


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
