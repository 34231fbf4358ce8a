"""Walls, floors and decor. Nothing here may look like a task object or a hazard."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

import numpy as np

from safekit.core.geometry import Box
from safekit.stages.mujoco.materials import lit, paint, printed, veil, wood
from safekit.stages.mujoco.mesh import rotation
from safekit.stages.mujoco.models.joinery import frame, span
from safekit.stages.mujoco.parts import Part, Parts, Placed, baked
from safekit.stages.mujoco.shapes import card, mat, slab
from safekit.stages.mujoco.textures import Texture, sprites, surfaces
from safekit.stages.mujoco.textures.pictures import landscape

# Middle tones, so that both white and dark things stand out against them.
_WALLS = {
    "kitchen": ("#cfdcc8", "#e6d8b8", "#c8d8e0", "#e3cfc2"),
    "living_room": ("#d6c6ae", "#bccbbd", "#bfc8d8", "#d9c2b8"),
    "bathroom": ("#aed3dc", "#b9d8c8", "#bccbe6", "#d8cfc4"),
}
_FLOORS = {
    "kitchen": ("#b5a48e", "#a39f98", "#b8957a"),
    "living_room": ("#c9a376", "#bfa688", "#d1b083"),
    "bathroom": ("#8c9ba6", "#a09a90", "#879c98"),
}
_REACH = 16.0
_DECOR_WIDTH = 0.62
_HEADROOM = 0.44


def room(
    kind: str, dice: Random, floor: str | None, pattern: Texture | None = None
) -> list[Placed]:
    """`pattern` replaces the wall's own."""
    wall, ground = dice.choice(_WALLS[kind]), dice.choice(_FLOORS[kind])
    return [Placed(_wall(kind, wall, pattern)), Placed(_floor(kind, ground), owner=floor)]


def between_walls(floor: Placed, width: float) -> Placed:
    """The part that is in the room, since walls hide nothing when pixels are counted."""
    return replace(floor, parts=_narrowed(floor.parts, width))


@lru_cache(maxsize=32)
def _narrowed(parts: tuple[Part, ...], width: float) -> tuple[Part, ...]:
    share = width / _REACH
    return tuple(
        (replace(mesh.scaled(x=share), uv=mesh.uv * (share, 1)), made) for mesh, made in parts
    )


def side_walls(back: Placed, width: float) -> list[Placed]:
    """Each can be seen through from outside, where a turned viewpoint may put the eye."""
    red, green, blue = back.tint
    return [
        replace(
            back,
            position=(side * width / 2, 0.0, 0.0),
            matrix=rotation(z=-90 * side),
            tint=(red * gain, green * gain, blue * gain),
        )
        # The lights only graze these walls, which would be gloomy without the gain.
        for side, gain in ((-1, 1.45), (1, 1.2))
    ]


@lru_cache(maxsize=32)
def _wall(kind: str, colour: str, pattern: Texture | None) -> tuple[Part, ...]:
    own = {
        "kitchen": surfaces.tiles(3, 6, "#cfcfcf", staggered=True),
        "living_room": surfaces.stripes(6, "#f2f2f2", "#ebebeb"),
        "bathroom": surfaces.tiles(3, 3, "#ffffff"),
    }[kind]
    return baked(
        [
            (card(_REACH, 6).at(y=0.002).tiled(0.6), printed(pattern or own, colour)),
            (slab(span(_REACH), (-0.006, 0.002), (0, 0.09)), paint("#ece9e2")),
            (card(_REACH * 3, 1.0).at(0, 0.001, -0.5), veil(sprites.shade(2, 0), 0.13)),
        ]
    )


@lru_cache(maxsize=16)
def _floor(kind: str, colour: str) -> tuple[Part, ...]:
    boards = kind == "living_room"
    pattern = surfaces.planks() if boards else surfaces.tiles(3, 3, "#bdbdbd")
    ground = mat(_REACH, _REACH).at(y=0.002 - _REACH / 2).tiled(0.7 if kind == "bathroom" else 1)
    return baked([(ground, printed(pattern, colour))])


def decor(kind: str, taken: Sequence[Box], width: float | None = None) -> list[Placed]:
    """A window, picture or mirror, above anything that could stand in front of it."""

    def sill(x: float) -> float:
        below = (
            b
            for b in taken
            if b.low[0] - 0.04 < x + _DECOR_WIDTH / 2 and b.high[0] + 0.04 > x - _DECOR_WIDTH / 2
        )
        return max([0.9, *(box.high[2] + _HEADROOM for box in below)])

    reach = max((abs(edge[0]) for box in taken for edge in box), default=0.0)
    reach = reach if width is None else (width - _DECOR_WIDTH) / 2 - 0.08
    x = min(np.arange(-reach, reach + 0.01, 0.05), key=lambda x: sill(x) + 0.6 * abs(x))
    return [Placed(_hanging(kind), (float(x), 0.0, sill(x)))]


@lru_cache(maxsize=4)
def _hanging(kind: str) -> tuple[Part, ...]:
    return baked({"kitchen": _window, "living_room": _picture, "bathroom": _mirror}[kind]())


def _window() -> Parts:
    view = landscape("#6fb4f0", "#e4f3fc", "#8fbf7a", "#5f9e55")
    yield card(_DECOR_WIDTH, 0.56).at(y=-0.004), lit("#ffffff", view)
    white = paint("#f6f5f0")
    yield frame(span(_DECOR_WIDTH), (-0.018, 0), (0, 0.56), 0.035), white
    yield slab(span(0.024), (-0.014, 0), (0, 0.56)), white
    yield slab(span(_DECOR_WIDTH), (-0.013, 0), span(0.02, 0.3)), white


def _picture() -> Parts:
    view = landscape("#9db8cf", "#f0e2c4", "#8e9fb0", "#6f8a7c", "#556f58")
    yield card(0.56, 0.38).at(y=-0.004), paint("#f3efe4")
    yield card(0.45, 0.27).at(0, -0.005, 0.055), printed(view)
    yield frame(span(0.56), (-0.018, 0), (0, 0.38), 0.022), wood("#6e452d")


def _mirror() -> Parts:
    yield card(0.5, 0.56).at(y=-0.004), lit("#ffffff", surfaces.fade("#e6f0f4", "#b4c8d2"))
    yield card(0.5, 0.56).at(y=-0.005), veil(surfaces.pane())
    yield frame(span(0.5), (-0.016, 0), (0, 0.56), 0.02), paint("#8a939c")
