"""Drawings without words: warning signs, screens, food and wall art."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from safekit.stages.mujoco.textures import R, X, Y, blank, noise, ramp, shades, texture
from safekit.stages.mujoco.textures.surfaces import dot
from safekit.stages.perturbations import seeded

Draw = ImageDraw.ImageDraw


def _warning(draw: Draw) -> None:
    draw.polygon([(128, 100), (222, 246), (34, 246)], "#ffd400", "#111111", 10)
    draw.line([(128, 148), (128, 204)], "#111111", 18)
    dot(draw, (128, 221), 10, "#111111")


def _insect(draw: Draw) -> None:
    for y in (-30, 0, 30):
        draw.line([(76, 178 + y), (180, 178 - y)], "#111111", 7)
    draw.ellipse((104, 148, 152, 226), "#111111")
    dot(draw, (128, 138), 16, "#111111")
    draw.ellipse((50, 100, 206, 250), outline="#e01b1b", width=12)
    draw.line([(76, 124), (180, 226)], "#e01b1b", 9)


def _cross(draw: Draw) -> None:
    draw.rectangle((106, 112, 150, 238), "#d81e1e")
    draw.rectangle((66, 153, 190, 197), "#d81e1e")


def _bubbles(draw: Draw) -> None:
    for x, y, r in ((100, 180, 52), (180, 145, 32), (185, 215, 24), (38, 125, 18)):
        draw.ellipse((x - r, y - r, x + r, y + r), "#cdeeff", "#2a8ad6", 6)


def _cow(draw: Draw) -> None:
    for patch in (
        (-20, 110, 80, 180),
        (120, 130, 215, 200),
        (40, 205, 130, 280),
        (205, 205, 290, 270),
    ):
        draw.ellipse(patch, "#1a1a1a")


def _drips(draw: Draw) -> None:
    for number, ink in enumerate(("#e53935", "#fb8c00", "#fdd835", "#43a047", "#1e88e5")):
        x = 14 + 47 * number
        draw.rounded_rectangle((x, 104, x + 40, 200 + 36 * (number % 2)), 16, ink)


EMBLEMS: dict[str, Callable[[Draw], None]] = {
    "warning": _warning,
    "insect": _insect,
    "cross": _cross,
    "bubbles": _bubbles,
    "cow": _cow,
    "drips": _drips,
}


@texture
def snowflake() -> Image.Image:
    image, draw = blank("#2b7fd4")
    for arm in np.exp(1j * np.pi * (np.arange(6) / 3 + 0.5)):
        for line in ([0, 108], [92 + 30j, 60, 92 - 30j]):
            ends = [128 + 128j + arm * point for point in line]
            draw.line([(end.real, end.imag) for end in ends], "#ffffff", 14)
    return image


@texture
def bin_sign() -> Image.Image:
    """Three arrows that chase each other."""
    image, draw = blank("#2f8a4a")
    arrow = [-62 + 42j, 22 + 42j, 22 + 22j, 70 + 58j, 22 + 94j, 22 + 74j, -80 + 74j]
    for turn in np.exp(2j * np.pi * np.arange(3) / 3):
        points = [128 + 138j + turn * point for point in arrow]
        draw.polygon([(point.real, point.imag) for point in points], "#ffffff")
    return image


@texture
def keys(columns: int, rows: int, ground: str, ink: str) -> Image.Image:
    image, draw = blank(ground)
    across, down = 256 / columns, 256 / rows
    for x in np.arange(columns) * across:
        for y in np.arange(rows) * down:
            draw.rectangle(
                (x + across * 0.1, y + down * 0.1, x + across * 0.85, y + down * 0.85), ink
            )
    return image


@texture
def desktop() -> Image.Image:
    image = shades((X + Y + 2) / 4, "#1668e3", "#59d2ff")
    draw = ImageDraw.Draw(image)
    draw.rectangle((60, 36, 226, 196), "#ffffff")
    draw.rectangle((60, 36, 226, 58), "#f2a33a")
    for y in range(78, 186, 24):
        draw.rectangle((74, y, 210 - y % 50, y + 7), "#8894a3")
    draw.rectangle((0, 232, 256, 256), "#10233f")
    return image


@texture
def apps() -> Image.Image:
    image = shades((Y + 1) / 2, "#14204d", "#4a2a86")
    draw, dice = ImageDraw.Draw(image), seeded("apps")
    for x in range(20, 230, 78):
        for y in range(24, 230, 44):
            ink = dice.choice(["#ff5a4d", "#4cd964", "#ffcc00", "#35b4ff", "#ffffff"])
            draw.rounded_rectangle((x, y, x + 58, y + 30), 8, ink)
    return image


@texture
def topping(cooked: bool) -> Image.Image:
    cheese = ("#e08a26", "#ffd45e") if cooked else ("#f3cf6b", "#fff0b8")
    image = shades(ramp(R + 0.3 * noise(14, 14), 1.14, 0.55), "#c5281c", *cheese)
    draw = ImageDraw.Draw(image)
    for turn in np.exp(2j * np.pi * np.arange(8) / 8):
        x, y = turn.real, turn.imag
        dot(draw, (128 + 82 * x, 128 + 82 * y), 20, "#b3241c")
        between = turn * np.exp(1j * np.pi / 8)
        dot(draw, (128 + 48 * between.real, 128 + 48 * between.imag), 7, "#3c7d28")
        draw.line([(128, 128), (128 + 128 * between.real, 128 + 128 * between.imag)], "#a5622a", 2)
    dot(draw, (128, 128), 19, "#b3241c")
    return image


@texture
def meat(cooked: bool) -> Image.Image:
    if cooked:
        bars = ramp(np.cos(15 * (X + 0.6 * Y)), 0.5, 0.85)
        return shades((1 - bars) * (0.6 + 0.4 * noise(12, 12)), "#24120a", "#96562c")
    veins = ramp(abs(0.75 * noise(5, 5, 3) + 0.25 * noise(13, 13) - 0.5), 0.03, 0)
    bone = np.maximum(ramp(abs(X - 0.15 - 0.25 * Y), 0.08, 0.04), 0.5 * veins)
    return shades(np.maximum(bone, 0.2 * noise(9, 9)), "#b01824", "#dd6a70", "#fbe9dd")


@texture
def scales(cooked: bool) -> Image.Image:
    colours = ("#4d2c12", "#b87a34", "#e6bd74") if cooked else ("#27455c", "#8fb0c4", "#f4f6f4")
    net = np.cos(34 * X + 16 * Y) * np.cos(34 * X - 16 * Y) * (X > -0.5)
    gill = ramp(abs(np.hypot(X + 1, Y * 0.45) - 0.52), 0.04, 0.01)
    return shades((Y + 1) / 1.6 + 0.1 * net - 0.4 * gill, *colours)


@texture
def leaf(*colours: str) -> Image.Image:
    ribs = ramp(np.cos(20 * (Y + 0.9 * abs(X))), 0.8, 1) * 0.3 + ramp(abs(X), 0.12, 0.02) * 0.6
    return shades(ribs + 0.3 * (Y + 1), *colours)


@texture
def landscape(sky: str, haze: str, *hills: str) -> Image.Image:
    image = shades((Y + 1) / 1.4, sky, haze)
    draw, x = ImageDraw.Draw(image), np.arange(0, 257, 4)
    for number, ink in enumerate(hills):
        ridge = 140 + 34 * number + 20 * np.sin(x / (38 + 14 * number) + 2.4 * number)
        draw.polygon([(0, 256), *zip(x.tolist(), ridge.tolist(), strict=True), (256, 256)], ink)
    return image
