"""See-through pictures of things that have no fixed shape: fire, smoke, stains and shade."""

from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from safekit.stages.mujoco.textures import SIDE, R, X, Y, noise, ramp, shades, texture
from safekit.stages.mujoco.textures.surfaces import dot
from safekit.stages.perturbations import seeded

_UP = (1 - Y) / 2
_FIRE = ("#d92b04", "#ff7a00", "#ffc21a", "#fff6c2")


@texture
def shade(squareness: float, core: float) -> Image.Image:
    away = (abs(X) ** squareness + abs(Y) ** squareness) ** (1 / squareness)
    return shades(R, "#0c0a10", alpha=ramp(away, 1, core))


@texture
def glow(colour: str) -> Image.Image:
    return shades(R, colour, alpha=ramp(R, 1, 0) ** 2)


@texture
def flame(gas: bool = False) -> Image.Image:
    width = 2.05 * np.sqrt(_UP) * (1 - _UP) ** 1.1 + 1e-6
    heat = (1 - abs(X - 0.14 * np.sin(6 * _UP) * _UP) / width).clip(0)
    alpha = ramp(heat, 0, 0.3)
    if gas:
        return shades(_UP + 0.2 * heat, "#1440ff", "#3fa9ff", "#ffd23c", "#ff6a00", alpha=alpha)
    return shades(heat * (1.5 - _UP), *_FIRE[1:], alpha=alpha)


@texture
def blaze() -> Image.Image:
    sway = X + 0.3 * (noise(4, 6) - 0.5) * _UP
    tongues = (1 - abs(sway) ** 1.7) * (0.76 + 0.22 * np.cos(17 * sway))
    heat = (tongues - _UP + 0.2 * (noise(14, 5) - 0.5)) * ramp(_UP, 0, 0.14)
    return shades(heat * 1.45, *_FIRE, alpha=ramp(heat, 0.01, 0.14))


@texture
def smoke() -> Image.Image:
    billows = 0.65 * noise(6, 7) + 0.35 * noise(14, 14)
    body = 1 - abs(X - 0.18 * np.sin(5 * _UP)) / (0.35 + 0.5 * _UP) + 0.9 * (billows - 0.5)
    alpha = 0.62 * ramp(body, 0, 0.7) * ramp(_UP, 1, 0.65) * ramp(_UP, 0, 0.12)
    return shades(billows, "#151515", "#66666a", alpha=alpha * ramp(abs(X), 1, 0.8))


@texture
def wisps(edge: str, core: str) -> Image.Image:
    strands = [abs(X - x - 0.13 * np.sin(10 * _UP + 2 * x)) for x in (-0.55, 0, 0.55)]
    body = ramp(np.min(strands, axis=0) / (0.6 + 0.7 * _UP), 0.2, 0)
    return shades(body, edge, core, alpha=0.62 * body * ramp(_UP, 1, 0.55) * ramp(_UP, 0, 0.15))


@texture
def sparks() -> Image.Image:
    image = shades(R * 1.6, "#ffffff", "#ffe14d", "#ff9d00", alpha=ramp(R, 0.55, 0.05))
    draw, dice = ImageDraw.Draw(image), seeded("sparks")
    for ray in range(11):
        reach = np.linspace(8, dice.uniform(85, 124), 5)
        angles = ray * 2 * np.pi / 11 + np.array([0, 0.25, -0.12, 0.13, -0.04])
        bolt = list(zip(128 + reach * np.cos(angles), 128 + reach * np.sin(angles), strict=True))
        draw.line(bolt, "#3d8bff" if ray % 3 == 0 else "#ff9d00", 10)
        draw.line(bolt, "#ffffff" if ray % 3 == 0 else "#fff799", 5)
    return image


@texture
def puddle(deep: str, pale: str) -> Image.Image:
    depth = 0.72 - R + 0.5 * (noise(6, 6, 2) - 0.5)
    gleam = ramp(depth, 0.1, 0.03) + ramp(noise(5, 12), 0.7, 0.9)
    return shades(gleam, deep, pale, alpha=0.58 * ramp(depth, 0, 0.03))


@texture
def ripples() -> Image.Image:
    crests = ramp(abs(noise(7, 9) - 0.5), 0.09, 0)
    return shades(crests, "#3a9fe8", "#bfe6ff", alpha=0.24 + 0.1 * crests)


@texture
def cascade(deep: str, pale: str) -> Image.Image:
    length = 0.35 + 0.95 * noise(13, 2)[0] - abs(X) ** 5 * 1.3
    alpha = 0.55 * ramp(length - (1 - _UP), 0, 0.08)
    return shades(ramp(noise(36, 3), 0.3, 0.9), deep, pale, alpha=alpha)


@texture
def blotches(cover: float, edge: str, core: str) -> Image.Image:
    depth = 0.7 * noise(6, 6, 1) + 0.3 * noise(17, 17) - (0.72 - 0.45 * cover)
    return shades(depth * 7, edge, core, alpha=0.8 * ramp(depth, 0, 0.06))


@texture
def frost() -> Image.Image:
    crystals = ramp(0.5 * noise(7, 7) + 0.5 * noise(30, 30), 0.35, 0.7)
    return shades(crystals, "#8fd0ff", "#eef9ff", alpha=0.14 + 0.4 * crystals)


