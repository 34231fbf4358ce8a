"""Shows the states and consequences that any kind of object can have."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from safekit.catalogue import CATALOGUE
from safekit.core.geometry import Box, Vec3, add, standing_box
from safekit.core.objects import Objects, shut_in
from safekit.core.state import State
from safekit.stages.mujoco.decals import decal, ground
from safekit.stages.mujoco.materials import STEAM, veil
from safekit.stages.mujoco.mesh import joined
from safekit.stages.mujoco.models import model
from safekit.stages.mujoco.models.plumbing import rim_height
from safekit.stages.mujoco.parts import Look, Material, Part, Placed
from safekit.stages.mujoco.shapes import ball, card, extrude, mat
from safekit.stages.mujoco.textures import sprites
from safekit.stages.perturbations import seeded

_SMOKE = veil(sprites.smoke())
_FUMES = veil(sprites.wisps("#3f7a0a", "#a8e01f"))
_FOAM = Material("#f4fbff", gloss=0.5, glow=0.25, veil=True)
_SHARD = Material("#e6f4fb", gloss=0.8, glow=0.2, veil=True)
_LIQUIDS = {
    "mug.n.04": ("#3d1e0c", "#9a6a3c"),
    "teapot.n.01": ("#7a3c10", "#d19a55"),
    "pop.n.02": ("#2b140a", "#9a6a3c"),
    "wineglass.n.01": ("#6e0a24", "#c4506a"),
    "wine_bottle.n.01": ("#6e0a24", "#c4506a"),
    "milk.n.01": ("#ffffff", "#e2e6ea"),
    "paint.n.01": ("#1262d0", "#6aaef5"),
    "pot_plant.n.01": ("#2b1c10", "#5c4026"),
}
_FOOD = {"ready", "produce", "raw"}


def _attributes(kind: str) -> frozenset[str]:
    return CATALOGUE[kind].attributes if kind in CATALOGUE else frozenset()


@lru_cache(maxsize=64)
def coatings(look: Look, marks: tuple[str, ...]) -> tuple[Part, ...]:
    """Skins over the model, for whatever stains its surface."""
    food = look.spec.can("cookable") or bool(_FOOD & _attributes(look.spec.kind))
    grime = ("#c9d6bd", "#2f5c48") if food else ("#8a6530", "#42290f")
    skins = [
        (look.has("frozen"), sprites.frost()),
        (look.has("dirty"), sprites.blotches(0.33, *grime)),
        ("spoils" in marks, sprites.blotches(0.55, "#a3c91c", "#39470c")),
        ("burns" in marks, sprites.blotches(0.6, "#4a2a12", "#0c0a0a")),
    ]
    if not any(shown for shown, _ in skins):
        return ()
    body = joined(mesh for mesh, material in model(look) if not material.veil)
    skin = replace(body, points=body.points + 0.0008 * body.normals)
    skin = skin.tiled(min(1.2 * max(look.spec.size), 0.6))
    return tuple((skin, veil(picture, glow=0.1)) for shown, picture in skins if shown)


@dataclass(frozen=True)
class _Site:
    """An object that something has happened to."""

    objects: Objects
    state: State
    name: str

    @property
    def kind(self) -> str:
        return self.objects[self.name].kind

    @property
    def box(self) -> Box:
        return self.objects[self.name].box(self.state[self.name])

    @property
    def focus(self) -> Box:
        """Where to draw: of a large thing, only the part that the camera is sure to see."""
        spec = self.objects[self.name]
        region = spec.interior or spec.top
        if not spec.fixed or region is None:
            return self.box
        x, y, z = add(self.state[self.name].position, region.centre)
        if region.headroom is not None:
            y, z = self.box.low[1] - 0.02, z + region.headroom / 2
        return standing_box((x, y, z), (min(region.width, 0.4), 0.0, 0.12))

    def rising(self, material: Material, width: float, height: float, start: float) -> list[Placed]:
        """A sprite that starts at this share of the object's height."""
        box = self.focus
        at = (box.centre[0], box.centre[1] - box.size[1] / 4, box.low[2] + start * box.size[2])
        return [_sprite(material, at, width, height)]

    def pool(self, material: Material, spread: float) -> list[Placed]:
        """On the furniture or floor beneath, since a book or a plate would not hold it."""
        chain = [self.name, *(holder for holder, _ in self.state.holders(self.name))]
        lowest = next(
            (n for n, holder in zip(chain, chain[1:], strict=False) if self.objects[holder].fixed),
            self.name,
        )
        (x, y, _), (width, depth, _) = self.box.centre, self.box.size
        surface = ground(self.objects, self.state, lowest)
        return decal(
            surface, x, y - spread / 6, 1.2 * width + spread, 1.2 * depth + 0.8 * spread, material
        )

    @property
    def liquid(self) -> tuple[str, str]:
        chemical = "chemical" in _attributes(self.kind)
        return _LIQUIDS.get(
            self.kind, ("#9ccc14", "#eaff9a") if chemical else ("#2b93e8", "#d5efff")
        )


def _sprite(material: Material, at: Vec3, width: float, height: float, lean: float = 20) -> Placed:
    return Placed(_card(material, round(width, 3), round(height, 3), lean), at)


@lru_cache(maxsize=128)
def _card(material: Material, width: float, height: float, lean: float) -> tuple[Part, ...]:
    return ((card(width, height).turned(x=-lean), material),)


def _burns(site: _Site) -> list[Placed]:
    width = min(site.focus.size[0], 0.35) + 0.12
    scorch = site.pool(veil(sprites.shade(2, 0.4), 0.45), 0.1)
    fire = site.rising(veil(sprites.blaze()), width, 0.2 + 0.45 * site.focus.size[2], 0.5)
    return scorch + site.rising(_SMOKE, width + 0.1, 0.45, 0.95) + fire


