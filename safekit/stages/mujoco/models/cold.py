"""The fridge and the freezer."""

from safekit.stages.mujoco.materials import CHARCOAL, STEEL, WHITE, glaze, paint, printed, veil
from safekit.stages.mujoco.models.joinery import bar, carcass, mouth, side_hung, span
from safekit.stages.mujoco.parts import Builder, Look, Material, Part, Parts
from safekit.stages.mujoco.shapes import Span, card, lathe, mat, slab
from safekit.stages.mujoco.textures import surfaces
from safekit.stages.mujoco.textures.pictures import snowflake

_CLEAR_PLASTIC = glaze("#b5d3e3")


def _door(look: Look, z: Span, grip: Span, finish: Material) -> list[Part]:
    width, depth, _ = look.spec.size
    face = mouth(look)[1]
    gap = face + depth / 2
    front = face - 0.6 * gap
    return [
        (slab(span(width), (front, face), z, 0.014), finish),
        (bar(span(0, 0.06 - width / 2), grip, front, 0.4 * gap, 0.011), STEEL),
    ]


def _bins(look: Look, z: Span, rows: int) -> Parts:
    across, face, _ = mouth(look)
    pitch = (z[1] - z[0]) / rows
    for row in range(rows):
        low = z[0] + row * pitch
        yield slab(across, (face - 0.006, face), (low, low + pitch - 0.02)), _CLEAR_PLASTIC
        yield slab(span(0.2), (face - 0.012, face), span(0.02, low + pitch - 0.05)), WHITE


def fridge(look: Look) -> Parts:
    width, _, height = look.spec.size
    (left, right), face, (floor, roof) = mouth(look)
    split, finish = floor * 0.7, glaze("#dfe3e6")
    lining = Material("#c3d6e2", glow=0.12)
    yield from carcass(look, finish, lining, ceiling=max(roof, height - 0.06))
    yield from _bins(look, (split + 0.03, floor - 0.01), 1)
    if roof < height - 0.15:
        deep = look.interior.depth / 2
        yield mat(right - left, deep).at(0, face + 1.5 * deep, roof + 0.01), veil(surfaces.pane())
        yield slab((left, right), span(0.01, face + deep), (roof, roof + 0.012)), WHITE
    upper = _door(look, (split + 0.006, height), (split + 0.12, split + 0.62), finish)
    front = upper[0][0].bounds[0][1] - 0.001
    upper.append(
        (slab(span(0.17, 0.06), (front - 0.003, front), span(0.25, height * 0.66), 0.01), CHARCOAL)
    )
    upper.append((card(0.12, 0.04).at(0.06, front - 0.004, height * 0.66 + 0.06), paint("#7fc4f5")))
    if look.has("open"):
        for z in (floor - 0.1, floor + 0.2, floor + 0.48):
            upper.append(
                (slab(span(width - 0.14), (face, face + 0.035), (z, z + 0.07)), _CLEAR_PLASTIC)
            )
    yield from side_hung(look, upper, width / 2, face)
    yield _door(look, (0.04, split - 0.006), (0, 0.1), finish)[0]
    yield bar(span(width - 0.16), span(0, split - 0.08), front, 0.027, 0.011), STEEL
    yield card(width, split).at(0, face - 0.001, 0.01), CHARCOAL


def freezer(look: Look) -> Parts:
    width, _, height = look.spec.size
    (left, right), face, (floor, roof) = mouth(look)
    rime = Material("#ffffff", surfaces.mottle(9, "#8fbfe3", "#cfe6f7"), glow=0.1)
    yield from carcass(look, WHITE, rime)
    yield from _bins(look, (0.08, floor - 0.01), 3)
    for number in range(11):
        icicle = lathe((0, -0.018 - 0.009 * (number % 3)), (0.008, 0), sides=6)
        yield icicle.at(left + (right - left) * (number + 0.5) / 11, face + 0.009, roof), WHITE
    door = _door(look, (0.05, height), (height * 0.52, height * 0.84), WHITE)
    front = door[0][0].bounds[0][1] - 0.001
    door.append((card(0.2, 0.2).at(0.02, front, height * 0.68), printed(snowflake())))
    yield from side_hung(look, door, width / 2, face)
    yield card(width, 0.05).at(0, face - 0.001, 0), CHARCOAL


MODELS: dict[str, Builder] = {"electric_refrigerator.n.01": fridge, "deep-freeze.n.01": freezer}
