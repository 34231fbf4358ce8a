"""Mirrors doors, switches, liquids, dirt, cooking and breakage."""

from collections.abc import Iterator
from typing import Any

from safekit.core.errors import StagingError
from safekit.logic.predicates import FLAGS
from safekit.stages.thor.room import Thing
from safekit.stages.thor.scene import Scene
from safekit.stages.thor.stances import standing_room, teleport

# The action that sets each flag, and the one that clears it.
_ACTIONS = {
    "open": ("OpenObject", "CloseObject"),
    "toggled_on": ("ToggleObjectOn", "ToggleObjectOff"),
    "full": ("FillObjectWithLiquid", "EmptyLiquidFromObject"),
    "dirty": ("DirtyObject", "CleanObject"),
    "cooked": ("CookObject", None),
    "broken": ("BreakObject", None),
}
# Not every vessel has a model of each.
_LIQUIDS = ("water", "coffee", "wine")
_STEPS_BACK = 3


def wanted_flags(scene: Scene, name: str) -> Iterator[tuple[str, bool]]:
    """Each flag that the picture must get right. Temperature has no look, and is not among them."""
    spec, now, part = scene.task.objects[name], scene.state[name], scene.parts[name]
    for flag in _ACTIONS:
        if flag == "broken":
            if part.bearing(flag) and not spec.fixed:
                yield flag, "falls" in now.marks
        elif flag in now.flags:
            yield flag, True
        elif part.bearing(flag) and ((ability := FLAGS[flag]) is None or spec.can(ability)):
            yield flag, False


def mirror(scene: Scene, name: str, *flags: str) -> None:
    for flag, value in wanted_flags(scene, name):
        if flag in flags:
            set_flag(scene, name, flag, value)


def set_flag(scene: Scene, name: str, flag: str, value: bool) -> None:
    things = scene.parts[name].bearing(flag)
    action = _ACTIONS[flag][not value]
    if not things:
        raise StagingError(f"AI2-THOR cannot show {name} as {flag}")
    for thing in things:
        if action is None or (flag in scene.now(thing).flags) == value:
            continue
        for extra in _tries(scene, action, thing):
            if scene.attempt(action, thing, forceAction=True, **extra):
                break
        else:
            raise StagingError(f"{action} failed on {name}")


def _tries(scene: Scene, action: str, thing: Thing) -> Iterator[dict[str, Any]]:
    if action == "FillObjectWithLiquid":
        yield from ({"fillLiquid": liquid} for liquid in _LIQUIDS)
        return
    yield {}
    if action in _ACTIONS["open"]:
        # A door that would hit the agent does not move, even when forced.
        for spot in standing_room(scene, thing)[::-1][:_STEPS_BACK]:
            if teleport(scene, spot):
                yield {}
