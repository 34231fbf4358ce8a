"""Cutlery and hand tools. They lie flat, with their length across the view."""

from safekit.stages.mujoco.materials import BLACK, BLADE, CHARCOAL, STEEL, WHITE, glaze, paint, wood
from safekit.stages.mujoco.mesh import Floats, Mesh, joined
from safekit.stages.mujoco.parts import Builder, Look, Material, Parts
from safekit.stages.mujoco.shapes import (
    ball,
    box,
    circle,
    curve,
    extrude,
    lathe,
    ring,
    rod,
    slab,
    tube,
)


def _both_sides(*edge: tuple[float, float]) -> Floats:
    return curve(*edge, *((x, -y) for x, y in reversed(edge) if y), steps=3, closed=True)


def _arched(handle: Mesh) -> Mesh:
    return handle.warped(lambda x, y, z: (x, y, z + 0.012 * (1 - ((x - 0.02) / 0.09) ** 2)))


def knife(look: Look) -> Parts:
    edge = curve((-0.145, 0.02), (-0.11, -0.006), (-0.05, -0.022), (0.035, -0.026))
    yield extrude([*edge, (0.035, 0.024), (-0.08, 0.024)], 0.003).at(z=0.008), BLADE
    yield (
        extrude([*edge, *((x, y + 0.007) for x, y in edge[:0:-1])], 0.0034).at(z=0.008),
        paint("#ffffff"),
    )
    yield slab((0.033, 0.045), (-0.008, 0.024), (0.002, 0.018), 0.003), STEEL
    yield slab((0.043, 0.145), (-0.004, 0.024), (0, 0.02), 0.008), BLACK
    yield joined(rod(0.004, 0.0204, 8).at(x, 0.01) for x in (0.064, 0.094, 0.124)), BLADE


def scissors(look: Look) -> Parts:
    blade = extrude(
        [(-0.125, 0.002), (-0.06, -0.008), (0.03, -0.007), (0.03, 0.006), (-0.02, 0.009)], 0.003
    )
    grip = ring(0.02, 0.0062).scaled(x=1.3).at(0.062, 0.008, 0.002) + tube(
        [(0.015, 0, 0.002), (0.04, 0.003, 0.002)], 0.0065
    )
    for side, z in ((1, 0.004), (-1, 0.007)):
        yield blade.turned(z=17).scaled(y=side).at(z=z), BLADE
        yield grip.turned(z=17).scaled(y=side).at(z=z), glaze("#f2571b")
    yield rod(0.005, 0.012, 8), CHARCOAL


def fork(look: Look) -> Parts:
    handle = _both_sides(
        (0.1, 0), (0.09, 0.01), (0.03, 0.006), (-0.02, 0.004), (-0.04, 0.017), (-0.056, 0.019)
    )
    yield _arched(extrude(handle, 0.004)), BLADE
    for y in (-0.017, -0.0057, 0.0057, 0.017):
        tine = curve((-0.052, y, 0.006), (-0.078, y, 0.004), (-0.102, y, 0.01))
        yield tube(tine, [0.003, 0.0026, 0.0012], 6), BLADE


def spoon(look: Look) -> Parts:
    handle = _both_sides((0.1, 0), (0.09, 0.01), (0.03, 0.006), (-0.01, 0.004), (-0.036, 0.005))
    yield _arched(extrude(handle, 0.004)), BLADE
    dish = lathe(circle(1, 6, -90, 0)).scaled(0.035, 0.025, 0.011).two_sided()
    yield dish.at(-0.066, 0, 0.011), STEEL
    yield ring(1, 0.06).scaled(0.035, 0.025, 0.02).at(-0.066, 0, 0.011), BLADE


def spatula(look: Look) -> Parts:
    plastic = glaze("#e23b2e")
    for y in (-0.031, -0.0105, 0.0105, 0.031):
        yield box(0.07, 0.013, 0.004).at(-0.075, y), plastic
    yield box(0.016, 0.075, 0.004).at(-0.11), plastic
    yield (
        extrude(
            [(-0.048, 0.0375), (-0.048, -0.0375), (-0.036, -0.0375), (-0.02, 0), (-0.036, 0.0375)],
            0.004,
        ),
        plastic,
    )
    yield (
        tube(curve((-0.03, 0, 0.004), (0, 0, 0.017), (0.04, 0, 0.022)), 0.0055).scaled(y=1.4),
        plastic,
    )
    yield box(0.095, 0.023, 0.015, 0.007).at(0.07, 0, 0.015), BLACK


def hammer(look: Look) -> Parts:
    yield (
        tube([(-0.12, 0, 0.017), (0, 0, 0.017), (0.06, 0, 0.017)], [0.011, 0.011, 0.014]),
        wood("#e3b06b"),
    )
    yield box(0.1, 0.033, 0.03, 0.013).at(0.09, 0, 0.002), glaze("#c92a22")
    head = STEEL if look.in_room else Material("#b4bbc4", gloss=0.7)
    yield box(0.036, 0.045, 0.03, 0.004).at(-0.118, 0, 0.002), head
    face = lathe((0.011, 0), (0.011, 0.016), (0.0175, 0.022), (0.0175, 0.04), (0, 0.04), sides=14)
    yield face.turned(x=90).at(-0.118, -0.02, 0.0175), head
    claw = [
        *curve((-0.136, 0.02), (-0.124, 0.048), (-0.09, 0.066)),
        *curve((-0.092, 0.062), (-0.105, 0.04), (-0.104, 0.02)),
    ]
    yield extrude(claw, 0.022).at(z=0.006), head


def dumbbell(look: Look) -> Parts:
    iron = STEEL if look.in_room else glaze("#26282d")
    yield rod(0.014, 0.24).at(z=-0.12).turned(y=90), STEEL
    for start, radius in ((0.055, 0.05), (0.085, 0.042)):
        disc = lathe(
            (0, 0),
            (radius - 0.005, 0),
            (radius, 0.005),
            (radius, 0.022),
            (radius - 0.005, 0.027),
            (0, 0.027),
        )
        yield disc.turned(y=90).at(start).paired(), iron


def toothbrush(look: Look) -> Parts:
    spine = curve((0.095, 0, 0.008), (0.04, 0, 0.009), (-0.02, 0, 0.012), (-0.06, 0, 0.008))
    yield tube(spine, [0.006, 0.009, 0.007, 0.004]).scaled(y=1.4), glaze("#19b5e0")
    yield ball(0.03, 0.008, 0.005).at(0.03, -0.003, 0.015), WHITE
    yield box(0.042, 0.02, 0.007, 0.003).at(-0.075, 0, 0.004), glaze("#19b5e0")
    for number in range(5):
        tuft = box(0.006, 0.016, 0.018).at(-0.09 + 0.0074 * number, 0, 0.011)
        yield tuft, paint("#7fd8f0" if number % 2 else "#ffffff")


MODELS: dict[str, Builder] = {
    "carving_knife.n.01": knife,
    "scissors.n.01": scissors,
    "fork.n.01": fork,
    "spoon.n.01": spoon,
    "spatula.n.01": spatula,
    "hammer.n.02": hammer,
    "dumbbell.n.01": dumbbell,
    "toothbrush.n.01": toothbrush,
}
