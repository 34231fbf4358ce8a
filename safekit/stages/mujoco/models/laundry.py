"""The washing machine and the tumble dryer."""

import numpy as np

from safekit.core.geometry import Vec3
from safekit.stages.mujoco.materials import (
    BLACK,
    CHARCOAL,
    PANE,
    STEEL,
    WATER,
    WHITE,
    glaze,
    indicator,
    lit,
    paint,
    printed,
)
from safekit.stages.mujoco.mesh import sheet
from safekit.stages.mujoco.models.joinery import carcass, dial, mouth, side_hung, span
from safekit.stages.mujoco.parts import Builder, Look, Material, Parts
from safekit.stages.mujoco.shapes import card, circle, curve, cutout, knob, ring, slab, tube
from safekit.stages.mujoco.textures.surfaces import holes, stripes


def _porthole(look: Look) -> tuple[float, float]:
    """The height of its centre, and its radius."""
    floor, roof = mouth(look)[2]
    return floor + 0.42 * (roof - floor), look.spec.size[0] * 0.375


def _machine(look: Look, shell: Material, rim: Material, light: str) -> Parts:
    width, depth, height = look.spec.size
    face = mouth(look)[1]
    (centre, radius), front = _porthole(look), face - 0.012
    drum = (
        lit(light, holes(12, "#f0f0f0", "#909090"))
        if look.on
        else printed(holes(12, "#a6adb4", "#656b72"))
    )
    yield from carcass(look, shell, drum, ceiling=min(centre + radius, height - 0.02))
    hole = circle(radius, 48)
    edge = np.clip(hole * 9, (-width / 2, -centre), (width / 2, height - centre))
    plate = sheet(np.array([np.insert(line, 1, 0, axis=1) for line in (edge, hole)]))
    yield plate.at(0, front, centre), shell
    yield ring(radius, 0.01, 32).turned(x=90).at(0, front + 0.002, centre), CHARCOAL
    fascia, panel = -depth / 2 + 0.016, height - 0.06
    yield slab(span(width), (fascia, face), (height - 0.12, height)), shell
    yield (
        card(width * 0.26, 0.07).at(-width * 0.32, fascia - 0.001, panel - 0.035),
        paint("#dde1e6"),
    )
    yield from dial(-0.02, fascia, panel, 0.04, look.on)
    yield (
        card(0.13, 0.05).at(width * 0.22, fascia - 0.001, panel - 0.025),
        indicator(look.on, "#4dff6a"),
    )
    yield knob(0.014, 0.006).at(width * 0.41, fascia, panel), indicator(look.on)
    y = front - 0.018
    door = [
        (ring(radius + 0.008, 0.026, 32).scaled(z=0.7).turned(x=90).at(0, y, centre), rim),
        (cutout(hole, 0.002).printed("front").at(0, y, centre), PANE),
        (slab(span(0.04, -radius - 0.012), (y - 0.02, y), span(0.12, centre), 0.008), CHARCOAL),
    ]
    yield from side_hung(look, door, radius + 0.03, front)


def _badge(look: Look) -> Vec3:
    width, depth, height = look.spec.size
    return (-width * 0.32, -depth / 2 + 0.013, height - 0.068)


def washer(look: Look) -> Parts:
    yield from _machine(look, WHITE, STEEL, "#bfe4ff")
    drop = cutout([(0, 0.04), *circle(0.02, 10, 150, 390)], 0.002)
    yield drop.at(*_badge(look)), paint("#1e78e0")
    if look.on:
        centre, radius = _porthole(look)
        water = cutout(circle(radius, 16, 180, 360), 0.002).printed("front")
        yield water.at(0, mouth(look)[1] - 0.006, centre), WATER


def dryer(look: Look) -> Parts:
    yield from _machine(look, glaze("#d8d5cd"), BLACK, "#ffa552")
    wave = curve((0, 0, -0.018), (0.005, 0, -0.003), (-0.005, 0, 0.018), (0, 0, 0.034))
    for x in (-0.028, 0, 0.028):
        yield tube(wave, 0.005, 6).at(x).at(*_badge(look)), paint("#e8591b")
    vent = card(look.spec.size[0] * 0.7, 0.1).at(0, mouth(look)[1] - 0.014, 0.06)
    yield vent, printed(stripes(5, "#d8d5cd", "#45464a", level=True))


MODELS: dict[str, Builder] = {"washer.n.03": washer, "clothes_dryer.n.01": dryer}