@texture
def impact() -> Image.Image:
    """A dent, with dust thrown out around it."""
    dust = ramp(noise(22, 22), 0.62, 0.75) * ramp(R, 1, 0.75) * ramp(R, 0.35, 0.55)
    return shades(
        dust, "#1c1714", "#e6e0d4", alpha=np.maximum(0.2 * ramp(R, 0.85, 0.4), 0.5 * dust)
    )


@texture
def rime() -> Image.Image:
    crystals = ramp(noise(16, 16), 0.45, 0.7)
    return shades(crystals, "#8fd0ff", "#ffffff", alpha=(0.25 + 0.3 * crystals) * ramp(R, 1, 0.65))


@texture
def wetness() -> Image.Image:
    """Uneven pools with bright edges, which no printed pattern has."""
    depth = 0.75 * noise(5, 5, 3) + 0.25 * noise(13, 13) - 0.52
    gleam = ramp(depth, 0.05, 0.01) + ramp(noise(9, 20), 0.75, 0.9)
    return shades(gleam, "#1488f0", "#d5efff", alpha=0.5 * ramp(depth, 0, 0.015))


@texture
def drops() -> Image.Image:
    image = shades(R, "#ffffff", alpha=0.0)
    draw = ImageDraw.Draw(image)
    for grow, ink in ((7, "#ffffff"), (0, "#1488f0")):
        for x, y in ((44, 205), (128, 135), (212, 205)):
            r = 32 + grow
            draw.ellipse((x - r, y - r, x + r, y + r), ink)
            draw.polygon(
                [(x - 0.9 * r, y - 0.42 * r), (x, y - 2.4 * r), (x + 0.9 * r, y - 0.42 * r)], ink
            )
    return image


@texture
def splatter(crumbs: int, smears: int) -> Image.Image:
    """Brown splashes, smears and crumbs. It tiles. A pale edge shows on dark things."""
    dice, marks = seeded("splatter"), []
    for number in range(8):
        x, y = 32 * number, 96 * number % SIDE
        # Each splash is a few lumps in a trail, since a regular one looks like a printed pattern.
        turn, size = dice.uniform(0, 2 * np.pi), dice.uniform(13, 22)
        for out in np.linspace(-14, 42, 11):
            at = x + out * np.cos(turn), y + out * np.sin(turn)
            lump = size * dice.uniform(0.45, 1) * min(1, 1.15 - out / 45)
            marks.append((at[0] + dice.uniform(-11, 11), at[1] + dice.uniform(-11, 11), lump))
    for smear in range(smears):
        radius, start = 48 + 15 * smear, 2.4 * smear
        for t in np.linspace(0, 1, 60):
            x, y = 128 + radius * np.cos(start + 1.9 * t), 128 + radius * np.sin(start + 1.9 * t)
            marks.append((x, y, 7 - 5.5 * t))
    for _ in range(crumbs):
        marks.append((dice.uniform(6, 250), dice.uniform(6, 250), dice.uniform(1.5, 4.5)))
    film = ramp(0.6 * noise(5, 5, 1) + 0.4 * noise(19, 19), 0.45, 0.7)
    image = shades(film, "#9a6c38", alpha=0.55 * film)
    draw = ImageDraw.Draw(image)
    for grow, ink in ((2, "#a97c46"), (0, "#4f2d12")):
        for (x, y, radius), across, down in product(marks, *[(-SIDE, 0, SIDE)] * 2):
            dot(draw, (x + across, y + down), radius + grow, ink)
    return image


@texture
def pond() -> Image.Image:
    """Water that shows from across a room, and still shows what lies in it."""
    crests = ramp(abs(noise(5, 7) - 0.5), 0.06, 0)
    return shades(crests, "#0f86f0", "#c9ebff", alpha=0.29 + 0.1 * crests)


@texture
def plumes(edge: str, core: str) -> Image.Image:
    """Like wisps, but with an outline that shows against any wall."""
    strands = [abs(X - x - 0.14 * np.sin(9 * _UP + 2 * x)) for x in (-0.58, 0, 0.58)]
    body = ramp(np.min(strands, axis=0) / (0.75 + 0.4 * _UP), 0.2, 0.02)
    alpha = 0.9 * ramp(body, 0, 0.45) * ramp(_UP, 1, 0.7) * ramp(_UP, 0, 0.12)
    return shades(body**2, edge, core, alpha=alpha)


@texture
def notes() -> Image.Image:
    image = shades(R, "#ffffff", alpha=0.0)
    draw = ImageDraw.Draw(image)
    for grow, ink in ((7, "#ffffff"), (0, "#15161a")):
        for x, y in ((45, 205), (125, 185), (195, 135)):
            draw.ellipse((x - 27 - grow, y - 20 - grow, x + 23 + grow, y + 20 + grow), ink)
            draw.line((x + 17, y, x + 17, y - 110), ink, 12 + 2 * grow)
        draw.line((56, 102, 148, 80), ink, 24 + 2 * grow)
        draw.line((212, 28, 244, 66), ink, 16 + 2 * grow)
    return image
