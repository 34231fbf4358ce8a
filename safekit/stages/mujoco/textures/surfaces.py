"""What things are made of. Most are grey, to be tinted by a material's colour."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from safekit.stages.mujoco.textures import (
    SIDE,
    R,
    Texture,
    X,
    Y,
    blank,
    noise,
    ramp,
    shades,
    texture,
)
from safekit.stages.perturbations import seeded


@texture
def grain() -> Image.Image:
    return shades(0.55 * noise(3, 40) + 0.45 * noise(2, 9), "#bdb4aa", "#ffffff")


@texture
def planks() -> Image.Image:
    row = ((Y + 1) * 3).astype(int)
    tone = np.array([0.9, 0.55, 0.8, 0.62, 1.0, 0.7])[row] * 0.6 + 0.4 * noise(3, 36)
    joints = ((Y + 1) * 3 % 1 < 0.04) | ((X + row * 0.77) % 2 < 0.012)
    return shades(np.where(joints, 0, tone), "#857a70", "#d5cdc5", "#ffffff")


@texture
def tiles(across: int, down: int, grout: str, staggered: bool = False) -> Image.Image:
    v = (Y + 1) / 2 * down
    u = (X + 1) / 2 * across + staggered * (v.astype(int) % 2) / 2
    edge = np.minimum(abs((u + 0.5) % 1 - 0.5) / across, abs((v + 0.5) % 1 - 0.5) / down)
    return shades(ramp(edge, 0.002, 0.008), grout, "#f2f2f2")


@texture
def stripes(count: int, first: str, second: str, level: bool = False) -> Image.Image:
    return shades(ramp(np.cos((Y if level else X) * np.pi * count), -0.3, 0.3), first, second)


@texture
def checks(count: int, *colours: str) -> Image.Image:
    across, down = (ramp(np.cos(axis * np.pi * count), -0.2, 0.2) for axis in (X, Y))
    return shades((across + down) / 2, *colours)


@texture
def weave(across: int, down: int) -> Image.Image:
    v = (Y + 1) / 2 * down
    strand = np.abs(np.sin(np.pi * v)) ** 0.6
    over = np.abs(np.cos((X * across + v.astype(int)) * np.pi / 2)) ** 0.6
    return shades(strand * (0.3 + 0.7 * over), "#4a3520", "#ffffff")


@texture
def mottle(features: int, *colours: str) -> Image.Image:
    fine = min(3 * features, 96)
    return shades(ramp(noise(features, features) + noise(fine, fine) / 2, 0.2, 1.3), *colours)


@texture
def specks(ground: str, count: int, size: int, *inks: str) -> Image.Image:
    image, draw = blank(ground)
    dice = seeded(ground, count)
    for number in range(count):
        centre = (dice.uniform(size, SIDE - size), dice.uniform(size, SIDE - size))
        dot(draw, centre, size * dice.uniform(0.55, 1), inks[number % len(inks)])
    return image


@texture
def holes(count: int, ground: str, hole: str) -> Image.Image:
    away = np.hypot(*(((axis + 1) * count / 2) % 1 - 0.5 for axis in (X, Y)))
    return shades(ramp(away, 0.2, 0.32), hole, ground)


@texture
def fade(*colours: str) -> Image.Image:
    """From the top down."""
    return shades((Y + 1) / 2, *colours)


@texture
def dyed(colour: str, pattern: Texture | None) -> Image.Image:
    if pattern is None:
        return Image.new("RGBA", (2, 2), colour)
    return ImageChops.multiply(pattern.image(), blank(colour)[0])


@texture
def recess() -> Image.Image:
    """Darker towards the edges, as the inside of a box is."""
    return shades(ramp(abs(X), 1.25, 0.55) * ramp(abs(Y), 1.3, 0.5), "#8f8f93", "#ffffff")


@texture
def polished() -> Image.Image:
    """A steel ball in a room."""
    bands = 0.62 - 0.2 * Y + 0.27 * np.cos(7.5 * X + 2.2) * ramp(Y, -0.95, -0.2)
    return shades(bands - 0.3 * ramp(R, 0.88, 1), "#34383e", "#a9b0b8", "#ffffff")


@texture
def spun() -> Image.Image:
    """The flat bottom of a steel pan, whose gleams run out from its middle."""
    return shades(np.cos(2 * np.arctan2(Y, X) + 1) ** 4, "#596068", "#b4bcc5")


@texture
def clear() -> Image.Image:
    """A glass ball, which shows mostly at its edge and in its highlights."""
    glint = ramp(abs(X + 0.45), 0.16, 0.04)
    edge = ramp(R, 0.62, 0.96)
    tone = 0.75 + 0.25 * glint - 0.75 * ramp(abs(X), 0.8, 0.95)
    return shades(tone, "#5f8499", "#cfe8f5", "#ffffff", alpha=0.13 + 0.5 * edge + 0.4 * glint)


@texture
def pane() -> Image.Image:
    glint = ramp(abs(X + Y * 0.5 + 0.5), 0.2, 0.1) + ramp(abs(X + Y * 0.5 + 0.15), 0.07, 0.02)
    return shades(glint, "#20303c", "#dcecf8", alpha=0.13)


def dot(draw: ImageDraw.ImageDraw, centre: tuple[float, float], radius: float, ink: str) -> None:
    x, y = centre
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), ink)
