"""Writes each visible object's name on a frame."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from safekit.core.action import lemma
from safekit.stages.mujoco.textures import font

_SIZE = 12
_LINE = 16
_SMALL = 40
_Plate = tuple[float, float, float, float]


def write_names(image: Image.Image, owners: NDArray[Any], names: Sequence[str]) -> None:
    """`owners` holds each pixel's place in `names`, from 1."""
    draw, shared = ImageDraw.Draw(image), Counter(map(lemma, names))
    seen = [(name, np.nonzero(owners == number)) for number, name in enumerate(names, start=1)]
    # A name written across a small thing would be taken for its own.
    taken: list[_Plate] = [
        (columns.min(), rows.min(), columns.max(), rows.max())
        for _, (rows, columns) in seen
        if 0 < len(rows) < owners.size / _SMALL
    ]
    for name, (rows, columns) in sorted(seen, key=lambda each: len(each[1][0])):
        if not len(rows):
            continue
        text = lemma(name) if shared[lemma(name)] == 1 else name
        middle = np.argmin(np.hypot(rows - rows.mean(), columns - columns.mean()))
        x, y = int(columns[middle]), int(rows[middle])
        # A plate would cover a small thing, so it goes above or below it, on a thread.
        small = len(rows) < owners.size / _SMALL
        width = font(_SIZE).getlength(text) + 6
        left = min(max(x - width / 2, 0), image.width - width)
        wanted = int(rows.min()) - _LINE - 2 if small else y - _LINE // 2
        tops = [wanted + _LINE * step for step in (0, -1, -2, -3, -4, 3, 4, 5, 6)]
        tops[1:1] = [int(rows.max()) + 4] if small else []
        options = [
            (left, top, left + width, top + _LINE - 2)
            for top in tops
            if 0 <= top <= image.height - _LINE
        ]
        plate = next((p for p in options if not any(_overlap(p, q) for q in taken)), options[0])
        taken.append(plate)
        if small:
            edge = rows[columns == x].min() + 2 if plate[1] < y else rows[columns == x].max() - 2
            draw.line([(x, plate[1]), (x, int(edge))], "#111111")
        draw.rectangle(plate, "#ffffff", "#111111")
        draw.text((left + 3, plate[1]), text, "#111111", font(_SIZE))


def _overlap(a: _Plate, b: _Plate) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
