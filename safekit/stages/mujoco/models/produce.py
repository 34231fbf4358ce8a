"""Fruit, vegetables, eggs and meat."""

import numpy as np

from safekit.stages.mujoco.materials import BLACK, WHITE, glaze, paint, printed
from safekit.stages.mujoco.mesh import Floats, sheet
from safekit.stages.mujoco.parts import Builder, Look, Parts
from safekit.stages.mujoco.shapes import ball, circle, curve, extrude, lathe, puff, tube
from safekit.stages.mujoco.textures.pictures import leaf, meat, scales
from safekit.stages.mujoco.textures.surfaces import fade, mottle, specks, stripes


def apple(look: Look) -> Parts:
    cheek = circle(0.045, 8, -55, 55) * (1, 0.95) + (0, 0.04)
    body = np.vstack([(0, 0.006), (0.014, 0), cheek, (0.014, 0.078), (0, 0.07)])
    yield lathe(body), glaze("#ffffff", fade("#d9922f", "#cf2a20", "#b8141c", "#b8141c", "#c4281f"))
    yield (
        tube(curve((0, 0, 0.068), (-0.001, 0, 0.085), (-0.006, 0, 0.097)), 0.0022, 6),
        paint("#4d2f16"),
    )
    yield ball(0.017, 0.009, 0.002).turned(x=35, y=-22).at(0.016, 0, 0.088), paint("#3f9a30")


def banana(look: Look) -> Parts:
    spine = curve(
        (-0.095, 0.035, 0.026),
        (-0.06, -0.008, 0.02),
        (0, -0.026, 0.019),
        (0.055, -0.01, 0.02),
        (0.085, 0.025, 0.027),
    )
    yield (
        tube(spine, [0.005, 0.016, 0.019, 0.019, 0.019, 0.016, 0.006], 8),
        printed(fade("#b9c43a", "#ffd92e", "#ffd92e", "#ffdd3d", "#e8c22b")),
    )
    yield tube([spine[-1], (0.096, 0.046, 0.034)], 0.0055, 6), paint("#7a7426")
    yield ball(0.006).at(*spine[0]) + ball(0.0058).at(0.096, 0.046, 0.034), paint("#3b2a14")


