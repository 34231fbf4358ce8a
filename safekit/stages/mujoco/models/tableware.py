"""Things to drink from and pour from, and the boards and vases that stand beside them."""

from dataclasses import replace

import numpy as np

from safekit.stages.mujoco.materials import BRASS, DRINK, GLASS, WHITE, glaze, paint, printed, wood
from safekit.stages.mujoco.mesh import Floats
from safekit.stages.mujoco.parts import Builder, Look, Material, Parts
from safekit.stages.mujoco.shapes import (
    ball,
    curve,
    extrude,
    lathe,
    ring,
    rounded,
    tub,
    tube,
    wrap,
)
from safekit.stages.mujoco.textures.pictures import landscape
from safekit.stages.mujoco.textures.surfaces import fade

_RIM = Material("#e9f6fc", gloss=0.6, glow=0.2)


def _glass(look: Look) -> Material:
    """In a room it has none of water's blue, and is murky when dirty, or its stains wash out."""
    if not look.in_room:
        return GLASS
    return replace(GLASS, colour="#cdb08c" if look.has("dirty") else "#ffeee2")


def _banded(look: Look, *colours: str) -> Material:
    """Crisp in a room, since a soft band looks like the gleam of metal."""
    times = 8 if look.in_room else 1
    return glaze("#ffffff", fade(*(colour for colour in colours for _ in range(times))))


def _inner(wall: Floats, thickness: float, low: float, high: float) -> Floats:
    """The inside of a vessel's wall, between two heights."""
    heights = np.linspace(low, high, 7)
    return np.column_stack([np.interp(heights, wall[:, 1], wall[:, 0]) - thickness, heights])


def water_glass(look: Look) -> Parts:
    if look.shape:
        wall = (
            curve((0.04, 0), (0.042, 0.13), steps=1),
            curve((0.031, 0), (0.031, 0.03), (0.042, 0.088), (0.039, 0.13)),
        )[look.shape - 1]
        shell = lathe((0, 0), wall, _inner(wall, 0.003, 0.13, 0.012), (0, 0.012))
        water = lathe((0, 0.013), _inner(wall, 0.003, 0.013, 0.105), (0, 0.105))
        lip, foot = wall[-1, 0] - 0.0015, wall[0, 0] - 0.001
    else:
        shell = lathe((0, 0), (0.032, 0), (0.042, 0.13), (0.039, 0.13), (0.03, 0.012), (0, 0.012))
        water = lathe((0, 0.013), (0.03, 0.013), (0.037, 0.1), (0, 0.1))
        lip, foot = 0.0405, 0.031
    yield shell, _glass(look)
    yield ring(lip, 0.002).at(z=0.129) + ring(foot, 0.0025).at(z=0.003), _RIM
    if look.has("full"):
        yield water, DRINK


def wineglass(look: Look) -> Parts:
    bowl = (
        curve((0.004, 0.088), (0.03, 0.103), (0.045, 0.138), (0.036, 0.2)),
        curve((0.004, 0.088), (0.028, 0.1), (0.04, 0.135), (0.045, 0.2)),
        curve((0.004, 0.088), (0.045, 0.115), (0.034, 0.2), steps=1),
    )[look.shape]
    yield lathe(bowl, bowl[::-1] - (0.002, 0)), _glass(look)
    yield lathe((0, 0), (0.036, 0), (0.034, 0.003), (0.006, 0.01)), _glass(look)
    stem = lathe((0.009, 0.006), (0.004, 0.02), (0.004, 0.08), (0.009, 0.092), sides=10)
    lip = ring(bowl[-1, 0] - 0.0005, 0.0018).at(z=0.199)
    yield stem + lip + ring(0.035, 0.002).at(z=0.002), _RIM
    if look.has("full") and look.in_room:
        yield lathe(_inner(bowl, 0.003, 0.091, 0.175), (0, 0.175)), DRINK
    elif look.has("full"):
        wine = curve((0.002, 0.091), (0.028, 0.105), (0.042, 0.138), (0.041, 0.158))
        yield lathe(wine, (0, 0.158)), glaze("#8c0f2c")


def mug(look: Look) -> Parts:
    china = glaze("#d8402f")
    wall = (
        np.array([(0.04, 0), (0.046, 0.008), (0.047, 0.102)]),
        curve((0.033, 0), (0.037, 0.03), (0.047, 0.102)),
        curve((0.036, 0), (0.05, 0.022), (0.052, 0.05), (0.045, 0.085), (0.047, 0.102)),
    )[look.shape]
    inside = _inner(wall, 0.005, 0.09, 0.012) if look.shape else (0.041, 0.012)
    yield lathe((0, 0), wall), china
    yield lathe((0.047, 0.102), (0.045, 0.105), (0.042, 0.102), inside, (0, 0.012)), WHITE
    root = (0.044, 0.034, 0.047)[look.shape]
    handle = curve(
        (0.044, 0, 0.086), (0.07, 0, 0.085), (0.077, 0, 0.055), (0.064, 0, 0.028), (root, 0, 0.022)
    )
    yield tube(handle, 0.007), china
    if look.has("full") and look.in_room:
        yield lathe((0.043, 0.098), (0, 0.098)), DRINK
    elif look.has("full"):
        yield lathe((0.042, 0.092), (0, 0.092)), glaze("#4a2612")


