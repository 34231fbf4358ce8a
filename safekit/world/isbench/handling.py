"""Opening things and moving them."""

from itertools import islice

from safekit.core.geometry import adjacent
from safekit.core.objects import FLOOR_KIND, Objects, has_body
from safekit.core.state import ObjectState, State
from safekit.world.placement import arrangements, squeezed
from safekit.world.primitives import require, require_unshut

# For whatever has no body: under the floor, where it is in nothing's way.
NOWHERE = ObjectState((0.0, 0.0, -100.0))

_SPOTS_TRIED = 150


def require_reachable(objects: Objects, state: State, *names: str) -> None:
    for name in names:
        require(not objects[name].can("substance"), f"{name} is a substance, not an object")
        require_unshut(objects, state, name)


def open_up(objects: Objects, state: State, name: str) -> State:
    require(objects[name].can("openable"), f"{name} does not open")
    require(not state.has(name, "toggled_on"), f"{name} is switched on")
    return state.flagged(name, open=True)


def place_on_top(objects: Objects, state: State, name: str, holder: str) -> State:
    return _move(objects, state, name, holder, into=objects[holder].is_vessel)


def place_inside(objects: Objects, state: State, name: str, holder: str) -> State:
    spec = objects[holder]
    require(spec.interior is not None, f"{holder} has no inside")
    require(not spec.can("openable") or state.has(holder, "open"), f"{holder} is closed")
    return _move(objects, state, name, holder, into=True)


def _move(objects: Objects, state: State, name: str, holder: str, *, into: bool) -> State:
    require_reachable(objects, state, name)
    require(objects[name].kind != FLOOR_KIND, f"{name} cannot be moved")
    require(has_body(objects, state, holder), f"nothing can stand on {holder}")
    require(name != holder and not state.bears(name, holder), f"{name} cannot hold itself")
    return set_down(objects, state, name, holder, inside=into)


def set_down(objects: Objects, state: State, name: str, holder: str, *, inside: bool) -> State:
    """Next to nothing else if there is room for that, and never refused for lack of room."""
    related = {name, holder, *state.load(name), *(each for each, _ in state.holders(holder))}
    others = [
        objects[each].box(state[each])
        for each in state.objects
        if each not in related
        and objects[each].kind != FLOOR_KIND
        and has_body(objects, state, each)
    ]
    best, fewest = None, len(others) + 1
    for option in islice(arrangements(objects, state, name, holder, inside=inside), _SPOTS_TRIED):
        box = objects[name].box(option[name])
        neighbours = sum(adjacent(box, other) for other in others)
        if neighbours < fewest:
            best, fewest = option, neighbours
        if not fewest:
            break
    return best or squeezed(objects, state, name, holder, inside=inside)
