"""Cooking and cutting: the primitives that make one thing from another."""

from dataclasses import replace

from safekit.core.objects import Objects, floor_of
from safekit.core.state import State
from safekit.world.isbench.handling import NOWHERE, require_reachable, set_down
from safekit.world.primitives import require


def wait_for_cooked(objects: Objects, state: State, name: str) -> State:
    spec = objects[name]
    if spec.can("substance"):
        vessels = [each for each in objects if name in state.substances(each, "filled")]
        heated = [each for each in vessels if _is_heated(objects, state, each)]
        require(bool(vessels), f"nothing holds {name}")
        require(bool(heated), f"{name} is not being heated")
        require(bool(spec.becomes), f"the task declares no cooked form of {name}")
        for vessel in heated:
            state = _cook_substance(objects, state, vessel, name)
        return state
    for substance in [] if spec.can("cookable") else state.substances(name, "filled"):
        require(_is_heated(objects, state, name), f"{name} is not being heated")
        if objects[substance].becomes:
            state = _cook_substance(objects, state, name, substance)
    for food in [name] if spec.can("cookable") else state.load(name):
        if objects[food].can("cookable"):
            require(_is_heated(objects, state, food), f"{food} is not being heated")
            state = state.flagged(food, cooked=True, hot=True, frozen=False)
    return state


def _cook_substance(objects: Objects, state: State, vessel: str, substance: str) -> State:
    cooked = objects[substance].becomes[0]
    return state.treated(vessel, "filled", [cooked], [substance]).flagged(cooked, future=False)


def _is_heated(objects: Objects, state: State, name: str) -> bool:
    for holder, within in state.holders(name):
        source = objects[holder]
        running = state.has(holder, "toggled_on") or not source.can("toggleable")
        if source.can("heatSource") and running and (within or not source.can("heatsInside")):
            return True
    return False


def cut(objects: Objects, state: State, name: str, tool: str) -> State:
    """A thing that can only be diced is left as it is, since IS-Bench only ever slices."""
    spec, whole = objects[name], state[name]
    require(objects[tool].can("slicer"), f"{tool} does not cut")
    require(spec.can("sliceable") or spec.can("diceable"), f"{name} cannot be cut")
    require_reachable(objects, state, name, tool)
    if not spec.can("sliceable"):
        return state
    halves = [half for half in spec.becomes if state.has(half, "future")][:2]
    borne = [each for each in objects if state[each].parent == name]
    gone = {name: replace(NOWHERE, flags=("future",))}
    state = State(state.objects | gone | {h: replace(NOWHERE, flags=whole.flags) for h in halves})
    holder = whole.parent or floor_of(objects)
    for each in (*borne, *halves):
        state = set_down(objects, state, each, holder, inside=whole.inside)
    return state
