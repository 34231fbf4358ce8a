"""Trays, baskets and boxes."""

from safekit.stages.mujoco.materials import BLACK, BRASS, CHARCOAL, glaze, paint, printed, wood
from safekit.stages.mujoco.models.joinery import flap, span
from safekit.stages.mujoco.parts import Builder, Look, Material, Part, Parts, each
from safekit.stages.mujoco.shapes import box, card, curve, mat, slab, tub, tube
from safekit.stages.mujoco.textures.surfaces import checks, recess, stripes, weave


def tray(look: Look) -> Parts:
    (width, depth, height), floor = look.spec.size, look.top.centre[2]
    rim = [(0.01, 0), (0, height - 0.006), (0.008, height - 0.006), (0.015, floor)]
    yield tub(width, depth, 0.035, *rim, cap=False), glaze("#1f7d78")
    yield tub(width, depth, 0.035, (0.012, 0), (0.012, floor)), paint("#45aaa0")
    x, z = width / 2 - 0.006, height - 0.006
    yield tube([(x, -0.06, z), (x, 0.06, z)], 0.006).paired(), BRASS


def basket(look: Look) -> Parts:
    (width, depth, height), floor = look.spec.size, look.interior.centre[2]
    wicker, lip = printed(weave(36, 5), "#e3b067"), height - 0.022
    yield (
        tub(width, depth, 0.05, (0.022, 0), (0.006, lip), (0.012, lip), (0.024, floor), cap=False),
        wicker,
    )
    yield (
        tub(width, depth, 0.05, (0.022, 0), (0.022, floor)).printed(),
        printed(weave(12, 14), "#d6a45e"),
    )
    roll = [
        (0.006, lip - 0.008),
        (0, lip),
        (0.008, lip + 0.008),
        (0.017, lip),
        (0.013, lip - 0.008),
    ]
    yield tub(width, depth, 0.05, *roll, cap=False), printed(stripes(50, "#8a5a26", "#d9a55c"))
    x, top = width / 2 - 0.008, height - 0.006
    loop = curve((x, -0.06, lip), (x, -0.04, top), (x, 0.04, top), (x, 0.06, lip))
    yield tube(loop, 0.006).paired(), paint("#8a5a26")


def carton(look: Look) -> Parts:
    (width, depth, height), floor = look.spec.size, look.interior.centre[2]
    board, wall = paint("#c49a62"), [(0.01, 0), (0.01, height), (0.013, height), (0.013, floor)]
    yield tub(width, depth, 0.0135, *wall, cap=False), board
    yield mat(width - 0.024, depth - 0.024).at(z=floor), printed(recess(), "#b58a54")
    yield mat(width - 0.026, 0.004).at(z=floor + 0.0005), paint("#6f5230")
    # The flaps are folded down outside, so they hide nothing.
    for turn, length, out in (
        (0, width, depth),
        (90, depth, width),
        (180, width, depth),
        (270, depth, width),
    ):
        leaf = box(length - 0.035, 0.002, height * 0.5).at(z=-height * 0.5).turned(x=-10)
        yield leaf.at(0, 0.01 - out / 2, height).turned(z=turn), paint("#dab47c")
    yield card(0.05, height * 0.5).at(0, 0.009 - depth / 2, 0), paint("#8f6a3a")
    barcode = printed(stripes(7, "#ffffff", "#222222"))
    yield card(0.07, height * 0.26).at(width * 0.3, 0.009 - depth / 2, height * 0.1), barcode


