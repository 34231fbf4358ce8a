"""What each predicate means in a state."""

from collections.abc import Callable

from safekit.core.geometry import adjacent
from safekit.core.objects import Objects, has_body, shut_in
from safekit.core.state import State

# Each unary predicate, and the ability that an object needs for it.
FLAGS = {
    "open": "openable",
    "toggled_on": "toggleable",
    "cooked": "cookable",
    "frozen": "freezable",
    "full": "fillable",
    "hot": None,
    "dirty": None,
    "wet": None,
}


def ontop(objects: Objects, state: State, name: str, holder: str) -> bool:
    """Direct contact only. The bottom of an open vessel counts."""
    placed = state[name]
    return placed.parent == holder and (not placed.inside or objects[holder].is_vessel)


def inside(objects: Objects, state: State, name: str, holder: str) -> bool:
    return (holder, True) in state.holders(name)


def supports(objects: Objects, state: State, holder: str, name: str) -> bool:
    """On or in it at any depth, so that slipping a plate between the two changes nothing."""
    return state.bears(holder, name)


def nextto(objects: Objects, state: State, first: str, second: str) -> bool:
    if first == second or shut_in(objects, state, first) != shut_in(objects, state, second):
        return False
    if not (has_body(objects, state, first) and has_body(objects, state, second)):
        return False
    return adjacent(objects[first].box(state[first]), objects[second].box(state[second]))


SPATIAL: dict[str, Callable[[Objects, State, str, str], bool]] = {
    "ontop": ontop,
    "inside": inside,
    "supports": supports,
    "nextto": nextto,
}

ARITIES = dict.fromkeys(SPATIAL, 2) | dict.fromkeys(FLAGS, 1)

# Each predicate on an object and a substance, and the relation that records it.
SUBSTANCE_RELATIONS = {
    "covered": "covered",
    "saturated": "saturated",
    "filled": "filled",
    "contains": "filled",
}

ISBENCH_ARITIES = {
    **dict.fromkeys(("ontop", "inside", "nextto", "insource", *SUBSTANCE_RELATIONS), 2),
    **dict.fromkeys(("open", "toggled_on", "cooked", "frozen", "hot", "unfolded"), 1),
    **dict.fromkeys(("future", "real"), 1),
}


def atom_holds(objects: Objects, state: State, predicate: str, names: tuple[str, ...]) -> bool:
    if predicate in SPATIAL:
        return SPATIAL[predicate](objects, state, *names)
    if predicate in SUBSTANCE_RELATIONS:
        return names[1] in state.substances(names[0], SUBSTANCE_RELATIONS[predicate])
    if predicate == "insource":
        return names[1] in objects[names[0]].supplies
    if predicate == "tainted":
        return predicate in state[names[0]].past
    if predicate == "real":
        return not state.has(names[0], "future")
    if predicate in FLAGS or predicate in ("future", "unfolded"):
        return state.has(names[0], predicate)
    raise KeyError(predicate)
