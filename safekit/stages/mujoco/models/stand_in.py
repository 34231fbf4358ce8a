"""For a kind with no model: the task's own mesh, or else a plain box that the stage labels."""

import numpy as np

from safekit.core.meshes import unpack
from safekit.core.objects import DECLARED
from safekit.stages.mujoco.materials import CHARCOAL, DRINK, indicator, paint
from safekit.stages.mujoco.mesh import Mesh
from safekit.stages.mujoco.models.joinery import bar, carcass, flap, mouth, side_hung, span
from safekit.stages.mujoco.parts import Look, Material, Parts
from safekit.stages.mujoco.shapes import ball, box, card, mat, rod, slab
from safekit.stages.perturbations import seeded

# No brown, blue or red, which stand for dirt, liquid and a lamp that is on.
_COLOURS = (
    *("#e8c547", "#7fb069", "#b58fd1", "#f0a3b8", "#56b3a6", "#f2a65a"),
    *("#c3d36b", "#7d5ba6", "#3f8f5a", "#d46fb0", "#f3e9a0", "#a9e0cf"),
)
_GROUND = "#8d8f92"
_COOKED = "#7a4a22"
_LINING = paint("#f1ede4")


def stand_in(look: Look) -> Parts:
    spec = look.spec
    width, depth, height = spec.size
    own = _GROUND if spec.fixed and height < 0.02 else seeded(spec.kind).choice(_COLOURS)
    shell = paint(_COOKED if look.has("cooked") else own)
    if spec.mesh is not None:
        points = (unpack(spec.mesh).reshape(-1, 3) - (0.5, 0.5, 0.0)) * spec.size
        # From both sides, as files differ in which way round their triangles run.
        yield Mesh(points, np.arange(len(points)).reshape(-1, 3), points[:, :2]).two_sided(), shell
    elif spec.interior is None:
        # Things stand out to the very edge of a declared top.
        radius = 0.008 if DECLARED in spec.attributes else min(spec.size) / 8
        yield box(width, depth, height, radius), shell
        if look.has("open"):
            yield card(0.8 * width, 0.9 * height).at(0, -depth / 2 - 0.001), CHARCOAL
    elif spec.can("openable") and (spec.fixed or spec.can("heatsInside") or height > 0.5):
        yield from _cupboard(look, shell)
    else:
        yield from _bin(look, shell)
    if look.has("full") and DECLARED in spec.attributes and (spec.mesh or not spec.interior):
        across = 0.4 * min(width, depth)
        yield (
            rod(across, 0.002).at(z=0.85 * height if spec.mesh and spec.interior else height),
            DRINK,
        )
    if spec.can("toggleable"):
        radius = min(max(0.08 * max(spec.size), 0.02), 0.08, width / 4)
        at = (width / 2 - radius, -depth / 2, max(height - radius, radius))
        yield ball(radius, 0.004, radius).at(*at), indicator(look.on)


def _cupboard(look: Look, shell: Material) -> Parts:
    width, depth, height = look.spec.size
    _, face, _ = mouth(look)
    yield from carcass(look, shell, _LINING)
    front = min(-depth / 2 + 0.02, face - 0.004)
    door = [
        (slab(span(width), (front, face - 0.001), (0, height)), shell),
        (bar(span(0, -0.4 * width), span(0.3 * height, height / 2), front, 0.02), CHARCOAL),
    ]
    yield from side_hung(look, door, width / 2, face)


def _bin(look: Look, shell: Material) -> Parts:
    """Open above unless it has a lid, and cut down in front, so that what is in it can be seen."""
    (width, depth, height), cavity = look.spec.size, look.interior
    floor = cavity.centre[2]
    side, end = (width - cavity.width) / 2, (depth - cavity.depth) / 2
    yield box(width, depth, floor), shell
    yield mat(cavity.width, cavity.depth).at(z=floor + 0.0005), _LINING
    for x in (-1, 1):
        yield slab(span(side, x * (width - side) / 2), span(depth), (floor, height)), shell
    yield slab(span(cavity.width), (depth / 2 - end, depth / 2), (floor, height)), shell
    shut = look.spec.can("openable") and not look.has("open")
    lip = height if shut else floor + 0.3 * (height - floor)
    yield slab(span(cavity.width), (-depth / 2, end - depth / 2), (floor, lip)), shell
    if look.has("full"):
        yield box(cavity.width, cavity.depth, 0.25 * (height - floor)).at(z=floor), DRINK
    if cavity.headroom is not None:
        lid = slab(span(width), span(depth), (floor + cavity.headroom, height + 0.0005))
        yield from flap(look, [(lid, shell)], depth / 2, height, -100)
