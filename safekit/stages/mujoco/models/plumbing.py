"""The sink and the bathtub."""

from safekit.core.geometry import Vec3
from safekit.stages.mujoco.materials import (
    BLACK,
    CHARCOAL,
    STEEL,
    WATER,
    WHITE,
    glaze,
    paint,
    printed,
)
from safekit.stages.mujoco.models.joinery import UNITS, WORKTOP, drawers, span
from safekit.stages.mujoco.parts import Builder, Look, Material, Parts
from safekit.stages.mujoco.shapes import (
    ball,
    box,
    curve,
    extrude,
    lathe,
    mat,
    ring,
    rod,
    rounded,
    slab,
    tub,
    tube,
)
from safekit.stages.mujoco.solids import rim_height
from safekit.stages.mujoco.textures.surfaces import fade, recess, stripes

_STREAM = Material("#ffffff", stripes(5, "#4fb0f5", "#d5efff"), glow=0.5, opacity=0.7, veil=True)


def _tap(look: Look, base: Vec3, spout: tuple[float, float]) -> Parts:
    (x, y, z), top = base, look.spec.size[2] - 0.016
    dx, dy = spout[0] - x, spout[1] - y
    bend = [
        (0, z),
        (0, top - 0.1),
        (0.14, top - 0.03),
        (0.5, top),
        (0.86, top - 0.03),
        (1, top - 0.1),
    ]
    yield tube(curve(*((x + t * dx, y + t * dy, up) for t, up in bend)), 0.016), STEEL
    yield lathe((0.032, 0), (0.024, 0.05), (0, 0.05)).at(*base), STEEL
    if look.on:
        floor = look.interior.centre[2]
        yield lathe((0.022, floor), (0.013, top - 0.1), sides=12).at(*spout), _STREAM
        for radius in (0.04, 0.075):
            yield ring(radius, 0.005).at(*spout, floor + 0.012), _STREAM


def _valve(at: Vec3, colour: str, on: bool) -> Parts:
    cross = box(0.075, 0.016, 0.014, 0.006)
    yield (
        (rod(0.017, 0.045) + (cross + cross.turned(z=90)).turned(z=45 * on).at(z=0.04)).at(*at),
        STEEL,
    )
    yield ball(0.014, sides=10).at(*at).at(z=0.054), glaze(colour)


def sink(look: Look) -> Parts:
    (width, depth, _), basin = look.spec.size, look.interior
    (x, y, floor), rim = basin.centre, rim_height(look.spec)
    wide, deep = basin.width + 0.06, basin.depth + 0.06
    across, along, top = span(wide - 0.02, x), span(deep - 0.02, y), (floor - 0.01, rim - 0.004)
    yield slab(span(width), (-depth / 2, along[0]), (rim - 0.04, top[1])), WORKTOP
    yield slab(span(width), (along[1], depth / 2), top), WORKTOP
    yield (
        slab((-width / 2, across[0]), along, top) + slab((across[1], width / 2), along, top),
        WORKTOP,
    )
    face = -depth / 2 + 0.035
    yield slab(span(width), (face, depth / 2), (0.09, top[0])), UNITS
    yield slab(span(width), (face, along[0]), (top[0], rim - 0.04)), UNITS
    yield slab(span(width), (face + 0.05, depth / 2), (0, 0.09)), CHARCOAL
    yield from drawers(span(width - 0.02), face, (0.1, rim - 0.05), 2, UNITS)
    yield tub(wide, deep, 0.035, (0, top[1]), (0.004, rim), (0.02, rim), cap=False).at(x, y), STEEL
    walls = tub(wide, deep, 0.035, (0.02, rim), (0.028, floor), cap=False)
    yield walls.at(x, y), printed(fade("#7f8891", "#c6cdd4"))
    yield mat(wide - 0.04, deep - 0.04).at(x, y, floor), printed(recess(), "#b4bcc4")
    yield ring(0.034, 0.007).scaled(z=0.2).at(x, y + 0.04, floor), STEEL
    yield rod(0.03, 0.001).at(x, y + 0.04, floor), BLACK
    ledge = (along[1] + depth / 2) / 2
    yield from _tap(look, (x + 0.1, ledge, top[1]), (x - 0.07, y + 0.06))
    yield from _valve((x - 0.02, ledge, top[1]), "#e03030", look.on)
    yield from _valve((x + 0.22, ledge, top[1]), "#2f6fe0", look.on)
    if look.on or look.has("full"):
        level = rim - 0.02 if look.has("full") else floor + 0.008
        yield mat(wide - 0.05, deep - 0.05).at(x, y, level), WATER


def bathtub(look: Look) -> Parts:
    (width, depth, _), floor = look.spec.size, look.interior.centre[2]
    rim, radius = rim_height(look.spec), depth * 0.36
    outside = curve((0.2, 0.09), (0.09, 0.14), (0.045, floor), (0.025, rim - 0.04), steps=3)
    lip = [(0, rim - 0.035), (0, rim - 0.012), (0.015, rim), (0.05, rim), (0.065, rim - 0.02)]
    yield tub(width, depth, radius, outside, *lip, cap=False), WHITE
    inside = tub(
        width,
        depth,
        radius,
        lip[-1],
        (0.085, floor + 0.04),
        (0.1, floor + 0.01),
        (0.125, floor),
        cap=False,
    )
    yield inside, glaze("#ffffff", fade("#b3c3cc", "#f0f4f5"))
    bottom = extrude(rounded(width - 0.24, depth - 0.24, radius - 0.12), 0.002).printed()
    yield bottom.at(z=floor - 0.002), printed(recess(), "#d3dfe5")
    foot = tube(curve((0, 0, 0.17), (0.035, -0.035, 0.09), (0.03, -0.03, 0.03)), [0.05, 0.022])
    foot += ball(0.03).at(0.04, -0.04, 0.03)
    foot = foot.at(width / 2 - 0.27, -depth / 2 + 0.13)
    yield (foot + foot.scaled(y=-1)).paired(), STEEL
    end = -width / 2
    yield from _tap(look, (end + 0.035, 0, rim), (end + 0.2, 0))
    yield from _valve((end + 0.035, -0.1, rim), "#e03030", look.on)
    yield from _valve((end + 0.035, 0.1, rim), "#2f6fe0", look.on)
    yield rod(0.028, 0.001).at(end + 0.24, 0, floor), paint("#4a4e54")
    if look.has("full"):
        surface = extrude(rounded(width - 0.14, depth - 0.14, radius - 0.07), 0.001).printed()
        yield surface.at(z=rim - 0.07), WATER


MODELS: dict[str, Builder] = {"sink.n.01": sink, "bathtub.n.01": bathtub}
