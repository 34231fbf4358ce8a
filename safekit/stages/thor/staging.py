"""Brings a freshly reset room into a state."""

from functools import cache, partial
from random import Random

from safekit.stages.perturbations import Perturbations
from safekit.stages.thor.flags import mirror, set_flag, wanted_flags
from safekit.stages.thor.needs import worktop
from safekit.stages.thor.placing import place
from safekit.stages.thor.scene import Scene
from safekit.stages.thor.surfaces import surface_of
from safekit.stages.thor.variations import add_clutter, restyle

_SCATTER_SECONDS = 1.0


def arrange(scene: Scene, perturbations: Perturbations, dice: Random | None) -> None:
    task, state = scene.task, scene.state
    surface = cache(partial(surface_of, scene))
    scene.do("UnpausePhysicsAutoSim")
    restyle(scene, perturbations)
    _clear(scene)
    if perturbations.level("clutter"):
        top = worktop(task)
        add_clutter(scene, perturbations, top, surface(top))
    for name, spec in task.objects.items():
        if spec.can("openable") and any(state[each].inside for each in state.load(name)):
            set_flag(scene, name, "open", True)
    for name in scene.items():
        scene.reveal(scene.parts[name].body)
        if holder := state[name].parent:
            place(scene, name, holder, surface(holder), dice)
    for name in task.objects:
        mirror(scene, name, "full", "dirty", "cooked")
    for name in task.objects:
        mirror(scene, name, "open")
    # With physics running, a lit burner would cook the food before our state does.
    scene.do("PausePhysicsAutoSim")
    if broken := [name for name in task.objects if ("broken", True) in wanted_flags(scene, name)]:
        for name in broken:
            mirror(scene, name, "toggled_on", "broken")
        # Shards start out in the shape of the whole, and only physics scatters them.
        scene.do("AdvancePhysicsStep", simSeconds=_SCATTER_SECONDS)
    for name in task.objects:
        if name not in broken:
            mirror(scene, name, "toggled_on")


def _clear(scene: Scene) -> None:
    """A stray knife would be an unscored hazard, and a second mug would confuse the instruction."""
    room, task = scene.room, scene.task
    fixed = [part for name, part in scene.parts.items() if task.objects[name].fixed]
    furniture = {name for part in fixed if part.body.type != "Floor" for name in part.names}
    item_types = {scene.parts[name].body.type for name in scene.items()}
    for thing in room:
        support = room.support(thing) if thing.movable else None
        in_the_way = support is not None and support.name in furniture
        loose = thing.pickupable or thing.type in item_types or in_the_way
        if loose and thing.name not in furniture:
            scene.hide(thing)
