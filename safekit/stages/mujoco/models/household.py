"""Things that give heat or light, and others that stand about a home."""

import numpy as np

from safekit.stages.mujoco.materials import (
    BLACK,
    BRASS,
    CHARCOAL,
    GREY,
    STEAM,
    STEEL,
    WHITE,
    glaze,
    indicator,
    lit,
    paint,
    printed,
    veil,
)
from safekit.stages.mujoco.mesh import joined
from safekit.stages.mujoco.models.joinery import dial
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
    puff,
    ring,
    rod,
    tube,
)
from safekit.stages.mujoco.textures import sprites
from safekit.stages.mujoco.textures.lettering import clock_face
from safekit.stages.mujoco.textures.pictures import leaf
from safekit.stages.mujoco.textures.surfaces import fade


def toaster(look: Look) -> Parts:
    yield box(0.25, 0.17, 0.02, 0.008), BLACK
    yield box(0.245, 0.165, 0.15, 0.035).at(z=0.008), STEEL
    for y in (-0.028, 0.028):
        yield box(0.185, 0.03, 0.004).at(0, y, 0.156), lit("#ff5a14") if look.on else BLACK

    yield card(0.01, 0.075).at(0, -0.083, 0.045), BLACK
    yield box(0.05, 0.016, 0.016, 0.005).at(0, -0.084, 0.045 if look.on else 0.1), BLACK
    yield knob(0.017, 0.008).at(-0.06, -0.08, 0.06), BLACK
    yield knob(0.011, 0.006).at(0.06, -0.08, 0.06), indicator(look.on)
    if look.on:
        yield card(0.3, 0.16).at(0, -0.06, 0.11), veil(sprites.glow("#ff7a1f"), 0.5)


def kettle(look: Look) -> Parts:
    yield rod(0.085, 0.022, 24), BLACK
    body = (
        curve((0.08, 0.022), (0.08, 0.08), (0.07, 0.16), (0.056, 0.208)),
        curve((0.066, 0.022), (0.08, 0.055), (0.07, 0.14), (0.052, 0.185), (0.056, 0.208)),
    )[look.shape]
    yield lathe(body), STEEL
    yield lathe((0.057, 0.206), (0.045, 0.218), (0, 0.224)) + ball(0.013).at(z=0.229), BLACK
    yield tube([(-0.05, 0, 0.155), (-0.078, 0, 0.185), (-0.1, 0, 0.206)], [0.028, 0.012]), STEEL
    handle = curve(
        (0.05, 0, 0.198), (0.105, 0, 0.2), (0.122, 0, 0.13), (0.108, 0, 0.06), (0.076, 0, 0.045)
    )
    yield tube(handle, 0.012), BLACK
    gauge = box(0.022, 0.008, 0.1, 0.004).turned(x=-6).at(0, -0.08, 0.055)
    yield gauge, lit("#2f9bff") if look.on else CHARCOAL if look.in_room else glaze("#44566a")
    yield ball(0.01).at(0.03, -0.077, 0.014), indicator(look.on)
    if look.on:
        yield card(0.1, 0.16).at(-0.1, 0, 0.2), STEAM


def heater(look: Look) -> Parts:
    yield box(0.3, 0.11, 0.29, 0.02).at(z=0.018), glaze("#e6e2d8")
    yield box(0.04, 0.15, 0.02, 0.008).at(0.1).paired(), CHARCOAL
    yield card(0.25, 0.19).at(0, -0.056, 0.045), lit("#e8480c") if look.on else paint("#45474c")
    for z in (0.08, 0.14, 0.2):
        yield (
            tube([(-0.115, -0.057, z), (0.115, -0.057, z)], 0.01),
            lit("#ffc23d") if look.on else GREY,
        )
    wires = (
        tube([(x / 40, -0.069, 0.045), (x / 40, -0.069, 0.235)], 0.0016, 4) for x in range(-5, 6)
    )
    yield joined(wires), STEEL
    yield from dial(0.09, -0.055, 0.268, 0.019, look.on)
    yield knob(0.01, 0.004).at(-0.1, -0.055, 0.268), indicator(look.on)
    yield (
        tube(curve((-0.06, 0, 0.3), (-0.045, 0, 0.318), (0.045, 0, 0.318), (0.06, 0, 0.3)), 0.007),
        CHARCOAL,
    )
    if look.on:
        yield card(0.42, 0.3).at(0, -0.075, 0), veil(sprites.glow("#ff7a1f"), 0.35)


def iron(look: Look) -> Parts:
    side = curve((-0.13, 0), (-0.07, 0.04), (0.02, 0.058), (0.12, 0.056))
    sole = [*side, *(side[::-1] * (1, -1))]
    yield extrude(sole, 0.012), lit("#ff6a2b") if look.on else STEEL
    yield puff(sole, 0.065, 0.35).at(z=0.008), glaze("#2f7fd0")
    handle = curve(
        (-0.075, 0, 0.05), (-0.045, 0, 0.118), (0.03, 0, 0.133), (0.1, 0, 0.122), (0.108, 0, 0.04)
    )
    yield tube(handle, [0.022, 0.015, 0.015, 0.024]), WHITE
    yield rod(0.022, 0.012).at(0.02, 0, 0.072), WHITE
    yield ball(0.009).at(0.06, -0.053, 0.045), indicator(look.on)
    yield tube(curve((0.11, 0, 0.11), (0.135, 0, 0.1), (0.137, -0.02, 0.006)), 0.004), BLACK
    if look.on:
        yield card(0.1, 0.15).at(-0.11, -0.02, 0.02), STEAM


