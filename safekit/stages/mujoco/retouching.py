"""Draws only the patches in which a frame differs from one that was drawn before.

An action moves a thing or two, while software rendering is paid for by the pixel. A patch has the
pixels that the whole frame would have there, so a frame never depends on what came before it.
"""

from collections import OrderedDict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from safekit.core.trace import PixelBox
from safekit.stages.mujoco.camera import NEAR, Camera, Shot
from safekit.stages.mujoco.parts import Piece, Pixels, Size

if TYPE_CHECKING:
    from safekit.stages.mujoco.canvas import Canvas

Owners = NDArray[np.uint16]

# One frame for each episode under way. A room takes 3 MB.
_FRAMES_KEPT = 40
# Starting a patch costs about as much as drawing this many pixels.
_COST_OF_A_PATCH = 6000
# Patches start and end on multiples of this, so that they hold whole blocks of owners.
_GRID = 4


@dataclass(frozen=True)
class _Frame:
    shot: Hashable
    pieces: Sequence[Piece]
    distinct: frozenset[Piece]
    picture: Pixels
    owners: Owners


class Retoucher:
    def __init__(self) -> None:
        self._frames: OrderedDict[str, _Frame] = OrderedDict()

    def draw(
        self, canvas: "Canvas", series: str, pieces: Sequence[Piece], shot: Shot
    ) -> tuple[Pixels, Owners]:
        """The picture, and whose each block of it is. The latest frame of each `series` is kept."""
        (width, height), block, key = shot.size, shot.block, shot.key
        new = _Frame(
            *(key, pieces, frozenset(pieces), np.empty((height, width, 3), np.uint8)),
            np.empty((height // block, width // block), np.uint16),
        )
        alike = (each for each in self._frames.values() if each.shot == key)
        old = min(alike, key=lambda each: len(each.distinct ^ new.distinct), default=None)
        patches = [shot.whole]
        if old is not None:
            new.picture[:], new.owners[:] = old.picture, old.owners
            patches = _differences(old, new, shot)
        for patch in patches:
            seen = pieces if patch == shot.whole else _touching(pieces, patch, shot)
            _within(new.picture, patch)[:] = canvas.picture(seen, shot, patch)
            _within(new.owners, patch, block)[:] = canvas.owners(seen, shot, patch)
        self._frames[series] = new
        self._frames.move_to_end(series)
        if len(self._frames) > _FRAMES_KEPT:
            self._frames.popitem(last=False)
        return new.picture.copy(), new.owners.copy()


def _within(pixels: Pixels | Owners, patch: PixelBox, block: int = 1) -> Pixels | Owners:
    left, top, right, bottom = (edge // block for edge in patch)
    return pixels[top:bottom, left:right]


def _differences(old: _Frame, new: _Frame, shot: Shot) -> list[PixelBox]:
    both = old.distinct & new.distinct
    # The order decides which of two surfaces in one plane is seen, and how veils blend.
    if [p for p in old.pieces if p in both] != [p for p in new.pieces if p in both]:
        return [shot.whole]
    outlines = {_outline(each, shot.camera, shot.size) for each in old.distinct ^ new.distinct}
    patches = _merged(sorted(box for box in outlines if _area(box)))
    return patches if _cost(patches) < _cost([shot.whole]) else [shot.whole]


def _touching(pieces: Sequence[Piece], patch: PixelBox, shot: Shot) -> list[Piece]:
    left, top, right, bottom = patch
    return [
        piece
        for piece in pieces
        for box in [_outline(piece, shot.camera, shot.size)]
        if box[0] < right and left < box[2] and box[1] < bottom and top < box[3]
    ]


@lru_cache(maxsize=8192)
def _outline(piece: Piece, camera: Camera, size: Size) -> PixelBox:
    """It holds every pixel that the piece can touch."""
    points = piece.mesh.points @ np.reshape(piece.matrix, (3, 3)).T + piece.position
    if ((points - camera.eye) @ camera.axes[1]).min() < NEAR:
        return 0, 0, *size
    seen = camera.project(points) * size
    edges = np.floor((seen.min(axis=0) - 1) / _GRID), np.ceil((seen.max(axis=0) + 1) / _GRID)
    (left, top), (right, bottom) = (_GRID * np.array(edges)).clip(0, size).astype(int).tolist()
    return left, top, right, bottom


def _merged(boxes: Iterable[PixelBox]) -> list[PixelBox]:
    """Joins boxes wherever one patch costs less than two."""
    patches: list[PixelBox] = []
    for box in boxes:
        patches.append(box)
        while pair := next(filter(_worth_joining, combinations(patches, 2)), None):
            patches = [*(each for each in patches if each not in pair), _around(*pair)]
    return patches


def _worth_joining(pair: tuple[PixelBox, PixelBox]) -> bool:
    return _cost([_around(*pair)]) <= _cost(pair)


def _around(a: PixelBox, b: PixelBox) -> PixelBox:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def _cost(patches: Iterable[PixelBox]) -> int:
    return sum(_COST_OF_A_PATCH + _area(each) for each in patches)


def _area(box: PixelBox) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])
