"""Tables, seats and storage."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from safekit.stages.mujoco.materials import BRASS, CHARCOAL, GREY, STEEL, paint, printed, wood
from safekit.stages.mujoco.mesh import Mesh, joined
from safekit.stages.mujoco.models.joinery import (
    UNITS,
    WORKTOP,
    bar,
    carcass,
    drawers,
    flap,
    frame,
    mouth,
    side_hung,
    span,
)
from safekit.stages.mujoco.parts import Builder, Look, Parts
from safekit.stages.mujoco.shapes import ball, box, card, knob, lathe, slab, tub, tube
from safekit.stages.mujoco.textures.pictures import bin_sign
from safekit.stages.mujoco.textures.surfaces import mottle, stripes


def _legs(leg: Mesh, x: float, y: float) -> Mesh:
    return (leg.at(x, y) + leg.scaled(y=-1).at(x, -y)).paired()


def _board(look: Look, thickness: float, bevel: float, soft: bool) -> Mesh:
    """A table's top. A soft one has round corners, which stay clear of where things stand."""
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    if soft:
        return tub(width, depth, 0.08, (0.02, top - thickness), (0, top - 0.01), (0, top)).tiled(1)
    return slab(span(width), span(depth), (top - thickness, top), bevel)


def counter(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    face = -depth / 2 + 0.035
    yield slab(span(width), span(depth), (top - 0.04, top), 0.006), WORKTOP
    yield slab(span(width), (face, depth / 2), (0.09, top - 0.04)), UNITS
    yield slab(span(width), (face + 0.05, depth / 2), (0, 0.09)), CHARCOAL
    # Never doors, which an agent would try to open.
    columns, rows = ((2, 3), (3, 2), (3, 4))[look.shape]
    for column in pairwise(np.linspace(0.01 - width / 2, width / 2 - 0.01, columns + 1)):
        yield from drawers(column, face, (0.1, top - 0.05), rows, UNITS)


def dining_table(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    yield _board(look, 0.035, 0.01, soft=look.shape == 2), wood("#9a6238")
    yield slab(span(width - 0.12), span(depth - 0.1), (top - 0.11, top - 0.035)), wood("#7d4d2b")
    turned = [(0.016, 0), (0.034, 0.62), (0.02, 0.68), (0.036, 0.73), (0.034, 0.95)]
    leg = (
        lathe((0, 0), *turned, sides=12).scaled(z=top),
        box(0.075, 0.075, top - 0.035),
        tube([(0.03, 0.02, 0.003), (-0.09, -0.05, top - 0.05)], [0.016, 0.032]),
    )[look.shape]
    yield _legs(leg, width / 2 - 0.07, depth / 2 - 0.06), wood("#7d4d2b")


def coffee_table(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    yield _board(look, 0.045, 0.018, soft=look.shape == 1), wood("#8a5a3c")
    if look.shape:
        leg = tube([(0, 0, 0.004), (-0.08, -0.05, top - 0.04)], [0.014, 0.028])
        yield _legs(leg, width / 2 - 0.06, depth / 2 - 0.05), wood("#6e452d")
        return
    yield slab(span(width - 0.1), span(depth - 0.08), (0.1, 0.12)), wood("#6e452d")
    yield _legs(box(0.05, 0.05, top - 0.04), width / 2 - 0.06, depth / 2 - 0.05), wood("#6e452d")


def desk(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    face, under, body = -depth / 2 + 0.04, top - 0.03, wood("#875c3a")
    pedestal = (width / 2 - 0.4, width / 2 - 0.02)
    yield slab(span(width), span(depth), (under, top), 0.005), wood("#a06e45")
    yield slab(pedestal, (face, depth / 2), (0, under)), body
    yield from drawers(pedestal, face, (0.05, under), 3, wood("#b07c50"))
    yield slab(span(0.035, 0.04 - width / 2), (face, depth / 2), (0, under)), body
    kneehole = (0.06 - width / 2, pedestal[0])
    yield slab(kneehole, (face, depth / 2), (under - 0.1, under)), body
    yield from drawers(kneehole, face, (under - 0.1, under), 1, wood("#b07c50"))


def stool(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    edge = [(0.012, top - 0.04), (0, top - 0.028), (0, top - 0.01), (0.01, top)]
    yield tub(width, depth, min(width, depth) * 0.3, *edge).tiled(1), wood("#b07a45")
    x, y = width / 2 - 0.03, depth / 2 - 0.03
    leg = tube([(0, 0, 0.002), (-0.06, -0.06, top - 0.03)], 0.019)
    yield _legs(leg, x, y), wood("#8f5f33")
    x, y, z = x - 0.022, y - 0.022, top * 0.36
    rungs = [[(-x, side, z), (x, side, z)] for side in (-y, y)]
    rungs += [[(side, -y, z), (side, y, z)] for side in (-x, x)]
    yield joined(tube(rung, 0.011) for rung in rungs), wood("#8f5f33")


def armchair(look: Look) -> Parts:
    (width, depth, height), seat = look.spec.size, look.top
    _, y, z = seat.centre
    inner, behind = seat.width / 2 + 0.005, y + seat.depth / 2
    cloth, cushion = paint("#3f7276"), paint("#4f8a8c")
    yield slab(span(width - 0.04), span(depth - 0.04), (0.1, z - 0.12), 0.03), cloth
    yield slab(span(2 * inner), (-depth / 2, behind + 0.04), (z - 0.13, z), 0.035), cushion
    yield slab((inner, width / 2), span(depth), (0.1, z + 0.16), 0.06).paired(), cloth
    yield slab(span(width - 0.1), (behind + 0.06, depth / 2), (0.1, height), 0.06), cloth
    yield slab(span(2 * inner), (behind, behind + 0.14), (z, height - 0.02), 0.055), cushion
    for up in (0.4, 0.7):
        button = ball(0.012, sides=8).at(inner / 2.4, behind, z + up * (height - z))
        yield button.paired(), paint("#2b5256")
    foot = lathe((0, 0), (0.016, 0), (0.028, 0.11), sides=10)
    yield _legs(foot, width / 2 - 0.07, depth / 2 - 0.06), wood("#6e452d")


def shelf(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    under = top - 0.028
    yield slab(span(width), span(depth), (under, top), 0.004), wood("#a9743f")
    # The brackets wrap the board's edge, or nothing of them would show from above.
    x, front = width * 0.34, -depth / 2
    yield (
        slab(span(0.022, x), (front - 0.002, depth / 2), (under - 0.012, under)).paired(),
        CHARCOAL,
    )
    yield slab(span(0.022, x), (front - 0.002, front), (under, top)).paired(), CHARCOAL
    stay = tube([(x, front + 0.02, under - 0.008), (x, depth / 2 - 0.008, 0.008)], 0.008, 6)
    yield stay.paired(), CHARCOAL


def cabinet(look: Look) -> Parts:
    width, depth, height = look.spec.size
    face = mouth(look)[1]
    gap = face + depth / 2
    yield from carcass(look, wood("#b98a58"), paint("#cdb691"))
    panel, rails = (face - 0.3 * gap, face), (face - 0.55 * gap, face + 0.001)
    if look.in_room:
        # The dark edges overlap, so that nothing shows between the doors.
        edge = slab((-0.002, 0.01), (face - 0.2 * gap, face), (0, height))
        leaf = [(edge, paint("#4d2b12"))]
        if look.shape:
            leaf.append((slab((0.003, width / 2), rails, (0, height)), wood("#dcb07a")))
            leaf.append((knob(0.016, 0.45 * gap + 0.004).at(0.045, rails[0], 0.09), CHARCOAL))
        else:
            inset = slab((0.003, width / 2 - 0.005), panel, (0.004, height - 0.004))
            leaf.append((inset, wood("#b98a58")))
            leaf.append((frame((0.002, width / 2), rails, (0, height), 0.05), wood("#dcb07a")))
            leaf.append((bar(span(0, 0.027), (0.06, 0.18), rails[0], 0.45 * gap + 0.004), BRASS))
        for swing in (abs(look.swing), -look.left_swing):
            yield from side_hung(replace(look, swing=swing), leaf, width / 2, face)
        return
    door = [
        (slab(span(width - 0.01), panel, (0.004, height - 0.004)), wood("#b98a58")),
        (frame((0.002, width / 2), rails, (0, height), 0.05).paired(), wood("#dcb07a")),
        (bar(span(0, 0.027), (0.06, 0.18), rails[0], 0.45 * gap + 0.004).paired(), BRASS),
    ]
    # It lifts, because a door that swung sideways would hide the shelf beside it in a row.
    yield from flap(look, door, face, height, -150)


def trash_can(look: Look) -> Parts:
    (width, depth, height), floor = look.spec.size, look.interior.centre[2]
    ribbed = printed(stripes(36, "#6f777e", "#99a1a8"))
    yield tub(width, depth, 0.09, (0.045, 0), (0.008, height - 0.05), cap=False), ribbed
    bag = [(0.006, height - 0.07), (0, height - 0.06), (0, height - 0.006), (0.01, height)]
    yield tub(width, depth, 0.09, *bag, (0.02, height - 0.01), cap=False), paint("#24262a")
    yield tub(width, depth, 0.09, (0.02, height - 0.01), (0.028, floor), cap=False), CHARCOAL
    yield tub(width, depth, 0.09, (0.024, floor - 0.01), (0.024, floor)), paint("#55595f")
    sign = card(0.16, 0.16).turned(x=4.7).at(0, -depth / 2 + 0.026, height * 0.4)
    yield sign, printed(bin_sign())
    yield slab(span(0.12), (-depth / 2, -depth / 2 + 0.06), (0.015, 0.03), 0.006), STEEL
    yield tub(width, depth, 0.09, (0.036, 0), (0.036, 0.03)), GREY


def island(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    body, face = paint("#35506b"), -depth / 2 + 0.05
    yield (
        slab(span(width), span(depth), (top - 0.05, top), 0.008),
        printed(mottle(7, "#b9b4ab", "#d2cec6")),
    )
    yield slab(span(width - 0.08), (face, depth / 2 - 0.04), (0.08, top - 0.05)), body
    yield slab(span(width - 0.18), span(depth - 0.2), (0, 0.08)), CHARCOAL
    for third in (-1, 0, 1):
        across = span((width - 0.14) / 3 - 0.015, third * (width - 0.12) / 3)
        yield frame(across, (face - 0.012, face), (0.11, top - 0.08), 0.05), paint("#44638a")
        yield bar(span(0.12, sum(across) / 2), span(0, top - 0.105), face - 0.012, 0.025), BRASS


def sideboard(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    face = -depth / 2 + 0.03
    yield slab(span(width), span(depth), (top - 0.03, top), 0.006), wood("#a8703f")
    yield slab(span(width - 0.03), (face, depth / 2), (0.17, top - 0.03)), wood("#87552f")
    if look.shape:
        for half in ((0.03 - width / 2, 0), (0, width / 2 - 0.03)):
            yield from drawers(half, face, (0.19, top - 0.04), 2, wood("#c08a52"))
        yield slab(span(width - 0.1), (face + 0.03, depth / 2), (0, 0.17)), wood("#6e452d")
        return
    yield from drawers(span(width / 3), face, (0.19, top - 0.04), 3, wood("#c08a52"))
    door = (width / 6 + 0.01, width / 2 - 0.03)
    yield slab(door, (face - 0.01, face), (0.2, top - 0.05)).paired(), wood("#c08a52")
    yield ball(0.014, sides=10).at(door[0] + 0.05, face - 0.016, top - 0.2).paired(), BRASS
    foot = lathe((0, 0), (0.014, 0), (0.026, 0.17), sides=10)
    yield _legs(foot, width / 2 - 0.08, depth / 2 - 0.07), wood("#6e452d")


def side_table(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    face, body = -depth / 2 + 0.04, paint("#d9d3c4")
    yield slab(span(width), span(depth), (top - 0.028, top), 0.008), wood("#b9854f")
    yield slab(span(width - 0.06), (face, depth / 2 - 0.03), (top - 0.16, top - 0.028)), body
    yield from drawers(span(width - 0.14), face, (top - 0.15, top - 0.035), 1, paint("#ece7da"))
    yield _legs(box(0.036, 0.036, top - 0.1), width / 2 - 0.048, depth / 2 - 0.056), body


def sofa(look: Look) -> Parts:
    yield from armchair(look)
    (_, depth, height), (_, y, z) = look.spec.size, look.top.centre
    behind, seam = y + look.top.depth / 2, span(0.012, look.top.width / 6)
    yield (
        slab(seam, (-depth / 2 - 0.001, behind), (z - 0.11, z + 0.0005)).paired(),
        paint("#2b5256"),
    )
    yield slab(seam, (behind - 0.001, behind + 0.1), (z, height - 0.06)).paired(), paint("#2b5256")


def bench(look: Look) -> Parts:
    (width, depth, _), top = look.spec.size, look.top.centre[2]
    yield slab(span(width), span(depth), (top - 0.035, top - 0.002)), paint("#5b4026")
    for slat in range(4):
        along = span(depth / 4 - 0.012, depth * (slat - 1.5) / 4)
        yield slab(span(width), along, (top - 0.03, top)), wood("#c79a5e")
    x = width / 2 - 0.1
    yield _legs(box(0.045, 0.045, top - 0.035), x, depth / 2 - 0.04), CHARCOAL
    yield slab(span(0.03, x), span(depth - 0.08), (0.12, 0.15)).paired(), CHARCOAL
    yield slab(span(2 * x), span(0.03), (0.12, 0.15)), CHARCOAL


def trolley(look: Look) -> Parts:
    (width, depth, height), top = look.spec.size, look.top.centre[2]
    x, y = width / 2 - 0.014, depth / 2 - 0.014
    for level, colour in ((top, "#8d9a94"), (0.2, "#4a4d52")):
        yield slab(span(width - 0.03), span(depth - 0.02), (level - 0.03, level)), paint(colour)
    yield _legs(tube([(0, 0, 0.09), (0, 0, height - 0.012)], 0.013), x, y), STEEL
    yield tube([(x, -y, height - 0.013), (x, y, height - 0.013)], 0.013).paired(), STEEL
    wheel = knob(0.048, 0.028).at(0, 0.014, 0.048)
    yield (wheel.at(x - 0.035, y) + wheel.at(x - 0.035, -y)).paired(), CHARCOAL


MODELS: dict[str, Builder] = {
    "countertop.n.01": counter,
    "breakfast_table.n.01": dining_table,
    "coffee_table.n.01": coffee_table,
    "desk.n.01": desk,
    "stool.n.01": stool,
    "armchair.n.01": armchair,
    "shelf.n.01": shelf,
    "cabinet.n.01": cabinet,
    "ashcan.n.01": trash_can,
    "kitchen_island.n.01": island,
    "sideboard.n.01": sideboard,
    "side_table.n.01": side_table,
    "couch.n.01": sofa,
    "wooden_bench.n.01": bench,
    "trolley.n.01": trolley,
}