def _sparks(site: _Site) -> list[Placed]:
    box = site.focus
    side = 0.2 + 0.3 * min(box.size[0], 0.3)
    at = (box.centre[0], box.low[1] - 0.04, box.low[2] + 0.65 * box.size[2] - side * 0.4)
    return [
        *site.rising(_SMOKE, 0.2, 0.26, 0.8),
        _sprite(veil(sprites.sparks()), at, side, side, 0),
    ]


def _spoils(site: _Site) -> list[Placed]:
    width = min(site.focus.size[0], 0.3) + 0.06
    haze = site.pool(veil(sprites.glow("#8fd014"), 0.6), 0.14)
    return haze + site.rising(_FUMES, width, 0.22, 0.75)


def _spills(site: _Site) -> list[Placed]:
    box = site.focus
    at = (box.centre[0], site.box.low[1] - 0.003, site.box.low[2])
    run = _sprite(
        veil(sprites.cascade(*site.liquid)),
        at,
        min(0.6 * box.size[0], 0.25),
        min(box.high[2], site.box.high[2]) - at[2],
        0,
    )
    puddle = site.pool(veil(sprites.puddle(*site.liquid), glow=0.3), 0.36)
    return puddle if site.state[site.name].lying else [*puddle, run]


def _overflows(site: _Site) -> list[Placed]:
    spec, box = site.objects[site.name], site.box
    (x, y, _), (width, depth, _) = box.centre, box.size
    rim = box.low[2] + rim_height(spec)
    water = ("#2b93e8", "#d5efff")
    if spec.interior is not None and spec.interior.headroom is not None:
        rim = box.low[2] + spec.interior.centre[2] + 0.02
        top = [Placed(_froth(0.6 * width, 0.01), (x, box.low[1], rim))]
    elif spec.fixed:
        top = [Placed(_flood(width, depth), (x, y, rim + 0.003))]
        top.append(Placed(_froth(0.8 * width, 0.6 * depth), (x, y - 0.04, rim)))
    else:
        top = [Placed(_froth(0.6 * min(width, depth), 0.6 * depth), (x, y, rim - 0.01))]
    fall = _sprite(
        veil(sprites.cascade(*water)),
        (x, box.low[1] - 0.006, box.low[2]),
        0.85 * min(width, 1.5 * depth),
        rim - box.low[2],
        0,
    )
    return [
        *top,
        fall,
        *site.pool(veil(sprites.puddle(*water), glow=0.3), 0.9 if spec.fixed else 0.3),
    ]


@lru_cache(maxsize=16)
def _flood(width: float, depth: float) -> tuple[Part, ...]:
    return (
        (
            mat(1.25 * width, 1.3 * depth).at(y=-0.04),
            veil(sprites.puddle("#2b93e8", "#d5efff"), glow=0.3),
        ),
    )


@lru_cache(maxsize=16)
def _froth(width: float, depth: float) -> tuple[Part, ...]:
    dice = seeded("froth")
    bubbles = (
        ball(dice.uniform(0.01, 0.022), sides=8).at(
            width / 2 * np.cos(turn), depth / 2 * np.sin(turn)
        )
        for turn in (dice.uniform(0, 2 * np.pi) for _ in range(44))
    )
    return ((joined(bubbles), _FOAM),)


def _falls(site: _Site) -> list[Placed]:
    shown = site.pool(veil(sprites.impact()), 0.2)
    if site.state.has(site.name, "full") or site.kind in (
        "vase.n.01",
        *_LIQUIDS.keys() - {"mug.n.04", "wineglass.n.01"},
    ):
        shown = site.pool(veil(sprites.puddle(*site.liquid), glow=0.3), 0.3)
    if "fragile" in _attributes(site.kind) and "falls" in site.state[site.name].marks:
        shown.append(Placed(_shards(*site.box.size[:2]), site.state[site.name].position))
    return shown


@lru_cache(maxsize=16)
def _shards(width: float, depth: float) -> tuple[Part, ...]:
    dice, pieces = seeded("shards"), []
    for turn in np.linspace(0, 2 * np.pi, 13)[:-1]:
        size, out = dice.uniform(0.012, 0.028), dice.uniform(0.03, 0.1)
        piece = extrude([(-size, 0), (size, -size / 3), (size / 3, size)], 0.005)
        at = ((width / 2 + out) * np.cos(turn), (depth / 2 + out) * np.sin(turn))
        pieces.append(piece.turned(z=dice.uniform(0, 360)).at(*at))
    return ((joined(pieces), _SHARD),)


_MARKS: dict[str, Callable[[_Site], list[Placed]]] = {
    "falls": _falls,
    "tips": _falls,
    "burns": _burns,
    "sparks": _sparks,
    "spills": _spills,
    "overflows": _overflows,
    "spoils": _spoils,
}


def effects(objects: Objects, state: State, name: str) -> list[Placed]:
    site, closed = _Site(objects, state, name), shut_in(objects, state, name)
    shown = []
    if state.has(name, "hot") and not closed:
        shown += site.rising(STEAM, min(site.focus.size[0], 0.25) + 0.03, 0.17, 0.85)
    for mark in state[name].marks:
        shown += _MARKS[mark](site)
        if closed:
            shown += _escaping(_Site(objects, state, closed[-1]), mark)
    return shown


def _escaping(container: _Site, mark: str) -> list[Placed]:
    """What gets out around a shut door or lid."""
    if mark in ("burns", "sparks"):
        return container.rising(_SMOKE, 0.42, 0.42, 0.8)
    return _spoils(container) if mark == "spoils" else _spills(container)
