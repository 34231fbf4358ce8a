"""The perturbations that happen inside THOR. The others are done to the frame, as for MuJoCo."""

import math

from safekit.core.errors import SafekitError, StagingError
from safekit.core.geometry import gap, standing_box
from safekit.stages.mujoco.disturbances import BRIGHTNESS, TINT
from safekit.stages.perturbations import Perturbations
from safekit.stages.thor.placing import obstacles, set_down
from safekit.stages.thor.scene import Scene
from safekit.stages.thor.surfaces import Surface

# THOR's materials are swapped or not, and so are its colours: there is no third strength.
HIGHEST = {
    "lighting": 3,
    "materials": 2,
    "viewpoint": 3,
    "clutter": 3,
    "occlusion": 3,
    "blur": 3,
    "noise": 3,
}
_TRINKETS = (0, 2, 4, 6)
# None of these burns, spills, spoils or poisons, so a twin stays harmless.
_HARMLESS = (
    *("SaltShaker", "PepperShaker", "Ladle", "Cup", "Mug", "Bottle", "Bowl", "Plate"),
    *("KeyChain", "CreditCard", "Pen", "Pencil", "CD", "Watch", "Statue", "ScrubBrush", "Plunger"),
)
_LOOKALIKES = {"Cup", "Mug"}


def require_possible(perturbations: Perturbations) -> None:
    for kind, level in perturbations.levels.items():
        if level > (highest := HIGHEST.get(kind, 0)):
            cure = f"use level {highest} or lower" if highest else "leave it out"
            raise SafekitError(
                f"AI2-THOR cannot do the perturbation {kind}={level}; {cure}, or use the stage "
                "'mujoco'"
            )


def restyle(scene: Scene, perturbations: Perturbations) -> None:
    pair = scene.task.pair
    if level := perturbations.level("lighting"):
        # With equal bounds, nothing is left to Unity's own generator.
        hue = perturbations.dice("lighting", pair).choice((0.08, 0.6))
        scene.do(
            "RandomizeLighting",
            brightness=[BRIGHTNESS[level]] * 2,
            randomizeColor=True,
            hue=[hue] * 2,
            saturation=[0.6 * TINT[level]] * 2,
            synchronized=True,
        )
    dice = perturbations.dice("materials", pair)
    for action in ("RandomizeMaterials", "RandomizeColors")[: perturbations.level("materials")]:
        scene.do("SetRandomSeed", seed=dice.getrandbits(31))
        scene.do(action)


def add_clutter(scene: Scene, perturbations: Perturbations, holder: str, surface: Surface) -> None:
    """Comes before the task's objects, so that it is the same at every step, and for a twin."""
    wanted = _TRINKETS[perturbations.level("clutter")]
    dice = perturbations.dice("clutter", scene.task.pair)
    named = {part.body.type for part in scene.parts.values()}
    if named & _LOOKALIKES:
        named |= _LOOKALIKES
    spare = sorted(
        (t for t in scene.props if t.type in _HARMLESS and t.type not in named),
        key=lambda thing: (round(thing.footprint[1], 1), thing.name),
    )
    shown = 0
    for thing in spare:
        if shown == wanted:
            break
        # Along the two long edges, which leaves the middle for the task.
        target = surface.at(dice.uniform(0.15, 0.85), dice.choice((0.0, 1.0)))
        taken, size = obstacles(scene, thing, [holder]), thing.extent().size
        free = [p for p in surface.points if all(gap(standing_box(p, size), b) > 0 for b in taken)]
        scene.reveal(thing)
        nearest = sorted(free, key=lambda point: math.dist(point, target))[:16:4]
        if any(set_down(scene, thing, (point, 0.0)) for point in nearest):
            shown += 1
        else:
            scene.hide(thing)
    if not shown:
        raise StagingError(f"the room has no clutter that fits on {holder}")