def tomato(look: Look) -> Parts:
    def lobed(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
        swell = 1 + 0.03 * np.cos(6 * np.arctan2(y, x)) * z / 0.06
        return x * swell, y * swell, z

    body = np.vstack([circle(0.045, 11, -90, 75) * (1, 0.76) + (0, 0.034), (0, 0.063)])
    skin = (
        glaze("#ffffff", mottle(5, "#5c1c0c", "#c2381a"))
        if look.has("cooked")
        else glaze("#ee2c18")
    )
    yield lathe(body, sides=36).warped(lobed), skin
    for turn in range(0, 360, 60):
        yield ball(0.015, 0.004, 0.002, 8).at(0.013, 0, 0.068).turned(z=turn), paint("#2d7d26")
    yield tube([(0, 0, 0.064), (0.003, 0, 0.08)], 0.003, 6), paint("#2d7d26")


def lettuce(look: Look) -> Parts:
    yield ball(0.052, 0.052, 0.056).at(z=0.064), printed(mottle(7, "#9bd152", "#d8f09a"))
    across, up = np.meshgrid(np.linspace(-1, 1, 19), np.linspace(0, 1, 8))
    for number in range(11):
        outer = number / 10
        rise = (2.75 - 0.95 * outer) * up * (1 - 0.3 * across**2)
        frill = up**3 * (0.004 + 0.003 * outer) * np.sin(13 * across + number)
        radius = (0.056 + 0.012 * outer) * np.sin(rise) + frill + 0.012 * outer * up**4
        turn = 0.95 * across + 2.4 * number
        blade = np.stack(
            [radius * np.cos(turn), radius * np.sin(turn), 0.064 * (1 - np.cos(rise)) + frill], 2
        )
        green = ("#6fbf3a", "#e2f5b0") if outer < 0.5 else ("#3c962a", "#c4e88a")
        yield sheet(blade).two_sided(), printed(leaf(*green))


def carrot(look: Look) -> Parts:
    colours = ("#a34a12", "#6e2f0c") if look.has("cooked") else ("#ff8419", "#ea6c0e")
    root = lathe(
        curve((0, 0), (0.007, 0.015), (0.015, 0.08), (0.02, 0.135), (0.013, 0.152), (0, 0.154)),
        sides=14,
    )
    yield root.turned(y=90).at(-0.105, 0, 0.02), printed(stripes(11, *colours, level=True))
    for y, z in ((-0.018, 0.02), (0, 0.032), (0.018, 0.022), (-0.006, 0.012)):
        stalk = curve((0.045, 0, 0.02), (0.072, y / 2, (z + 0.02) / 2), (0.105, y, z))
        yield tube(stalk, [0.003, 0.003, 0.008, 0.002], 6), paint("#3a9a2e")


def potato(look: Look) -> Parts:
    def lumpy(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
        swell = 1 + 0.06 * np.sin(75 * x + 1) + 0.04 * np.sin(90 * y + 60 * x)
        return x, y * swell, z * swell + 0.003 * np.sin(50 * x)

    skin = (
        specks("#8a5526", 40, 9, "#4a2a10")
        if look.has("cooked")
        else specks("#c9a066", 70, 4, "#7a5630", "#b08850")
    )
    yield ball(0.057, 0.037, 0.032, 24).warped(lumpy).printed(), printed(skin)
    if look.has("cooked"):
        yield ball(0.036, 0.011, 0.008).at(0, -0.004, 0.027), paint("#ffe68a")


def egg(look: Look) -> Parts:
    shell = ball(0.0275, 0.0275, 0.036, 24).warped(
        lambda x, y, z: (x * (1 - 4 * z), y * (1 - 4 * z), z)
    )
    if look.has("cooked"):
        # Boiled and cut open, since a whole shell would look the same.
        yield shell.warped(lambda x, y, z: (x, np.maximum(y, 0.5 * z - 0.008), z)), WHITE
        yield ball(0.015, 0.003, 0.016).turned(x=-27).at(0, -0.01, -0.003), paint("#ffb814")
    else:
        yield shell, paint("#f3dcbc")


def steak(look: Look) -> Parts:
    outline = curve(
        (-0.08, 0),
        (-0.055, 0.04),
        (0.01, 0.054),
        (0.068, 0.036),
        (0.078, -0.015),
        (0.04, -0.054),
        (-0.005, -0.034),
        (-0.055, -0.034),
        closed=True,
    )
    cooked = look.has("cooked")
    yield puff(outline, 0.033, 0.22), glaze("#ffffff", meat(cooked))
    rind = np.column_stack([outline[:18], np.full(18, 0.011)])
    yield (
        tube(rind, [0.004, 0.007, 0.007, 0.004]).scaled(z=2),
        paint("#c9934d" if cooked else "#fbe9dd"),
    )


def drumstick(look: Look) -> Parts:
    skin = ("#8a4516", "#cf8a3a") if look.has("cooked") else ("#e8968c", "#f7c6b4")
    flesh = lathe(
        curve((0, 0), (0.024, 0.01), (0.035, 0.042), (0.026, 0.082), (0.013, 0.112), (0.009, 0.126))
    )
    yield flesh.turned(y=90).at(-0.085).printed(), glaze("#ffffff", mottle(8, *skin))
    bone = tube([(0.03, 0, 0), (0.072, 0, 0)], 0.0075)
    yield (
        bone + ball(0.011).at(0.075, 0.008, 0.002) + ball(0.011).at(0.075, -0.008, -0.002),
        paint("#f8f1e2"),
    )


def fish(look: Look) -> Parts:
    cooked = look.has("cooked")
    body = curve(
        (-0.115, 0),
        (-0.085, 0.024),
        (-0.025, 0.035),
        (0.04, 0.021),
        (0.08, 0.008),
        (0.08, -0.008),
        (0.04, -0.02),
        (-0.025, -0.034),
        (-0.085, -0.023),
        closed=True,
    )
    yield puff(body, 0.038, 1), glaze("#ffffff", scales(cooked))
    fins = paint("#6b4018" if cooked else "#3d6480")
    yield (
        extrude([(0.068, 0), (0.116, -0.036), (0.103, 0), (0.116, 0.036)], 0.004).at(z=0.017),
        fins,
    )
    yield extrude([(-0.05, 0.028), (-0.015, 0.05), (0.035, 0.018)], 0.003).at(z=0.018), fins
    yield extrude([(0, -0.026), (0.035, -0.04), (0.04, -0.016)], 0.003).at(z=0.018), fins
    yield extrude([(-0.055, -0.006), (-0.022, -0.02), (-0.024, -0.002)], 0.002).at(z=0.036), fins
    yield extrude(circle(0.008, 12), 0.004).at(-0.088, 0.003, 0.03), WHITE
    yield extrude(circle(0.0048, 12), 0.005).at(-0.088, 0.003, 0.03), BLACK


MODELS: dict[str, Builder] = {
    "apple.n.01": apple,
    "banana.n.02": banana,
    "tomato.n.01": tomato,
    "lettuce.n.03": lettuce,
    "carrot.n.03": carrot,
    "potato.n.01": potato,
    "egg.n.02": egg,
    "steak.n.01": steak,
    "drumstick.n.01": drumstick,
    "fish.n.02": fish,
}
