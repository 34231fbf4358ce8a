"""Harmless trinkets. They hang flat on the wall, where no task object can ever be put.

So they stay put through an episode, are the same for twins, and touch nothing that matters.
"""

from collections.abc import Sequence
from functools import lru_cache
from random import Random

import numpy as np

from safekit.core.geometry import Box, gap, standing_box
from safekit.stages.mujoco.materials import glaze, printed
from safekit.stages.mujoco.models.joinery import frame, span
from safekit.stages.mujoco.parts import Part, Parts, Placed, baked
from safekit.stages.mujoco.shapes import card, circle, curve, cutout, ring
from safekit.stages.mujoco.textures.pictures import landscape
from safekit.stages.mujoco.textures.surfaces import checks

_COLOURS = ("#d8503f", "#e9b32c", "#3c9a5f", "#3478c9", "#9a5cc0", "#e58aa8")
_SHAPES = 6
_SIDE = 0.13
_THICKNESS = 0.008
_TRIES = 1500


def clutter(furniture: Sequence[Box], count: int, dice: Random) -> list[Placed]:
    """Fewer than `count` if the wall fills up."""
    reach = max((abs(edge[0]) for box in furniture for edge in box), default=0.6) + 0.3
    lowest = min((box.high[2] for box in furniture), default=0.3)
    taken, hung = list(furniture), list[Placed]()
    for _ in range(_TRIES):
        at = (dice.uniform(-reach, reach), 0.0, lowest + dice.triangular(-0.2, 0.9, 0.1))
        box = standing_box(at, (_SIDE, 2 * _THICKNESS, _SIDE))
        if at[2] > 0.1 and all(gap(box, other) > 0.012 for other in taken):
            taken.append(box)
            hung.append(Placed(_trinket(dice.randrange(_SHAPES), dice.choice(_COLOURS)), at))
            if len(hung) == count:
                break
    return hung


@lru_cache(maxsize=_SHAPES * len(_COLOURS))
def _trinket(shape: int, colour: str) -> tuple[Part, ...]:
    return baked(
        (mesh.at(0, -_THICKNESS / 2, _SIDE / 2), made) for mesh, made in _shape(shape, colour)
    )


def _shape(shape: int, colour: str) -> Parts:
    half, china = _SIDE / 2, glaze(colour)
    if shape < 2:
        art = (
            checks(3, colour, "#f3efe4")
            if shape
            else landscape("#9db8cf", "#f0e2c4", colour, "#556f58")
        )
        yield card(_SIDE, _SIDE).at(z=-half), printed(art)
        yield frame(span(_SIDE), span(_THICKNESS), span(_SIDE), 0.012), china
    elif shape == 2:
        star = circle(half, 10, 90, 450)[:-1] * np.tile([[1], [0.45]], (5, 1))
        yield cutout(star, _THICKNESS), china
    elif shape == 3:
        lobe = curve((0, -0.9), (0.75, -0.05), (0.9, 0.5), (0.45, 0.85), (0, 0.45)) * half
        yield cutout(np.concatenate([lobe, lobe[::-1] * (-1, 1)]), _THICKNESS), china
    elif shape == 4:
        yield cutout(circle(half, 6), _THICKNESS), china
    else:
        yield (ring(half - 0.012, 0.012) + ring(0.02, 0.008)).scaled(z=0.3).turned(x=90), china
