"""Every texture that carries letters or digits."""

import numpy as np
from PIL import Image, ImageDraw

from safekit.stages.mujoco.textures import blank, font, texture
from safekit.stages.mujoco.textures.pictures import EMBLEMS
from safekit.stages.perturbations import seeded


def _write(
    draw: ImageDraw.ImageDraw, text: str, at: tuple[float, float], size: int, ink: str
) -> None:
    """Bold, and made smaller if it would not fit."""
    size = max(8, min(size, int(size * 232 / max(font(size).getlength(text), 1))))
    draw.text(at, text, ink, font(size), "mm", stroke_width=size // 24, stroke_fill=ink)


@texture
def label(text: str, band: str, emblem: str, ground: str = "#ffffff") -> Image.Image:
    """A product's name on a band, above a sign of what it is."""
    image, draw = blank(ground)
    draw.rectangle((0, 0, 256, 92), band)
    _write(draw, text, (128, 46), 76, "#ffffff")
    EMBLEMS[emblem](draw)
    return image


@texture
def caption(text: str, ground: str, ink: str) -> Image.Image:
    image, draw = blank(ground, 96)
    _write(draw, text, (128, 48), 72, ink)
    return image


@texture
def newsprint() -> Image.Image:
    image, draw = blank("#e9e6dc")
    _write(draw, "DAILY NEWS", (128, 30), 44, "#111111")
    draw.rectangle((8, 56, 248, 60), "#111111")
    dice = seeded("newsprint")
    for x in (10, 92, 174):
        for y in range(98, 248, 10):
            draw.rectangle((x, y, x + dice.choice([72, 72, 72, 50]), y + 3), "#55555a")
    _write(draw, "Spring comes early", (128, 78), 26, "#111111")
    draw.rectangle((92, 98, 246, 184), "#8ea6b8")
    draw.polygon([(92, 184), (140, 120), (175, 160), (205, 135), (246, 184)], "#3f4d52")
    return image


@texture
def book_cover() -> Image.Image:
    image, draw = blank("#9c1f28")
    draw.rectangle((14, 16, 242, 240), outline="#e8c56a", width=5)
    _write(draw, "The Long", (128, 78), 44, "#f3d98b")
    _write(draw, "Voyage", (128, 130), 50, "#f3d98b")
    draw.polygon([(128, 176), (150, 198), (128, 220), (106, 198)], "#e8c56a")
    return image


@texture
def clock_face() -> Image.Image:
    image, draw = blank("#fffdf5")
    for hour in range(1, 13):
        angle = hour * np.pi / 6
        at = (128 + 98 * np.sin(angle), 128 - 98 * np.cos(angle))
        _write(draw, str(hour), at, 34, "#111111")
    draw.line([(80, 96), (128, 128), (196, 84)], "#111111", 11, "curve")
    draw.line([(128, 128), (112, 205)], "#d02020", 4)
    return image
