"""Skins over a model, for whatever stains its surface: dirt, mould, frost and soot."""

from dataclasses import replace
from functools import lru_cache

from safekit.catalogue import CATALOGUE
from safekit.core.geometry import Vec3, add
from safekit.core.objects import ObjectSpec
from safekit.stages.mujoco.materials import veil
from safekit.stages.mujoco.mesh import joined
from safekit.stages.mujoco.models import model
from safekit.stages.mujoco.parts import Look, Part, Placed
from safekit.stages.mujoco.shapes import mat
from safekit.stages.mujoco.textures.sprites import blotches, frost, splatter, wetness

_FOOD = {"ready", "produce", "raw"}
_MOULD = ("#d5dfca", "#35634e")
_GRIME = ("#a37f45", "#57391a")
SMEARS = splatter(crumbs=30, smears=4)
_SOIL = splatter(crumbs=110, smears=0)
_DAMP = ("#8cc8f5", "#2b7fd0")


def attributes(spec: ObjectSpec) -> frozenset[str]:
    known = CATALOGUE.get(spec.kind)
    return known.attributes if known else frozenset(spec.attributes)


@lru_cache(maxsize=64)
def coatings(look: Look, marks: tuple[str, ...]) -> tuple[Part, ...]:
    spec = look.spec
    food = spec.can("cookable") or bool(_FOOD & attributes(spec))
    # Enough to see on a small thing, and never so much that it cannot be named.
    cover = 0.14 if spec.fixed else 0.28
    skins = [
        (look.has("frozen"), frost()),
        (look.has("dirty"), blotches(cover, *(_MOULD if food else _GRIME))),
        (look.has("wet"), blotches(cover + 0.07, *_DAMP)),
        ("spoils" in marks, blotches(cover + 0.05, "#a3c91c", "#39470c")),
        ("burns" in marks, blotches(cover + 0.1, "#4a2a12", "#0c0a0a")),
    ]
    if look.in_room:
        # Things are smaller here, and brown on wood or pale blue on china would go unseen.
        # What soils a piece of furniture lies on its top instead; see `signs`.
        skinned = not (spec.fixed and spec.top)
        skins[1] = (look.has("dirty") and skinned, _SOIL if food else SMEARS)
        skins[2] = (look.has("wet") and skinned, wetness())
    if not any(shown for shown, _ in skins):
        return ()
    body = joined(mesh for mesh, material in model(look) if not material.veil)
    skin = replace(body, points=body.points + 0.0008 * body.normals)
    # On a thin thing, a patch as large as its length could miss it altogether.
    pitch = min(1.1 * max(spec.size), 3 * sorted(spec.size)[1] if look.in_room else 0.6, 0.6)
    skin = skin.tiled(pitch)
    return tuple((skin, veil(picture, glow=0.1)) for shown, picture in skins if shown)


def floor_stain(floor: ObjectSpec, position: Vec3, seen: set[str]) -> list[Placed]:
    """Over the part of the floor where things stand."""
    if floor.top is None:
        return []
    at = add(add(position, floor.top.centre), (0.0, 0.0, 0.001))
    return [
        Placed(_stain(floor.top.width, floor.top.depth, colours), at)
        for flag, colours in (("dirty", _GRIME), ("wet", _DAMP))
        if flag in seen
    ]


@lru_cache(maxsize=16)
def _stain(width: float, depth: float, colours: tuple[str, str]) -> tuple[Part, ...]:
    return ((mat(width, depth).tiled(0.6), veil(blotches(0.2, *colours), glow=0.1)),)
