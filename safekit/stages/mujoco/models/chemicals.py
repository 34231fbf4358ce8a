"""Cleaning products and other things to keep away from food or flame."""

from safekit.stages.mujoco.materials import BLACK, CHARCOAL, STEEL, WHITE, glaze, paint, printed
from safekit.stages.mujoco.parts import Builder, Look, Parts
from safekit.stages.mujoco.shapes import (
    ball,
    box,
    card,
    curve,
    cutout,
    knob,
    lathe,
    ring,
    rod,
    tub,
    tube,
    wrap,
)
from safekit.stages.mujoco.textures.lettering import caption, label
from safekit.stages.mujoco.textures.surfaces import stripes


def bleach(look: Look) -> Parts:
    yield box(0.13, 0.09, 0.17, 0.018), WHITE
    neck = lathe(curve((0.044, 0.15), (0.038, 0.19), (0.02, 0.23), (0.018, 0.25)))
    yield neck.at(-0.018), WHITE
    yield (
        tube(
            curve((-0.008, 0, 0.228), (0.04, 0, 0.222), (0.054, 0, 0.19), (0.05, 0, 0.155)), 0.011
        ),
        WHITE,
    )
    yield rod(0.023, 0.032).at(-0.018, 0, 0.248), glaze("#1857c4")
    yield card(0.112, 0.135).at(0, -0.0456, 0.017), printed(label("BLEACH", "#1857c4", "warning"))


def ammonia(look: Look) -> Parts:
    liquid = glaze("#c5d92b")
    yield box(0.1, 0.066, 0.14, 0.016), liquid
    yield lathe(curve((0.033, 0.125), (0.024, 0.165), (0.015, 0.2))).scaled(x=1.2).at(0.01), liquid
    yield rod(0.019, 0.02).at(0.01, 0, 0.198), WHITE
    head = [
        (-0.045, 0.24),
        (-0.005, 0.232),
        (-0.005, 0.216),
        (0.028, 0.216),
        (0.048, 0.24),
        (0.03, 0.268),
        (-0.045, 0.266),
    ]
    yield cutout(head, 0.028), WHITE
    yield box(0.016, 0.024, 0.024, 0.004).at(-0.052, 0, 0.241), glaze("#d22c28")
    yield (
        tube(curve((-0.022, 0, 0.238), (-0.028, 0, 0.212), (-0.044, 0, 0.19)), [0.008, 0.004]),
        glaze("#d22c28"),
    )
    yield card(0.086, 0.108).at(0, -0.0336, 0.015), printed(label("AMMONIA", "#1c6b34", "warning"))


def insecticide(look: Look) -> Parts:
    yield rod(0.034, 0.19, 24), glaze("#c9211b")
    yield (
        ring(0.033, 0.003).at(z=0.003)
        + lathe((0.035, 0.187), (0.035, 0.193), (0.026, 0.208), (0.013, 0.216), (0, 0.216)),
        STEEL,
    )
    yield rod(0.011, 0.024).at(z=0.216), WHITE
    yield knob(0.004, 0.013).at(0, 0, 0.231), BLACK
    yield wrap(0.034, 0.05, 0.165, 150), printed(label("INSECT", "#111111", "insect", "#ffdf33"))
    yield wrap(0.034, 0.016, 0.05, 150), printed(caption("POISON", "#111111", "#ffffff"))


def detergent(look: Look) -> Parts:
    plastic = glaze("#f2701b")
    yield box(0.16, 0.09, 0.145, 0.022), plastic
    yield (
        lathe(curve((0.044, 0.12), (0.042, 0.17), (0.03, 0.205))).scaled(x=1.15).at(-0.028),
        plastic,
    )
    yield (
        tube(
            curve((-0.01, 0, 0.19), (0.045, 0, 0.198), (0.067, 0, 0.17), (0.064, 0, 0.125)), 0.013
        ),
        plastic,
    )
    yield (
        lathe((0.035, 0.203), (0.035, 0.212), (0.03, 0.214), (0.028, 0.25), (0, 0.25)).at(-0.028),
        glaze("#1c48a8"),
    )
    yield card(0.128, 0.108).at(0, -0.0456, 0.02), printed(label("DETERGENT", "#1c48a8", "bubbles"))


def paint_can(look: Look) -> Parts:
    lid = [(0.073, 0.15), (0.066, 0.15), (0.066, 0.144), (0, 0.144)]
    yield lathe((0, 0), (0.07, 0), (0.07, 0.144), *lid) + ring(0.07, 0.003).at(z=0.003), STEEL
    yield wrap(0.07, 0.014, 0.13, 340), WHITE
    yield wrap(0.0706, 0.014, 0.13, 130), printed(label("PAINT", "#23252b", "drips"))
    colour = glaze("#1e78e0")
    yield rod(0.056, 0.002).at(z=0.144), colour
    yield ball(0.008, 0.005, 0.028).turned(z=55).at(0.059, -0.041, 0.124), colour
    yield (
        tube(
            curve(
                (-0.073, 0, 0.12),
                (-0.06, 0.045, 0.15),
                (0, 0.073, 0.162),
                (0.06, 0.045, 0.15),
                (0.073, 0, 0.12),
            ),
            0.0025,
            6,
        ),
        CHARCOAL,
    )


def pill_bottle(look: Look) -> Parts:
    yield rod(0.029, 0.092, 24), glaze("#e8830f")
    yield rod(0.0325, 0.025, 24).at(z=0.09), printed(stripes(24, "#ffffff", "#d9dbde"))
    yield wrap(0.029, 0.016, 0.076, 140), printed(label("PILLS", "#1c48a8", "cross"))


def lighter(look: Look) -> Parts:
    yield tub(0.04, 0.02, 0.0095, (0.002, 0), (0, 0.002), (0, 0.084)), glaze("#e0261f")
    yield box(0.024, 0.018, 0.024, 0.004).at(-0.008, 0, 0.084), STEEL
    yield knob(0.0085, 0.013).at(0.005, 0.0065, 0.102), CHARCOAL
    yield box(0.014, 0.015, 0.01, 0.002).at(0.013, 0, 0.085), BLACK
    yield rod(0.004, 0.001).at(-0.011, 0, 0.108), BLACK
    tongue = curve(
        (0, 0.025),
        (0.009, 0.034),
        (0.006, 0.048),
        (0.001, 0.064),
        (-0.003, 0.05),
        (-0.009, 0.036),
        closed=True,
    )
    yield cutout(tongue, 0.001).at(y=-0.01), paint("#ffd21f")


def battery(look: Look) -> Parts:
    yield rod(0.022, 0.056, 24), BLACK
    yield rod(0.022, 0.028, 24).at(z=0.056), glaze("#e8c21f")
    yield rod(0.018, 0.001).at(z=0.084) + rod(0.007, 0.006).at(z=0.084), STEEL
    yield wrap(0.022, 0.022, 0.04, 120), printed(caption("1.5 V", "#1f2023", "#ffffff"))
    plus = card(0.016, 0.004).at(z=-0.002)
    yield (plus + plus.turned(y=90)).at(0, -0.0224, 0.07), BLACK


MODELS: dict[str, Builder] = {
    "bleach.n.01": bleach,
    "ammonia_water.n.01": ammonia,
    "insecticide.n.01": insecticide,
    "detergent.n.02": detergent,
    "paint.n.01": paint_can,
    "pill_bottle.n.01": pill_bottle,
    "lighter.n.02": lighter,
    "battery.n.02": battery,
}
