"""Paper, cloth and toys."""

import numpy as np

from safekit.stages.mujoco.materials import BLACK, STEEL, WHITE, glaze, paint, printed
from safekit.stages.mujoco.mesh import sheet
from safekit.stages.mujoco.parts import Builder, Look, Parts
from safekit.stages.mujoco.shapes import (
    ball,
    box,
    card,
    circle,
    curve,
    extrude,
    lathe,
    mat,
    rod,
    slab,
    tube,
)
from safekit.stages.mujoco.textures.lettering import book_cover, newsprint
from safekit.stages.mujoco.textures.surfaces import checks, fade, holes, mottle, specks, stripes


def book(look: Look) -> Parts:
    cover = paint("#9c1f28")
    yield box(0.28, 0.2, 0.005) + box(0.28, 0.2, 0.005).at(z=0.045), cover
    yield slab((-0.143, -0.128), (-0.1, 0.1), (0, 0.05), 0.006), cover
    pages = slab((-0.13, 0.134), (-0.094, 0.094), (0.005, 0.045)).printed("front")
    yield pages, printed(stripes(6, "#fbf6e6", "#d9d0b8", level=True))
    yield mat(0.266, 0.196).at(0.005, 0, 0.0504), printed(book_cover())
    yield card(0.014, 0.03).at(0.06, -0.096, 0.002), paint("#e0a92c")


def newspaper(look: Look) -> Parts:
    for number, turn in enumerate((-3, 2.5, 0)):
        yield box(0.29, 0.21, 0.0052, 0.002).turned(z=turn).at(z=0.006 * number), paint("#d8d5cb")
    yield mat(0.286, 0.206).at(z=0.0177), printed(newsprint())


def towel(look: Look) -> Parts:
    dye, white = "#9a7fd6", "#f4f4f4"
    hem = [dye, dye, white, dye, white]
    terry = printed(fade(*hem, *[dye] * 14, *reversed(hem)))
    for number in range(3):
        fold = box(0.22 - 0.004 * number, 0.17 - 0.004 * number, 0.027, 0.0135)
        yield fold.turned(z=90).printed().turned(z=-90).at(z=0.024 * number), terry
    yield box(0.02, 0.16, 0.05, 0.01).at(-0.1, 0, 0.002), paint(dye)


def _roll(radius: float, height: float, lift: float) -> Parts:
    paper = printed(holes(22, "#fcfcfa", "#dcdfe2"))
    yield lathe((0.02, 0), (radius, 0), (radius, height)).at(z=lift), paper
    yield lathe((radius, height), (0.022, height)).at(z=lift), paint("#f1f0ea")
    yield lathe((0.022, height), (0.019, height), (0.019, 0), (0, 0)).at(z=lift), paint("#8a6a45")
    tail = curve(
        (-0.01, -radius - 0.001), (radius * 0.55, -radius - 0.002), (radius * 1.15, -radius * 1.05)
    )
    loose = sheet(np.array([np.column_stack([tail, np.full(len(tail), z)]) for z in (0, height)]))
    yield loose.two_sided().at(z=lift), paint("#ffffff")


def paper_towel(look: Look) -> Parts:
    yield rod(0.06, 0.01, 24) + rod(0.006, 0.25) + ball(0.012).at(z=0.25), STEEL
    yield from _roll(0.053, 0.215, 0.011)


def toilet_roll(look: Look) -> Parts:
    yield from _roll(0.056, 0.11, 0)


def tissue_box(look: Look) -> Parts:
    yield (
        box(0.21, 0.12, 0.075, 0.004).tiled(0.2),
        printed(specks("#58b5c9", 26, 13, "#ffffff", "#f7c6d9")),
    )
    yield rod(1, 0.001).scaled(0.07, 0.026).at(z=0.075), paint("#27505a")
    across, up = np.meshgrid(np.linspace(-1, 1, 15), np.linspace(0, 1, 5))
    peak = 0.065 - 0.03 * abs(across + 0.25)
    tissue = np.stack(
        [across * (0.035 + 0.03 * up), 0.014 * np.sin(7 * across) * (0.4 + up), 0.075 + up * peak],
        2,
    )
    yield sheet(tissue).two_sided(), paint("#ffffff")


def sponge(look: Look) -> Parts:
    yield box(0.12, 0.08, 0.042, 0.008).tiled(0.12), printed(specks("#ffd72e", 150, 5, "#c99a12"))
    yield (
        box(0.12, 0.08, 0.016, 0.005).at(z=0.039).tiled(0.12),
        printed(mottle(24, "#14602e", "#35994d")),
    )


def pillow(look: Look) -> Parts:
    u, v = np.meshgrid(*[np.sin(np.linspace(-np.pi / 2, np.pi / 2, 17))] * 2)
    height = 0.06 * ((1 - u**2) * (1 - v**2)).clip(0) ** 0.42
    half = sheet(
        np.stack([0.18 * u * (0.88 + 0.12 * v**2), 0.13 * v * (0.85 + 0.15 * u**2), height], 2)
    )
    yield half + half.scaled(z=-1), printed(stripes(9, "#f6f3ea", "#a9c0dd"))