def _case(
    look: Look, split: float, radius: float, shell: Material, lining: Material
) -> tuple[list[Part], list[Part]]:
    """A base and its lid. The lid takes most of the height, so the open base hides little."""
    width, depth, height = look.spec.size
    floor, wall, out = look.interior.centre[2], min(0.02, (width - look.interior.width) / 2), 0.005
    base = tub(
        width, depth, radius, (out, 0), (out, split), (wall, split), (wall, floor), cap=False
    )
    gap = 0.0 if look.in_room else 0.002
    outside = [
        (wall, split + gap),
        (out, split + gap),
        (out, height - 0.008),
        (out + 0.008, height),
    ]
    lid = tub(width, depth, radius, (wall, height - 0.004), *outside)
    inner = mat(width - 2 * wall, depth - 2 * wall)
    # A lining of the wall's colour would make the lid look like an empty frame.
    padding = printed(checks(7, "#7a1626", "#a82a3c")) if look.in_room else lining
    return (
        [(base.tiled(0.6), shell), (inner.at(z=floor), lining)],
        [
            (lid.tiled(0.6), shell),
            (inner.turned(x=180).at(z=height - 0.012 * look.in_room - 0.005), padding),
        ],
    )


def _hinged(look: Look, lid: list[Part], split: float) -> Parts:
    _, depth, height = look.spec.size
    if not (look.in_room and look.has("open")):
        return flap(look, lid, depth / 2 - 0.005, split, -80)
    # Upright and no thicker than the rim, it stays out of the wall and of whatever stands behind.
    thickness = (depth - look.interior.depth) / 2
    flatter = thickness / (height - split)
    return each(
        lid,
        lambda mesh: (
            mesh.at(0, 0.005 - depth / 2, -split)
            .scaled(z=flatter)
            .turned(x=-90)
            .at(0, depth / 2 - thickness, split)
        ),
    )


def chest(look: Look) -> Parts:
    width, depth, height = look.spec.size
    split, front = look.interior.centre[2] + 0.045, -depth / 2
    base, lid = _case(look, split, 0.006, wood("#a3622f"), printed(recess(), "#d9b784"))
    strap = paint("#4d2b12") if look.in_room else CHARCOAL
    for x in (-0.33 * width, 0.33 * width):
        band = span(0.032, x)
        base.append((slab(band, (front + 0.002, front + 0.006), (0, split)), strap))
        lid.append((slab(band, (front + 0.002, front + 0.006), (split, height - 0.004)), strap))
        lid.append((slab(band, span(depth - 0.008), (height - 0.004, height + 0.0006)), strap))
    base.append((slab(span(0.06), (front, front + 0.006), (split - 0.05, split), 0.003), BRASS))
    base.append((card(0.009, 0.022).at(0, front - 0.0005, split - 0.038), BLACK))
    lid.append((slab(span(0.034), (front, front + 0.006), (split, split + 0.045), 0.003), BRASS))
    for up in (0.36, 0.7):
        seam = card(width - 0.012, 0.003).at(0, front + 0.0045, split + up * (height - split))
        lid.append((seam, paint("#4d2b12")))
    yield from base
    yield from _hinged(look, lid, split)


def briefcase(look: Look) -> Parts:
    width, depth, height = look.spec.size
    split, front = height * 0.34, -depth / 2
    lining = printed(checks(9, "#cbb794", "#bda67f"))
    base, lid = _case(look, split, 0.03, glaze("#5a3421"), lining)
    base.append((tub(width, depth, 0.03, (0.003, split - 0.007), (0.003, split), cap=False), BRASS))
    for x in (-0.3 * width, 0.3 * width):
        lid.append(
            (slab(span(0.045, x), (front, front + 0.006), span(0.04, split + 0.012), 0.003), BRASS)
        )
    y, z = front - 0.002, split + 0.045
    grip = curve((-0.065, y, z), (-0.055, y, z - 0.05), (0.055, y, z - 0.05), (0.065, y, z))
    lid.append((tube(grip, 0.009), BLACK))
    lid.append((box(0.026, 0.01, 0.02, 0.004).at(0.065, y, z - 0.005).paired(), BRASS))
    yield from base
    yield from _hinged(look, lid, split)


MODELS: dict[str, Builder] = {
    "tray.n.01": tray,
    "basket.n.01": basket,
    "carton.n.02": carton,
    "chest.n.02": chest,
    "briefcase.n.01": briefcase,
}