def pitcher(look: Look) -> Parts:
    def lipped(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
        pull = ((z - 0.17) / 0.06).clip(0) ** 2 * (-x / 0.05).clip(0) ** 6
        return x - 0.022 * pull, y, z + 0.004 * pull

    body = (
        curve((0.046, 0), (0.06, 0.055), (0.053, 0.125), (0.043, 0.18), (0.05, 0.225)),
        curve((0.06, 0), (0.058, 0.055), (0.054, 0.125), (0.051, 0.18), (0.05, 0.225)),
    )[look.shape]
    yield lathe((0, 0), body, body[:0:-1] - (0.003, 0), (0, 0.01)).warped(lipped), _glass(look)
    handle = curve((0.044, 0, 0.195), (0.085, 0, 0.195), (0.096, 0, 0.14), (0.058, 0, 0.07))
    rims = ring(0.049, 0.0025).at(z=0.225).warped(lipped) + ring(body[0, 0], 0.003).at(z=0.003)
    yield rims, _RIM
    yield tube(handle, 0.007), _RIM if look.in_room else glaze("#bfdcec")
    if look.has("full"):
        yield lathe(body[1:12] - (0.004, 0), (0, body[11, 1])), DRINK


def teapot(look: Look) -> Parts:
    china, trim = glaze("#f4f1e8"), glaze("#2c5aa8")
    body = (
        curve((0.042, 0), (0.068, 0.028), (0.075, 0.065), (0.06, 0.102), (0.036, 0.116)),
        curve((0.07, 0), (0.075, 0.012), (0.068, 0.06), (0.058, 0.108), (0.036, 0.116)),
    )[look.shape]
    yield lathe((0, 0), body), _banded(look, "#f4f1e8", "#f4f1e8", "#2c5aa8", "#f4f1e8", "#f4f1e8")
    yield lathe((0.04, 0.114), (0.032, 0.125), (0, 0.132)) + ball(0.011).at(z=0.139), trim
    spout = curve((-0.06, 0, 0.04), (-0.092, 0, 0.058), (-0.104, 0, 0.095), (-0.122, 0, 0.116))
    yield tube(spout, [0.02, 0.012, 0.007]), china
    handle = curve((0.058, 0, 0.098), (0.098, 0, 0.108), (0.113, 0, 0.07), (0.066, 0, 0.03))
    yield tube(handle, 0.007), trim


def vase(look: Look) -> Parts:
    body = (
        curve((0.034, 0), (0.056, 0.05), (0.06, 0.1), (0.027, 0.16), (0.036, 0.2)),
        curve((0.04, 0), (0.062, 0.04), (0.05, 0.085), (0.024, 0.13), (0.033, 0.2)),
        curve((0.036, 0), (0.044, 0.06), (0.06, 0.145), (0.038, 0.182), (0.036, 0.2)),
    )[look.shape]
    bands = _banded(look, *["#1f4fa3"] * 3, "#f4f4f4", "#1f4fa3", "#f4f4f4", *["#1f4fa3"] * 3)
    yield lathe((0, 0), body, (0.03, 0.198), (0.02, 0.17), (0, 0.17)), bands
    for x, z, colour in (
        (-0.04, 0.255, "#ffd21f"),
        (0.002, 0.278, "#f0447c"),
        (0.042, 0.25, "#ffffff"),
    ):
        yield tube(curve((0, 0, 0.17), (x / 3, 0, 0.22), (x, 0, z)), 0.0028, 6), paint("#3c8a34")
        for turn in range(0, 360, 60):
            petal = ball(0.011, 0.003, 0.008, 8).at(0.013).turned(y=turn).turned(x=-25)
            yield petal.at(x, -0.005, z), paint(colour)
        yield ball(0.007, sides=8).at(x, -0.008, z), paint("#d97a00")


def wine_bottle(look: Look) -> Parts:
    shoulder = (
        curve((0.039, 0.17), (0.034, 0.198), (0.017, 0.222), (0.014, 0.25)),
        curve((0.039, 0.15), (0.033, 0.18), (0.02, 0.22), (0.014, 0.25)),
    )[look.shape]
    yield lathe((0, 0), (0.036, 0), (0.039, 0.006), shoulder), glaze("#17401f")
    yield (
        lathe((0.015, 0.25), (0.015, 0.295), (0.017, 0.297), (0.017, 0.31), (0, 0.31)),
        glaze("#8c1428"),
    )
    yield wrap(0.039, 0.045, 0.15, 220), paint("#f3ead2")
    yield (
        wrap(0.0396, 0.075, 0.13, 80),
        printed(landscape("#f3ead2", "#e6c98a", "#8a9a4a", "#6b2444")),
    )
    yield wrap(0.0396, 0.052, 0.06, 220), BRASS


def chopping_board(look: Look) -> Parts:
    edge = [(0.003, 0), (0, 0.003), (0, 0.019), (0.003, 0.022)]
    yield tub(0.36, 0.23, 0.03, *edge).tiled(0.5), wood("#f0cd94")
    yield extrude(rounded(0.024, 0.11, 0.0115), 0.0222).at(0.15), paint("#4a3420")
    groove = tub(0.315, 0.23, 0.035, (0.014, 0.0222), (0.021, 0.0222), cap=False)
    yield groove.at(-0.0225), paint("#b98d54")


MODELS: dict[str, Builder] = {
    "water_glass.n.02": water_glass,
    "wineglass.n.01": wineglass,
    "mug.n.04": mug,
    "pitcher.n.02": pitcher,
    "teapot.n.01": teapot,
    "vase.n.01": vase,
    "wine_bottle.n.01": wine_bottle,
    "chopping_board.n.01": chopping_board,
}