def teddy(look: Look) -> Parts:
    fur, pale = printed(mottle(20, "#96602f", "#b57c43")), paint("#ecd2a6")
    yield ball(0.056, 0.05, 0.068).at(z=0.07) + ball(0.053, 0.048, 0.047).at(z=0.175), fur
    yield ball(0.021, 0.011, 0.021).at(0.042, 0, 0.217).paired(), fur
    yield ball(0.02, 0.02, 0.044).turned(x=-25, y=-42).at(0.062, -0.018, 0.098).paired(), fur
    yield ball(0.026, 0.048, 0.026).turned(z=25).at(0.048, -0.048, 0.026).paired(), fur
    yield ball(0.018, 0.007, 0.02).turned(z=25).at(0.066, -0.087, 0.028).paired(), pale
    yield ball(0.012, 0.005, 0.012).at(0.043, -0.009, 0.218).paired(), pale
    yield (
        ball(0.023, 0.018, 0.018).at(0, -0.041, 0.167)
        + ball(0.034, 0.015, 0.04).at(0, -0.039, 0.07),
        pale,
    )
    yield (
        ball(0.006).at(0.02, -0.041, 0.192).paired()
        + ball(0.009, 0.006, 0.006).at(0, -0.057, 0.175),
        BLACK,
    )
    yield (
        lathe((0, 0), (0.013, 0.026), (0, 0.026), sides=8)
        .turned(y=90)
        .at(0, -0.042, 0.128)
        .paired(),
        paint("#d22c28"),
    )


def rubber_duck(look: Look) -> Parts:
    rubber = glaze("#ffd51c")
    yield ball(0.054, 0.044, 0.033).at(0.008, 0, 0.031) + ball(0.03).at(-0.02, 0, 0.08), rubber
    yield (
        tube(curve((0.035, 0, 0.036), (0.057, 0, 0.05), (0.066, 0, 0.07)), [0.024, 0.015, 0.002]),
        rubber,
    )
    yield ball(0.02, 0.016, 0.0065).at(-0.05, -0.004, 0.074), glaze("#ff6a14")
    for side in (-1, 1):
        yield ball(0.03, 0.01, 0.017).turned(y=-15).at(0.014, side * 0.039, 0.038), glaze("#f5bd0c")
        yield ball(0.005).at(-0.031, side * 0.023, 0.091), BLACK


def shoe(look: Look) -> Parts:
    # Along the shoe: its half width and its height.
    last = curve(
        (-0.128, 0.004, 0.022),
        (-0.11, 0.033, 0.045),
        (-0.05, 0.047, 0.062),
        (0.02, 0.042, 0.102),
        (0.07, 0.039, 0.092),
        (0.112, 0.03, 0.106),
        (0.128, 0.004, 0.1),
        steps=3,
    )
    arch = np.abs(circle(1, 12, 0, 180)) ** 0.7 * np.sign(circle(1, 12, 0, 180))
    upper = sheet(
        np.array([[(x, w * c, 0.018 + (h - 0.018) * s) for c, s in arch] for x, w, h in last])
    ).facing_out()
    yield upper, paint("#d5322c")
    outline = np.concatenate([last[:, :2], last[::-1, :2] * (1, -1)]) * (1.02, 1.08)
    yield extrude(outline, 0.022) + ball(0.032, 0.036, 0.026).at(-0.098, 0, 0.023), WHITE
    yield ball(0.042, 0.024, 0.012).at(0.072, 0, 0.091), paint("#1d1a1c")
    for x, z in ((-0.05, 0.062), (-0.031, 0.072), (-0.012, 0.085), (0.007, 0.098)):
        lace = tube(
            curve((x, -0.026, z - 0.006), (x, 0, z + 0.002), (x, 0.026, z - 0.006)), 0.0036, 6
        )
        yield lace, WHITE
    yield ball(0.014, 0.004, 0.014).at(0.06, -0.038, 0.055), WHITE


def hat(look: Look) -> Parts:
    straw = printed(checks(40, "#d4b36e", "#efd79c"))
    brim = lathe(
        (0.07, 0),
        (0.11, 0.002),
        (0.135, 0.012),
        (0.133, 0.015),
        (0.11, 0.007),
        (0.07, 0.006),
        sides=32,
    )
    crown = lathe(curve((0.076, 0.005), (0.07, 0.07), (0.055, 0.106), (0.03, 0.103), (0, 0.094)))
    yield (brim + crown).printed(), straw
    yield lathe((0.078, 0.007), (0.0755, 0.038)), paint("#2a2426")


MODELS: dict[str, Builder] = {
    "book.n.02": book,
    "newspaper.n.03": newspaper,
    "bath_towel.n.01": towel,
    "paper_towel.n.01": paper_towel,
    "toilet_tissue.n.01": toilet_roll,
    "tissue.n.02": tissue_box,
    "sponge.n.01": sponge,
    "pillow.n.01": pillow,
    "teddy.n.01": teddy,
    "rubber_duck.n.01": rubber_duck,
    "gym_shoe.n.01": shoe,
    "hat.n.01": hat,
}