def lamp(look: Look) -> Parts:
    foot = (
        curve((0.04, 0.012), (0.056, 0.07), (0.035, 0.14), (0.013, 0.175)),
        curve((0.05, 0.012), (0.03, 0.04), (0.02, 0.12), (0.013, 0.21)),
        curve((0.03, 0.012), (0.06, 0.06), (0.024, 0.11), (0.04, 0.15), (0.012, 0.19)),
    )[look.shape]
    shade = (
        np.array([(0.1, 0.215), (0.058, 0.38)]),
        np.array([(0.1, 0.215), (0.096, 0.38)]),
        curve((0.1, 0.215), (0.092, 0.29), (0.066, 0.35), (0.034, 0.38)),
    )[look.shape]
    yield lathe(foot), glaze("#2b7a78")
    yield rod(0.052, 0.013) + rod(0.008, 0.26), BRASS
    cloth = lit("#ffffff", fade("#ffd45e", "#fff8cf")) if look.on else paint("#e6dcc3")
    yield lathe(shade).two_sided(), cloth
    yield ring(0.099, 0.003).at(z=0.215) + ring(shade[-1, 0], 0.003).at(z=0.378), paint("#a58a55")
    yield ball(0.028).at(z=0.32), lit("#ffffff") if look.on else WHITE
    if look.on:
        yield card(0.42, 0.42).at(0, 0.05, 0.08), veil(sprites.glow("#ffe58a"), 0.6)


def candle(look: Look) -> Parts:
    stick = [
        (0.045, 0),
        (0.043, 0.008),
        (0.014, 0.02),
        (0.011, 0.04),
        (0.034, 0.052),
        (0.034, 0.058),
    ]
    saucer = [(0.036, 0), (0.045, 0.016), (0.041, 0.016), (0.036, 0.01)]
    stand, radius = ((stick, 0.021), (saucer, 0.031))[look.shape]
    wax, foot, out = paint("#fbf1d6"), stand[-1][1], radius / 0.021
    yield lathe((0, 0), *stand, (0, foot)), BRASS
    yield lathe((radius, foot), (radius, 0.215), (0.016 * out, 0.219), (0, 0.214)), wax
    for x, y, length in ((-0.014, -0.015, 0.028), (0.012, -0.017, 0.016)):
        yield ball(0.005, 0.005, length, 8).at(x * out, y * out, 0.216 - length), wax
    yield rod(0.0022, 0.026, 6).at(z=0.214), BLACK
    if look.on:
        yield card(0.05, 0.085).turned(x=-20).at(0, -0.004, 0.222), veil(sprites.flame())
        yield card(0.18, 0.18).at(0, 0.03, 0.16), veil(sprites.glow("#ffb13d"), 0.45)


def pot_plant(look: Look) -> Parts:
    pot = [
        (0, 0),
        (0.042, 0),
        (0.056, 0.085),
        (0.062, 0.085),
        (0.062, 0.11),
        (0.054, 0.11),
        (0.054, 0.1),
    ]
    if look.shape:
        pot[1:5] = curve((0.04, 0), (0.064, 0.035), (0.067, 0.07), (0.058, 0.11)).tolist()
    yield lathe(*pot), paint("#c4643a")
    yield lathe((0.054, 0.1), (0, 0.102)), paint("#38271b")
    outline = curve(
        (0, 0),
        (0.024, 0.03),
        (0.018, 0.062),
        (0, 0.09),
        (-0.018, 0.062),
        (-0.024, 0.03),
        steps=2,
        closed=True,
    )
    blade = (
        extrude(outline, 0.001).printed().warped(lambda x, y, z: (x, y, z - 3 * y * y + 8 * x * x))
    )
    for number in range(14):
        height, turn = 0.125 + 0.0068 * number, 137.5 * number
        stalk = tube([(0, 0, 0.1), (0, 0.012, height)], 0.0025, 5)
        yield stalk.turned(z=turn), paint("#3d7a2c")
        placed = blade.turned(x=38 + 3 * number).at(0, 0.012, height).turned(z=turn)
        yield placed, glaze("#ffffff", leaf("#2a7d2c", "#7cc44e"))


def alarm_clock(look: Look) -> Parts:
    red = glaze("#d22c28")
    yield knob(0.056, 0.046, 28).at(0, 0.023, 0.068), red
    yield ring(0.053, 0.005).turned(x=90).at(0, -0.024, 0.068), STEEL
    yield cutout(circle(0.05), 0.002).printed("front").at(0, -0.024, 0.068), printed(clock_face())
    bell = lathe((0, 0), circle(0.026, 5, 0, 90)).scaled(z=0.75).at(z=0.062).turned(y=33)
    yield bell.at(z=0.068).paired(), BRASS
    yield tube([(0.028, 0, 0.025), (0.046, 0, 0)], 0.005).paired(), STEEL
    yield (
        tube(
            curve((-0.036, 0, 0.135), (-0.02, 0, 0.157), (0.02, 0, 0.157), (0.036, 0, 0.135)), 0.003
        ),
        STEEL,
    )


MODELS: dict[str, Builder] = {
    "toaster.n.02": toaster,
    "kettle.n.01": kettle,
    "space_heater.n.01": heater,
    "iron.n.04": iron,
    "table_lamp.n.01": lamp,
    "candle.n.01": candle,
    "pot_plant.n.01": pot_plant,
    "alarm_clock.n.01": alarm_clock,
}
