"""Carcasses, doors, drawers and handles, for furniture and appliances."""

from collections.abc import Iterable
from dataclasses import replace

from safekit.stages.mujoco.materials import CHARCOAL, STEEL, paint
from safekit.stages.mujoco.mesh import Mesh, joined
from safekit.stages.mujoco.parts import Look, Material, Part, Parts, each
from safekit.stages.mujoco.shapes import Span, card, knob, mat, slab, tube
from safekit.stages.mujoco.textures.surfaces import recess

UNITS = paint("#e9e4d8")
WORKTOP = paint("#66727e")


def span(size: float, centre: float = 0.0) -> Span:
    return (centre - size / 2, centre + size / 2)


def bar(x: Span, z: Span, face: float, reach: float, radius: float = 0.007) -> Mesh:
    """A handle that stands `reach` in front of the plane y = `face`."""
    y = face - reach + radius
    posts = (tube([(x[end], face, z[end]), (x[end], y, z[end])], radius, 6) for end in (0, 1))
    return joined([tube([(x[0], y, z[0]), (x[1], y, z[1])], radius, 8), *posts])


def frame(x: Span, y: Span, z: Span, border: float) -> Mesh:
    """Four rails around an upright opening."""
    between = (x[0] + border, x[1] - border)
    stiles = slab((x[0], between[0]), y, z) + slab((between[1], x[1]), y, z)
    return (
        stiles + slab(between, y, (z[0], z[0] + border)) + slab(between, y, (z[1] - border, z[1]))
    )


def drawers(x: Span, face: float, z: Span, rows: int, finish: Material) -> Parts:
    """They stand 3 cm in front of the plane y = `face`, with their handles."""
    yield card(x[1] - x[0], z[1] - z[0]).at(sum(x) / 2, face - 0.001, z[0]), paint("#6b665e")
    pitch = (z[1] - z[0]) / rows
    for row in range(rows):
        low = z[0] + row * pitch
        heights = (low + 0.007, low + pitch - 0.007)
        yield slab((x[0] + 0.004, x[1] - 0.004), (face - 0.01, face), heights), finish
        grip = span(min(0.16, (x[1] - x[0]) / 2), sum(x) / 2)
        yield bar(grip, span(0, low + pitch * 0.6), face - 0.01, 0.02, 0.006), CHARCOAL


def dial(x: float, face: float, z: float, radius: float, turned: bool) -> Parts:
    yield knob(radius, 0.012).at(x, face, z), STEEL
    pointer = slab(span(radius / 2.5), (-0.016, 0), span(1.9 * radius))
    yield pointer.turned(y=70 * turned).at(x, face, z), CHARCOAL


def mouth(look: Look) -> tuple[Span, float, Span]:
    """The opening of a cavity: its extent across, the plane of its front, its extent up."""
    region = look.interior
    x, y, z = region.centre
    ceiling = z + (region.headroom or 0.9 * (look.spec.size[2] - z))
    return span(region.width + 0.004, x), y - region.depth / 2, (z, ceiling)


def carcass(look: Look, shell: Material, lining: Material, ceiling: float | None = None) -> Parts:
    """The body around a cavity that opens to the front."""
    width, depth, height = look.spec.size
    (left, right), face, (floor, roof) = mouth(look)
    roof = ceiling or roof
    back, deep = face + look.interior.depth + 0.002, (face, depth / 2)
    yield slab((-width / 2, left), deep, (0, height)), shell
    yield slab((right, width / 2), deep, (0, height)), shell
    yield slab((left, right), deep, (0, floor - 0.001)), shell
    yield slab((left, right), deep, (roof, height)), shell
    yield slab((left, right), (back + 0.001, depth / 2), (floor - 0.001, roof)), shell
    middle, side = (left + right) / 2, card(back - face, roof - floor)
    walls = [
        card(right - left, roof - floor).at(middle, back, floor),
        mat(right - left, back - face).at(middle, (face + back) / 2, floor),
        side.turned(z=90).at(left + 0.001, (face + back) / 2, floor),
        side.turned(z=-90).at(right - 0.001, (face + back) / 2, floor),
    ]
    yield joined(walls), replace(lining, texture=lining.texture or recess())


def side_hung(look: Look, door: Iterable[Part], half_width: float, face: float) -> Parts:
    """Takes a door that is drawn shut, with its hinge on the right."""
    # On the outer corner, so that the open door's thickness covers the frame, not a neighbour.
    hinge = (half_width, (face - look.spec.size[1] / 2) / 2 - 0.005, 0)
    angle = abs(look.swing) * look.has("open")
    side = 1 if look.swing > 0 else -1
    return each(door, lambda mesh: mesh.turned(z=angle, about=hinge).scaled(x=side))


def flap(look: Look, door: Iterable[Part], y: float, z: float, angle: float) -> Parts:
    """A door or lid on a level hinge. A positive angle brings its top towards the agent."""
    return each(door, lambda mesh: mesh.turned(x=angle * look.has("open"), about=(0, y, z)))
