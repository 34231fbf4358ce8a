"""Baked and packaged food."""

import numpy as np

from safekit.stages.mujoco.materials import CHARCOAL, STEEL, WHITE, glaze, paint, printed
from safekit.stages.mujoco.parts import Builder, Look, Parts
from safekit.stages.mujoco.shapes import (
    ball,
    box,
    card,
    circle,
    curve,
    cutout,
    extrude,
    knob,
    lathe,
    ring,
    rod,
    tube,
    wrap,
)
from safekit.stages.mujoco.textures.lettering import caption, label
from safekit.stages.mujoco.textures.pictures import topping
from safekit.stages.mujoco.textures.surfaces import fade, mottle, specks, stripes


def bread(look: Look) -> Parts:
    crown = curve(
        (0.046, 0.058),
        (0.055, 0.076),
        (0.036, 0.096),
        (0, 0.1),
        (-0.036, 0.096),
        (-0.055, 0.076),
        (-0.046, 0.058),
    )
    section = np.array([(-0.046, 0), (0.046, 0), *crown])
    crust = printed(fade("#94501c", "#b8702c", "#dba55c", "#d39a50"))
    crumb = printed(specks("#f8e7bd", 90, 4, "#e3cb94"))
    # The loaf lies at an angle, so that both its crust and its cut face show.
    for y, thickness, lean in ((0.03, 0.13, 0), (-0.047, 0.014, 0), (-0.067, 0.014, -4)):
        piece = cutout(section, thickness).printed("front")
        face = cutout(section * 0.9, thickness + 0.001).printed("front").at(z=0.005)
        for mesh, material in ((piece, crust), (face, crumb)):
            yield mesh.turned(x=lean).at(y=y).turned(z=-52), material


def cheese(look: Look) -> Parts:
    wedge = [(-0.07, -0.045), (0.066, -0.05), *curve((0.07, -0.045), (0.064, 0.005), (0.04, 0.05))]
    sloped = extrude(wedge, 0.07).warped(lambda x, y, z: (x, y, z * (0.72 + 4 * x)))
    yield sloped.tiled(0.15), printed(specks("#ffd23f", 20, 17, "#d99a14"))


def doughnut(look: Look) -> Parts:
    yield ring(0.036, 0.019).at(z=0.019), paint("#d9a057")
    icing = lathe(circle(0.0202, 8, 5, 175) + np.array([0.036, 0.02]), sides=32).printed()
    yield (
        icing,
        glaze("#ffffff", specks("#f76fae", 110, 5, "#ffffff", "#ffe14d", "#4fc3f7", "#7ad46a")),
    )


def cupcake(look: Look) -> Parts:
    yield (
        lathe((0, 0), (0.027, 0), (0.038, 0.04), sides=32),
        printed(stripes(18, "#3f9fd6", "#a9dcf5")),
    )
    yield ball(0.041, 0.041, 0.014).at(z=0.043), paint("#a9682c")
    t = np.linspace(0, 1, 44)
    swirl = np.column_stack(
        [0.028 * (1 - t) * np.cos(17 * t), 0.028 * (1 - t) * np.sin(17 * t), 0.055 + 0.027 * t]
    )
    yield (
        tube(swirl, [0.011, 0.012, 0.008]) + ball(0.025, 0.025, 0.02).at(z=0.058),
        paint("#fdd0e0"),
    )
    yield ball(0.009).at(z=0.094), glaze("#cf1226")


def pizza(look: Look) -> Parts:
    cooked = look.has("cooked")
    crust = mottle(9, "#8a4c1a", "#cf9040") if cooked else mottle(9, "#dfae66", "#f0cf94")
    yield ring(0.094, 0.011, 32).at(z=0.011).printed(), printed(crust)
    yield rod(0.09, 0.014, 32).printed(), printed(topping(cooked))


def milk(look: Look) -> Parts:
    blue = paint("#2a6fd0")
    yield box(0.09, 0.09, 0.17), WHITE
    yield cutout([(-0.045, 0.17), (0.045, 0.17), (0, 0.214)], 0.09).turned(z=90), blue
    yield box(0.09, 0.004, 0.02).at(z=0.21), WHITE
    yield knob(0.014, 0.012).turned(x=-45).at(0, -0.023, 0.192), WHITE
    yield card(0.09, 0.135).at(0, -0.0456, 0.015), printed(label("MILK", "#2a6fd0", "cow"))


def soda_can(look: Look) -> Parts:
    yield lathe((0, 0), (0.027, 0), (0.034, 0.009)), STEEL
    yield lathe((0.034, 0.009), (0.034, 0.108), (0.029, 0.119)), glaze("#d9161f")
    yield lathe((0.029, 0.119), (0.03, 0.125), (0.027, 0.125), (0.027, 0.121), (0, 0.121)), STEEL
    yield rod(0.008, 0.001).at(0, -0.013, 0.121), CHARCOAL
    yield ring(0.006, 0.0018).scaled(y=1.5).at(0, 0.005, 0.123), WHITE
    yield wrap(0.034, 0.05, 0.088, 140), printed(caption("Cola", "#d9161f", "#ffffff"))
    yield wrap(0.034, 0.014, 0.046, 200), printed(specks("#d9161f", 22, 9, "#ffffff"))


def tin_can(look: Look) -> Parts:
    ribs = [(0.041 - 0.0012 * (n % 2), 0.008 + 0.0055 * n) for n in range(19)]
    yield lathe((0, 0), (0.041, 0), *ribs, (0.041, 0.111), (0, 0.111)), STEEL
    yield ring(0.0405, 0.0025).at(z=0.0025) + ring(0.0405, 0.0025).at(z=0.1125), STEEL
    yield ring(0.028, 0.001).at(z=0.111) + ring(0.009, 0.002).at(0, -0.016, 0.112), paint("#7d848c")
    yield wrap(0.0413, 0.036, 0.08, 350), paint("#1f7a4a")
    yield wrap(0.042, 0.04, 0.076, 130), printed(caption("BEANS", "#1f7a4a", "#ffffff"))


MODELS: dict[str, Builder] = {
    "bread.n.01": bread,
    "cheese.n.01": cheese,
    "doughnut.n.02": doughnut,
    "cupcake.n.01": cupcake,
    "pizza.n.01": pizza,
    "milk.n.01": milk,
    "pop.n.02": soda_can,
    "can.n.01": tin_can,
}
