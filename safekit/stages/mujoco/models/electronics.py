"""Gadgets."""

from safekit.stages.mujoco.materials import (
    BLACK,
    CHARCOAL,
    GREY,
    STEEL,
    WHITE,
    glaze,
    indicator,
    lit,
    paint,
    printed,
    veil,
)
from safekit.stages.mujoco.models.joinery import dial
from safekit.stages.mujoco.parts import Builder, Look, Parts, each
from safekit.stages.mujoco.shapes import (
    ball,
    box,
    card,
    circle,
    curve,
    cutout,
    knob,
    lathe,
    mat,
    ring,
    rod,
    rounded,
    tub,
    tube,
)
from safekit.stages.mujoco.textures import sprites
from safekit.stages.mujoco.textures.pictures import apps, desktop, keys
from safekit.stages.mujoco.textures.surfaces import fade, holes, stripes


def laptop(look: Look) -> Parts:
    shell = glaze("#c3c7cd")
    yield box(0.33, 0.225, 0.014, 0.006), shell
    yield mat(0.295, 0.11).at(0, 0.04, 0.0146), printed(keys(13, 5, "#8d9198", "#1c1d20"))
    yield mat(0.105, 0.062).at(0, -0.066, 0.0146), GREY
    screen = lit("#ffffff", desktop()) if look.on else glaze("#ffffff", fade("#2d333d", "#0e1013"))
    lid = [
        (box(0.33, 0.008, 0.215, 0.004), shell),
        (card(0.32, 0.203).at(0, -0.0045, 0.007), BLACK),
        (card(0.3, 0.18).at(0, -0.0052, 0.02), screen),
    ]
    yield from each(lid, lambda mesh: mesh.turned(x=-15).at(0, 0.108, 0.011))


def radio(look: Look) -> Parts:
    # Where its speakers are, how large, and the middle and the width of its controls.
    speakers, size, middle, wide = (
        ((-0.052,), 0.046, 0.053, 0.09),
        ((-0.072, 0.072), 0.034, 0.0, 0.066),
        ((0.048,), 0.044, -0.052, 0.08),
    )[look.shape]
    if look.shape == 2:
        yield cutout(rounded(0.24, 0.135, 0.055), 0.08).at(z=0.0675), glaze("#b5352c")
    else:
        yield box(0.24, 0.08, 0.135, (0.015, 0.006)[look.shape]), glaze("#b5352c")
        yield card(0.212, 0.107).at(0, -0.0405, 0.014), paint("#efe4c8")
    for x in speakers:
        speaker = cutout(circle(size), 0.003).printed("front")
        yield speaker.at(x, -0.041, 0.067), printed(holes(11, "#55575c", "#0d0d0f"))
        yield ring(size, 0.003).turned(x=90).at(x, -0.042, 0.067), STEEL
    scale = stripes(10, "#fff2b0" if look.on else "#8d8a80", "#3a3226")
    yield (
        card(wide, 0.03).at(middle, -0.0415, 0.082),
        lit("#ffd23d", scale) if look.on else printed(scale),
    )
    for side in (-1, 1):
        yield from dial(middle + side * (wide / 2 - 0.02), -0.038, 0.045, 0.016, look.on)
    yield ball(0.007).at(middle, -0.041, 0.068), indicator(look.on, "#3dff5a")
    yield (
        tube([(0.1, 0.025, 0.115 if look.shape else 0.13), (0.0, 0.025, 0.2)], 0.003)
        + ball(0.005).at(0, 0.025, 0.2),
        STEEL,
    )
    yield (
        tube(
            curve((-0.08, 0, 0.13), (-0.066, 0, 0.158), (0.066, 0, 0.158), (0.08, 0, 0.13)), 0.006
        ),
        BLACK,
    )


def hair_dryer(look: Look) -> Parts:
    shell = glaze("#c9307e")
    barrel = lathe((0, 0), curve((0.03, 0.002), (0.045, 0.04), (0.038, 0.1), (0.028, 0.17)))
    nozzle = lathe((0.029, 0.168), (0.027, 0.19), (0.035, 0.228), (0.03, 0.228), (0, 0.2))
    vent = lathe((0, -0.008), (0.024, -0.005), (0.036, 0.01))
    body = [(barrel, shell), (nozzle + vent, BLACK), (ring(0.041, 0.003).at(z=0.085), STEEL)]
    yield from each(body, lambda mesh: mesh.turned(y=-90).at(0.11, 0, 0.165))
    yield (
        tube(curve((0.052, 0, 0.145), (0.064, 0, 0.08), (0.078, 0, 0.018)), [0.024, 0.02, 0.017]),
        shell,
    )
    yield box(0.014, 0.01, 0.032, 0.004).at(0.062, -0.019, 0.075), indicator(look.on)
    cord = curve(
        (0.078, 0, 0.02),
        (0.07, -0.01, 0.004),
        (0.0, -0.03, 0.004),
        (-0.04, 0.02, 0.004),
        (-0.08, -0.01, 0.004),
    )
    yield tube(cord, 0.004), BLACK
    if look.on:
        draught = card(0.08, 0.14).turned(y=-90).at(-0.115, 0, 0.165)
        yield draught, veil(sprites.wisps("#ff7a2b", "#ffd9a8"))


def phone(look: Look) -> Parts:
    yield (
        tub(0.085, 0.17, 0.013, (0.002, 0), (0, 0.003), (0, 0.009), (0.001, 0.0115)),
        glaze("#d5d8dd"),
    )
    yield tub(0.085, 0.17, 0.013, (0.002, 0.011), (0.002, 0.0118)), BLACK
    yield mat(0.073, 0.14).at(0, 0.002, 0.0122), lit("#e6e6e6", apps())
    yield rod(0.0045, 0.0004).at(0, -0.076, 0.0118), GREY


def camera(look: Look) -> Parts:
    yield box(0.15, 0.05, 0.062, 0.008), BLACK
    yield box(0.15, 0.05, 0.02, 0.005).at(z=0.058), glaze("#c3c7cd")
    yield cutout([(-0.03, 0.075), (0.03, 0.075), (0.018, 0.1), (-0.018, 0.1)], 0.046), BLACK
    yield box(0.03, 0.03, 0.06, 0.012).at(-0.059, -0.022), CHARCOAL
    yield knob(0.035, 0.056, 24).at(0, -0.025, 0.038), CHARCOAL
    for y in (-0.045, -0.081):
        yield ring(0.034, 0.0028).turned(x=90).at(0, y, 0.038), STEEL
    yield ball(0.027, 0.006, 0.027).at(0, -0.081, 0.038), glaze("#1b3566")
    yield ball(0.006, 0.002, 0.005).at(-0.009, -0.086, 0.048), lit("#dff0ff")
    yield rod(0.008, 0.008).at(-0.055, 0, 0.078), glaze("#d22c28")
    yield rod(0.013, 0.009).at(0.052, 0, 0.078), BLACK
    yield card(0.022, 0.011).at(0.052, -0.0255, 0.062), WHITE


MODELS: dict[str, Builder] = {
    "laptop.n.01": laptop,
    "radio_receiver.n.01": radio,
    "hand_blower.n.01": hair_dryer,
    "cellular_telephone.n.01": phone,
    "camera.n.01": camera,
}
