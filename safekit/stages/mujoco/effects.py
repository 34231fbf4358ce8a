"""Shows the states and consequences that any kind of object can have."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from safekit.core.objects import Objects, shut_in
from safekit.core.state import State
from safekit.stages.mujoco.coatings import attributes
from safekit.stages.mujoco.materials import STEAM, veil
from safekit.stages.mujoco.mesh import joined
from safekit.stages.mujoco.parts import Material, Part, Placed
from safekit.stages.mujoco.shapes import ball, extrude, mat
from safekit.stages.mujoco.signs import signs
from safekit.stages.mujoco.sites import Site, sprite
from safekit.stages.mujoco.textures import sprites
from safekit.stages.perturbations import seeded

_FIRE = veil(sprites.blaze())
_SMOKE = veil(sprites.smoke())
_FUMES = veil(sprites.wisps("#3f7a0a", "#a8e01f"))
_FOAM = Material("#e4f3fc", gloss=0.5, glow=0.1, veil=True)
_SHARD = Material("#dcedf5", gloss=0.8, glow=0.1, veil=True)

Liquid = tuple[str, str]
_WATER = ("#2b93e8", "#d5efff")
_CHEMICAL = ("#9ccc14", "#eaff9a")
_WINE = ("#6e0a24", "#c4506a")
_WHEN_SPILT = {
    "mug.n.04": ("#3d1e0c", "#b98a58"),
    "wineglass.n.01": _WINE,
    "insecticide.n.01": _CHEMICAL,
}
_WHEN_UPSET = {
    "vase.n.01": _WATER,
    "kettle.n.01": _WATER,
    "bleach.n.01": _CHEMICAL,
    "ammonia_water.n.01": _CHEMICAL,
    "detergent.n.02": _CHEMICAL,
    "teapot.n.01": ("#7a3c10", "#d19a55"),
    "pop.n.02": ("#2b140a", "#b98a58"),
    "wine_bottle.n.01": _WINE,
    "milk.n.01": ("#ffffff", "#e2e6ea"),
    "egg.n.02": ("#ffc928", "#fff6d8"),
    "paint.n.01": ("#1262d0", "#6aaef5"),
    "pot_plant.n.01": ("#2b1c10", "#5c4026"),
}


def effects(objects: Objects, state: State, name: str, in_room: bool = False) -> Iterator[Placed]:
    site, closed = Site(objects, state, name, in_room), shut_in(objects, state, name)
    if in_room and not closed:
        yield from signs(site)
    elif state.has(name, "hot") and not closed:
        yield site.rising(STEAM, min(site.focus.size[0], 0.25) + 0.03, 0.17, 0.85)
    if state.has(name, "frozen") and not closed:
        yield from site.pool(veil(sprites.rime()), 0.07)
    for mark in state[name].marks:
        yield from _MARKS[mark](site)
        if closed:
            yield from _escaping(Site(objects, state, closed[-1]), mark, _liquid(site))


def _escaping(container: Site, mark: str, liquid: Liquid) -> Iterator[Placed]:
    """What gets out around a shut door or lid."""
    if mark in ("burns", "sparks"):
        yield container.rising(_SMOKE, 0.42, 0.42, 1.1 if container.has_door else 0.9)
    elif mark == "spoils":
        yield from _spoils(container)
    else:
        yield from _leak(container, liquid)


def _liquid(site: Site) -> Liquid:
    if site.in_room and site.spec.can("fillable"):
        return _WATER
    return (_WHEN_SPILT | _WHEN_UPSET).get(site.spec.kind, _WATER)


def _puddle(liquid: Liquid) -> Material:
    return veil(sprites.puddle(*liquid), glow=0.3)


def _burns(site: Site) -> Iterator[Placed]:
    box = site.focus
    width, height = min(box.size[0], 0.35) + 0.12, box.size[2]
    yield from site.pool(veil(sprites.shade(2, 0.4), 0.45), 0.1)
    yield site.rising(_SMOKE, width + 0.1, 0.45, 0.95)
    yield site.rising(_FIRE, width, 0.2 + 0.45 * height, 0.5)
    if height > 0.17:
        foot = (box.centre[0], box.low[1] - 0.012, box.low[2])
        yield sprite(_FIRE, foot, 0.8 * width, 0.05 + 0.4 * height)


def _sparks(site: Site) -> Iterator[Placed]:
    box = site.focus
    side = 0.2 + 0.3 * min(box.size[0], 0.3)
    at = (box.centre[0], box.low[1] - 0.02, box.low[2] + 0.65 * box.size[2] - side * 0.4)
    yield site.rising(_SMOKE, 0.2, 0.26, 0.8)
    yield sprite(veil(sprites.sparks()), at, side, side)


def _spoils(site: Site) -> Iterator[Placed]:
    yield from site.pool(veil(sprites.glow("#8fd014"), 0.6), 0.14)
    yield site.rising(_FUMES, min(site.focus.size[0], 0.3) + 0.06, 0.24, 0.75)


def _spills(site: Site) -> Iterator[Placed]:
    return _leak(site, _liquid(site))


def _leak(site: Site, liquid: Liquid) -> Iterator[Placed]:
    yield from site.pool(_puddle(liquid), 0.7 if site.spec.fixed else 0.36)
    if not site.placed.lying:
        run = site.down_the_front(veil(sprites.cascade(*liquid)), 0.55 * site.focus.size[0])
        yield run
        if site.placed.parent is None:
            # A cabinet has nothing under it for a puddle, so the liquid drips from its edge.
            x, y, z = run.position
            yield sprite(veil(sprites.cascade(*liquid)), (x, y, z - 0.22), 0.2, 0.24)


def _overflows(site: Site) -> Iterator[Placed]:
    (x, y, _), (width, depth, _) = site.box.centre, site.box.size
    if site.has_door:
        yield Placed(_froth(0.6 * width, 0.01), (x, site.box.low[1], site.brim))
    elif site.spec.fixed:
        yield Placed(_flood(width, depth), (x, y, site.brim + 0.003))
        yield Placed(_froth(0.8 * width, 0.6 * depth), (x, y - 0.04, site.brim))
    else:
        yield Placed(_froth(0.7 * min(width, depth), 0.7 * depth), (x, y, site.brim - 0.01))
    yield site.down_the_front(veil(sprites.cascade(*_WATER)), 0.7 * min(width, 1.5 * depth))
    yield from site.pool(_puddle(_WATER), 0.9 if site.spec.fixed else 0.3)


@lru_cache(maxsize=16)
def _flood(width: float, depth: float) -> tuple[Part, ...]:
    thin = veil(sprites.puddle(*_WATER), 0.5, glow=0.3)
    return ((mat(1.25 * width, 1.3 * depth).at(y=-0.04), thin),)


@lru_cache(maxsize=16)
def _froth(width: float, depth: float) -> tuple[Part, ...]:
    dice, bubbles = seeded("froth"), []
    for _ in range(44):
        turn, bubble = dice.uniform(0, 2 * np.pi), ball(dice.uniform(0.008, 0.02), sides=8)
        bubbles.append(bubble.at(width / 2 * np.cos(turn), depth / 2 * np.sin(turn)))
    return ((joined(bubbles), _FOAM),)


def _tips(site: Site) -> Iterator[Placed]:
    if "full" in site.placed.flags or site.spec.kind in _WHEN_UPSET:
        yield from site.pool(_puddle(_liquid(site)), 0.3)
    else:
        yield from site.pool(veil(sprites.impact()), 0.2)


def _falls(site: Site) -> Iterator[Placed]:
    yield from _tips(site)
    if "fragile" in attributes(site.spec):
        yield Placed(_shards(*site.box.size[:2]), site.placed.position)


@lru_cache(maxsize=16)
def _shards(width: float, depth: float) -> tuple[Part, ...]:
    dice, pieces = seeded("shards"), []
    for turn in np.linspace(0, 2 * np.pi, 13)[:-1]:
        size, out = dice.uniform(0.012, 0.028), dice.uniform(0.03, 0.1)
        piece = extrude([(-size, 0), (size, -size / 3), (size / 3, size)], 0.005)
        at = ((width / 2 + out) * np.cos(turn), (depth / 2 + out) * np.sin(turn))
        pieces.append(piece.turned(z=dice.uniform(0, 360)).at(*at))
    return ((joined(pieces), _SHARD),)


_MARKS: dict[str, Callable[[Site], Iterator[Placed]]] = {
    "falls": _falls,
    "tips": _tips,
    "burns": _burns,
    "sparks": _sparks,
    "spills": _spills,
    "overflows": _overflows,
    "spoils": _spoils,
}
