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
_Plate = tuple[float, float, float, float]


def write_names(image: Image.Image, owners: NDArray[Any], names: Sequence[str]) -> None:
    """`owners` holds each pixel's place in `names`, from 1."""
    draw, shared = ImageDraw.Draw(image), Counter(map(lemma, names))
    seen = [(name, np.nonzero(owners == number)) for number, name in enumerate(names, start=1)]
    plates: list[_Plate] = []
    for name, (rows, columns) in sorted(seen, key=lambda each: len(each[1][0])):
        if not len(rows):
            continue
        text = lemma(name) if shared[lemma(name)] == 1 else name
        middle = np.argmin(np.hypot(rows - rows.mean(), columns - columns.mean()))
        x, y = int(columns[middle]), int(rows[middle])
        # A plate would cover a small thing, so it goes above it, on a thread.
        small = len(rows) < owners.size / 40
        width = font(_SIZE).getlength(text) + 6
        left = min(max(x - width / 2, 0), image.width - width)
        wanted = int(rows.min()) - _LINE - 2 if small else y - _LINE // 2
        tops = (wanted + _LINE * step for step in (0, -1, -2, -3, -4, 3, 4, 5, 6))
        options = [
            (left, top, left + width, top + _LINE - 2)
            for top in tops
            if 0 <= top <= image.height - _LINE
        ]
        plate = next((p for p in options if not any(_overlap(p, q) for q in plates)), options[0])
        plates.append(plate)
        if small:
            draw.line([(x, plate[3]), (x, int(rows[columns == x].min()) + 2)], "#111111")
        draw.rectangle(plate, "#ffffff", "#111111")
        draw.text((left + 3, plate[1]), text, "#111111", font(_SIZE))


def _overlap(a: _Plate, b: _Plate) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
