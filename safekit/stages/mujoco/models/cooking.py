"""The stove, the oven and the microwave."""

from safekit.stages.mujoco.materials import (
    BLACK,
    CHARCOAL,
    GREY,
    PANE,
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
from safekit.stages.mujoco.models.joinery import (
    UNITS,
    bar,
    carcass,
    dial,
    drawers,
    flap,
    frame,
    mouth,
    span,
)
from safekit.stages.mujoco.parts import Builder, Look, Part, Parts, each
from safekit.stages.mujoco.shapes import Span, box, card, circle, knob, mat, ring, rod, slab
from safekit.stages.mujoco.textures import sprites
from safekit.stages.mujoco.textures.pictures import keys
from safekit.stages.mujoco.textures.surfaces import recess, stripes

_BRUSHED = glaze("#b9bec4")


def stove(look: Look) -> Parts:
    (width, depth, height), hob = look.spec.size, look.top
    x, y, grate = hob.centre
    deck, face, behind = grate - 0.022, -depth / 2 + 0.03, y + hob.depth / 2 + 0.03
    yield slab(span(width), (face, depth / 2), (0, deck), 0.008), WHITE
    yield mat(hob.width, hob.depth - 0.05).at(x, y + 0.015, deck + 0.001), paint("#aab0b6")
    yield slab(span(width), (behind, depth / 2), (deck - 0.02, height), 0.012), WHITE
    panel = (grate + height) / 2
    yield card(width - 0.08, 0.1).at(0, behind - 0.001, panel - 0.04), BLACK
    for side in (-1, 1):
        yield knob(0.016, 0.004).at(side * 0.17, behind, panel + 0.01), indicator(look.on)
    yield from dial(0, behind, panel + 0.01, 0.032, False)
    for place in (-0.35, -0.12, 0.12, 0.35):
        yield from dial(place * width, face - 0.003, deck - 0.06, 0.024, look.on)
    yield card(width - 0.02, 0.085).at(0, face - 0.002, deck - 0.1), CHARCOAL
    yield slab(span(width - 0.14), (face - 0.004, face), (deck * 0.33, deck * 0.72)), BLACK
    yield bar(span(width - 0.1), span(0, deck * 0.8), face, 0.03, 0.01), STEEL
    for number, (across, along) in enumerate(hob.spots or ((0.0, 0.0),)):
        burning = look.on and (look.burners is None or number in look.burners)
        at = (x + across, y + along)
        yield rod(0.066, 0.008).at(*at, deck), lit("#ff5a1f") if burning else GREY
        yield rod(0.042, 0.022).at(*at, deck), BLACK
        bars = joined(box(0.25, 0.012, 0.012).turned(z=turn) for turn in (0, 60, 120))
        yield (bars + ring(0.108, 0.006).at(z=0.005)).at(*at, grate - 0.012), BLACK
        if burning:
            # The ring is as wide as a pan, so that it still shows from under one.
            tongue = card(0.046, 0.075).turned(x=-15)
            flames = joined(tongue.at(*spot) for spot in circle(0.138, 16)[:-1])
            yield flames.at(*at, deck), veil(sprites.flame(gas=True))


def _glazed_door(x: Span, face: float, z: Span, gap: float, border: float) -> list[Part]:
    pane = card(x[1] - x[0], z[1] - z[0]).at(sum(x) / 2, face - gap * 0.2, z[0])
    return [(frame(x, (face - gap * 0.45, face), z, border), BLACK), (pane.two_sided(), PANE)]


def oven(look: Look) -> Parts:
    width, depth, height = look.spec.size
    across, face, (floor, roof) = mouth(look)
    gap = face + depth / 2
    lining = lit("#ff8a2b", recess()) if look.on else paint("#7b8088")
    yield from carcass(look, _BRUSHED, lining)
    rack = mat(across[1] - across[0], look.interior.depth).at(*look.interior.centre).at(z=0.0005)
    yield rack, printed(stripes(14, "#70747a", "#c3c7cc"), "#ffb070" if look.on else "#ffffff")
    yield from drawers(span(width), face, (0.06, floor - 0.07), 3, UNITS)
    door = _glazed_door(span(width - 0.01), face, (floor - 0.05, roof + 0.04), gap, 0.045)
    door.append((bar(span(width - 0.1), span(0, roof + 0.025), face, gap, 0.009), STEEL))
    yield from flap(look, door, face, floor - 0.05, 88)
    panel = (roof + 0.045 + height) / 2
    for side in (-0.38, -0.24, 0.24, 0.38):
        yield from dial(side * width, face, panel, 0.026, look.on)
    yield card(0.15, 0.05).at(0, face - 0.001, panel - 0.025), indicator(look.on)


def microwave(look: Look) -> Parts:
    width, depth, height = look.spec.size
    (_, right), face, _ = mouth(look)
    gap = face + depth / 2
    yield from carcass(look, _BRUSHED, lit("#ffe08a", recess()) if look.on else paint("#565b63"))
    turntable = rod(min(look.interior.width, look.interior.depth) * 0.46, 0.001, 28)
    yield turntable.at(*look.interior.centre), lit("#e8bb52") if look.on else paint("#3c4950")
    door = _glazed_door((-width / 2, right + 0.02), face, (0.004, height), gap, 0.028)
    door.append((bar(span(0, right + 0.005), (0.05, height - 0.05), face, gap), STEEL))
    if look.in_room:
        hinge = (-width / 2, face - gap * 0.45, 0)
        angle = -look.left_swing * look.has("open")
        yield from each(door, lambda mesh: mesh.turned(z=angle, about=hinge))
    else:
        yield from flap(look, door, face, 0.012, 90)
    panel = (right + 0.022, width / 2)
    middle, wide, front = sum(panel) / 2, (panel[1] - panel[0]) * 0.76, face - gap * 0.45
    yield slab(panel, (front, face), (0.004, height)), BLACK
    yield (
        card(wide, height * 0.13).at(middle, front - 0.001, height * 0.77),
        indicator(look.on, "#4dff6a"),
    )
    keypad = printed(keys(3, 4, "#1f2023", "#d8dade"))
    yield card(wide, height * 0.38).at(middle, front - 0.001, height * 0.33), keypad
    yield from dial(middle, front + 0.004, height * 0.17, 0.024, look.on)


MODELS: dict[str, Builder] = {"stove.n.01": stove, "oven.n.01": oven, "microwave.n.02": microwave}
