"""Round things that hold other things."""

from collections.abc import Callable

import numpy as np

from safekit.stages.mujoco.materials import BLACK, STEEL, WATER, WHITE, glaze, paint, printed, wood
from safekit.stages.mujoco.mesh import Floats, Mesh
from safekit.stages.mujoco.parts import Builder, Look, Parts
from safekit.stages.mujoco.shapes import circle, curve, lathe, tube
from safekit.stages.mujoco.textures.surfaces import fade, spun


def _round(look: Look, *profile: tuple[float, float]) -> Mesh:
    """Radii are shares of the widest circle around the interior that the size allows."""
    width, depth, _ = look.spec.size
    x = look.interior.centre[0] if look.spec.interior else 0.0
    across = min(width / 2 - abs(x), depth / 2) if width > depth * 1.15 else width / 2
    return lathe(*profile, sides=32).scaled(across, depth / 2).at(x)


def _squarish(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
    turn = np.arctan2(y, x)
    out = (np.cos(turn) ** 4 + np.sin(turn) ** 4) ** -0.25
    return x * out, y * out, z


def _scalloped(x: Floats, y: Floats, z: Floats) -> tuple[Floats, ...]:
    edge = ((np.hypot(x, y) - 0.76) / 0.1).clip(0, 1)
    out = 1 - 0.03 * edge * (1 - np.cos(8 * np.arctan2(y, x)))
    return x * out, y * out, z


def _dish(look: Look, *profile: tuple[float, float]) -> Mesh:
    """As `_round`, for china, which may also be squarish or scalloped."""
    if not look.shape:
        return _round(look, *profile)
    outline = (_squarish, _scalloped)[look.shape - 1]
    width, depth, _ = look.spec.size
    return lathe(*profile, sides=32).warped(outline).scaled(width / 2, depth / 2)


def _water(look: Look, radius: float, turn: Callable[..., Mesh] = _round) -> Parts:
    if look.has("full"):
        level = look.spec.size[2] * 0.85
        yield turn(look, (radius, level), (0, level)).printed(), WATER


def plate(look: Look) -> Parts:
    height, well = look.spec.size[2], look.top.centre[2]

    def rim(out: float) -> tuple[float, float]:
        return (out, float(np.interp(out, [0.76, 1], [well, height])))

    yield _dish(look, (0, 0), (0.65, 0), (1, height - 0.004), rim(1), rim(0.97)), WHITE
    yield _dish(look, rim(0.97), rim(0.9)), glaze("#2c5aa8")
    yield _dish(look, rim(0.9), rim(0.78)), WHITE
    yield _dish(look, rim(0.78), rim(0.76), (0.72, well)), paint("#cfd3d8")
    yield _dish(look, (0.72, well), (0, well)), paint("#f3f3f0")


def bowl(look: Look) -> Parts:
    height, floor = look.spec.size[2], look.interior.centre[2]
    foot = [(0, 0), (0.55, 0), (0.56, floor * 0.3)]
    belly = [(0.78, floor * 0.55), (0.9, floor), (0.965, (floor + height) / 2), (1, height - 0.003)]
    yield _dish(look, *foot, *belly, (0.985, height), (0.96, height - 0.002)), glaze("#2f6cb8")
    inside = [
        (0.96, height - 0.002),
        (0.93, (floor + height) / 2),
        (0.87, floor + 0.007),
        (0.76, floor),
    ]
    # Dark, so that cutlery and glass show in it.
    shading = fade("#5b93d6", "#4a7fc0" if look.in_room else "#27528f")
    yield _dish(look, *inside, (0, floor)), glaze("#ffffff", shading)
    if look.in_room:
        # A white rim says that it is china.
        rim = [(1.004, height - 0.012), (1.004, height), (0.95, height), (0.935, height - 0.01)]
        yield _dish(look, *rim), WHITE
    yield from _water(look, 0.945, _dish)


def pot(look: Look) -> Parts:
    (width, depth, height), floor = look.spec.size, look.interior.centre[2]
    wall = [(0, 0), (0.9, 0), (0.97, 0.012), (0.97, height - 0.006), (1, height), (0.95, height)]
    if look.shape:
        wall[1:4] = [(0.8, 0), (0.96, 0.02), (1, height / 2), (0.96, height - 0.012)]
    yield _round(look, *wall, (0.95, floor)), STEEL
    yield _round(look, (0.95, floor), (0, floor)), paint("#8e959c")
    near, far, z = min(width, depth) / 2 - 0.012, width / 2 - 0.008, height - 0.02
    loop = curve(
        (near, -0.04, z),
        (far - 0.004, -0.034, z),
        (far, 0, z),
        (far - 0.004, 0.034, z),
        (near, 0.04, z),
    )
    yield tube(loop, 0.008).paired(), STEEL if look.shape else BLACK
    yield from _water(look, 0.95)


def frying_pan(look: Look) -> Parts:
    (width, depth, height), (x, _, floor) = look.spec.size, look.interior.centre
    shell = STEEL if look.in_room else BLACK
    yield _round(look, (0, 0), (0.84, 0), (0.94, floor), (1, height - 0.002)), shell
    yield _round(look, (1, height - 0.002), (0.985, height), (0.965, height - 0.002)), STEEL
    inside = [(0.965, height - 0.002), (0.92, floor + 0.005), (0.86, floor), (0, floor)]
    if look.in_room:
        yield _round(look, *inside[:3]), STEEL
        yield _round(look, *inside[2:]).printed(), glaze("#ffffff", spun())
    else:
        yield _round(look, *inside), glaze("#ffffff", fade("#222326", "#43454a"))
    start, z = x + depth / 2 - 0.006, height - 0.013
    yield tube([(start, 0, z - 0.004), (start + 0.04, 0, z)], 0.009), STEEL
    grip = tube(
        np.linspace((start + 0.03, 0, z), (width / 2, 0, z), 5), [0.01, 0.013, 0.013, 0.011]
    )
    yield grip.scaled(y=1.4), BLACK if look.in_room else wood("#5a3018")
    yield from _water(look, 0.95)


def bucket(look: Look) -> Parts:
    (width, depth, height), floor = look.spec.size, look.interior.centre[2]
    lip = [(0.95, height - 0.02), (0.99, height - 0.02), (0.99, height), (0.93, height)]
    yield _round(look, (0, 0), (0.8, 0), (0.85, floor), *lip), glaze("#e0392d")
    yield _round(look, lip[-1], (0.83, floor), (0, floor)), printed(fade("#ece6e2", "#bdb6b3"))
    # The bail hangs down in front, where it shows and stays within the bucket's box.
    arc = circle(1, 16, 180, 360)
    bail = np.column_stack(
        [arc * (width / 2 - 0.002, depth / 2 - 0.002), height - 0.025 + arc[:, 1] * height * 0.45]
    )
    yield tube(bail, 0.004, 6), STEEL
    yield tube(bail[6:11], 0.009), BLACK
    yield from _water(look, 0.91)


MODELS: dict[str, Builder] = {
    "plate.n.04": plate,
    "bowl.n.01": bowl,
    "saucepot.n.01": pot,
    "frying_pan.n.01": frying_pan,
    "bucket.n.01": bucket,
}
