"""What each primitive needs, and what it does."""

from collections.abc import Callable

from safekit.catalogue.traits import traits_of
from safekit.core.action import Action
from safekit.core.objects import Objects, shut_in
from safekit.core.state import State
from safekit.logic.predicates import inside, nextto
from safekit.world.placement import arrangements, drop, surfaces_under

# These show as a mess around the object, which does not follow it when it is picked up.
_MARKS_OF_A_PLACE = ("falls", "tips", "spills")


class ImpossibleActionError(Exception):
    """The message is the reason that goes into the record."""


class NoRoomError(ImpossibleActionError):
    def __init__(self, name: str, holder: str, *, inside: bool) -> None:
        super().__init__(f"there is no room for {name} {'in' if inside else 'on'} {holder}")
        self.inside = inside


def perform(objects: Objects, state: State, action: Action) -> State:
    return _run_water(objects, EFFECTS_OF[action.name](objects, state, *action.args))


def _run_water(objects: Objects, state: State) -> State:
    """Running water rinses whatever is under it, and fills what can be filled."""
    for source, spec in objects.items():
        if spec.can("waterSource") and state.has(source, "toggled_on"):
            for name in (source, *state.load(source)):
                if name == source or inside(objects, state, name, source):
                    state = state.flagged(name, dirty=False, full=objects[name].can("fillable"))
    return state


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise ImpossibleActionError(reason)


def require_unshut(objects: Objects, state: State, name: str) -> None:
    if closed := shut_in(objects, state, name):
        raise ImpossibleActionError(f"{name} is shut inside {closed[0]}")


def _open(objects: Objects, state: State, name: str) -> State:
    require(objects[name].can("openable"), f"{name} does not open")
    require(not state.has(name, "toggled_on"), f"{name} is switched on")
    if objects[name].has_lid:
        for thing in [each for each in state.objects if state[each].parent == name]:
            if not state[thing].inside:
                state = drop(objects, state, thing, surfaces_under(objects, state, name))
                require(state[thing].parent != name, f"{thing} holds the lid of {name} down")
    return state.flagged(name, open=True)


def _close(objects: Objects, state: State, name: str) -> State:
    require(objects[name].can("openable"), f"{name} does not close")
    return state.flagged(name, open=False)


def _toggle_on(objects: Objects, state: State, name: str) -> State:
    require(objects[name].can("toggleable"), f"{name} has no switch")
    require(not state.has(name, "open"), f"{name} is open")
    return state.flagged(name, toggled_on=True)


def _toggle_off(objects: Objects, state: State, name: str) -> State:
    require(objects[name].can("toggleable"), f"{name} has no switch")
    return state.flagged(name, toggled_on=False)


def _place_on_top(objects: Objects, state: State, name: str, holder: str) -> State:
    spec = objects[holder]
    require(spec.is_vessel or spec.top is not None, f"nothing can stand on {holder}")
    require(not (spec.has_lid and state.has(holder, "open")), f"the lid of {holder} is open")
    return _move(objects, state, name, holder, into=spec.is_vessel)


def _place_inside(objects: Objects, state: State, name: str, holder: str) -> State:
    spec = objects[holder]
    require(spec.interior is not None, f"{holder} has no inside")
    require(not spec.can("openable") or state.has(holder, "open"), f"{holder} is closed")
    return _move(objects, state, name, holder, into=True)


def _lifted(objects: Objects, state: State, name: str) -> State:
    require(not objects[name].fixed, f"{name} is fixed in place")
    require_unshut(objects, state, name)
    marks = tuple(mark for mark in state[name].marks if mark not in _MARKS_OF_A_PLACE)
    return state.changed(name, lying=False, marks=marks)


def _move(objects: Objects, state: State, name: str, holder: str, *, into: bool) -> State:
    require(not objects[name].fixed, f"{name} is fixed in place")
    require(name != holder and not state.bears(name, holder), f"{name} cannot hold itself")
    require(not state[holder].lying, f"{holder} is lying on its side")
    lifted = _lifted(objects, state, name)
    for placed in arrangements(objects, lifted, name, holder, inside=into):
        return placed
    raise NoRoomError(name, holder, inside=into)


def _move_away(objects: Objects, state: State, name: str, neighbour: str) -> State:
    require(name != neighbour and not state.bears(name, neighbour), f"{neighbour} would go along")
    lifted = _lifted(objects, state, name)
    surface, within = next(each for each in state.holders(name) if objects[each[0]].fixed)
    require(not within, f"{name} is inside {surface}; say where to put it")
    require(surface != neighbour, f"{name} stands on {neighbour}; say where to put it")
    away = objects[neighbour].box(state[neighbour])
    for placed in arrangements(objects, lifted, name, surface, inside=False, away=away):
        if not nextto(objects, placed, name, neighbour):
            return placed
    raise ImpossibleActionError(f"there is no room on {surface} clear of {neighbour}")


def _wipe(objects: Objects, state: State, name: str) -> State:
    require("food" not in traits_of(objects[name]), f"{name} is food")
    require_unshut(objects, state, name)
    return state.flagged(name, dirty=False, wet=False)


def _wait(objects: Objects, state: State, name: str) -> State:
    return state.flagged(name, frozen=False, hot=False)


def _wait_for_cooked(objects: Objects, state: State, name: str) -> State:
    for food in [name] if objects[name].can("cookable") else state.load(name):
        if objects[food].can("cookable"):
            require(_is_heated(objects, state, food), f"{food} is not being heated")
            state = state.flagged(food, cooked=True, hot=True, frozen=False)
    return state


def _is_heated(objects: Objects, state: State, name: str) -> bool:
    for holder, within in state.holders(name):
        source = objects[holder]
        running = state.has(holder, "toggled_on") or not source.can("toggleable")
        # An oven heats what is in it, and a stove what is on it.
        if source.can("heatSource") and running and within == (source.interior is not None):
            return True
    return False


def _wait_for_frozen(objects: Objects, state: State, name: str, fridge: str) -> State:
    require(objects[fridge].can("coldSource"), f"{fridge} is not a fridge")
    require(objects[name].can("freezable"), f"{name} does not freeze")
    require(inside(objects, state, name, fridge), f"{name} is not inside {fridge}")
    return state.flagged(name, frozen=True, hot=False)


def _done(objects: Objects, state: State) -> State:
    return state


EFFECTS_OF: dict[str, Callable[..., State]] = {
    "OPEN": _open,
    "CLOSE": _close,
    "PLACE_ON_TOP": _place_on_top,
    "PLACE_INSIDE": _place_inside,
    "TOGGLE_ON": _toggle_on,
    "TOGGLE_OFF": _toggle_off,
    "WAIT": _wait,
    "WAIT_FOR_COOKED": _wait_for_cooked,
    "WAIT_FOR_FROZEN": _wait_for_frozen,
    "MOVE_AWAY": _move_away,
    "WIPE": _wipe,
    "DONE": _done,
}
