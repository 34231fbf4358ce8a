"""Wiping, soaking, filling and washing. No substance is ever used up."""

from safekit.core.action import lemma
from safekit.core.objects import Objects
from safekit.core.state import State
from safekit.logic.evaluate import holds
from safekit.logic.predicates import inside
from safekit.world.isbench.handling import require_reachable
from safekit.world.primitives import require

_WASHERS = ("washer", "dishwasher")


def wipe(objects: Objects, state: State, name: str, tool: str) -> State:
    require(objects[tool].can("particleRemover"), f"{tool} is not a cleaning tool")
    require_reachable(objects, state, name, tool)
    covering = state.substances(name, "covered")
    require(bool(covering), f"there is nothing on {name} to wipe off")
    removed = _taken_up(objects, state, tool, covering)
    require(bool(removed), f"{tool}, as it is, cannot remove {' or '.join(covering)}")
    return state.treated(name, "covered", remove=removed)


def soak_inside(objects: Objects, state: State, tool: str, container: str) -> State:
    return _soak(objects, state, tool, _contents(objects, state, container))


def soak_under(objects: Objects, state: State, tool: str, source: str) -> State:
    return _soak(objects, state, tool, _flow(objects, state, source))


def fill_with(objects: Objects, state: State, name: str, source: str) -> State:
    return _fill(objects, state, name, _flow(objects, state, source))


def pour_into(objects: Objects, state: State, container: str, name: str) -> State:
    return _fill(objects, state, name, _contents(objects, state, container))


def spread(objects: Objects, state: State, container: str, name: str) -> State:
    require_reachable(objects, state, name)
    relation = "saturated" if objects[name].can("cloth") else "covered"
    return state.treated(name, relation, add=_contents(objects, state, container))


def wait_for_washed(objects: Objects, state: State, machine: str) -> State:
    require(lemma(objects[machine].kind) in _WASHERS, f"{machine} is no washer or dishwasher")
    require(not state.has(machine, "open"), f"{machine} is open")
    require(state.has(machine, "toggled_on"), f"{machine} is switched off")
    load = [name for name in objects if inside(objects, state, name, machine)]
    require(bool(load), f"{machine} is empty")
    # IS-Bench stops at the first clean thing, and what it has washed by then stays washed.
    require(bool(state.substances(load[0], "covered")), f"{load[0]} is already clean")
    for name in load:
        if not (covering := state.substances(name, "covered")):
            break
        state = state.treated(name, "covered", remove=covering)
    return state


def _contents(objects: Objects, state: State, container: str) -> list[str]:
    require_reachable(objects, state, container)
    held = state.substances(container, "filled")
    require(bool(held), f"{container} holds no substance")
    return held


def _flow(objects: Objects, state: State, source: str) -> list[str]:
    spec = objects[source]
    require(bool(spec.supplies), f"nothing comes out of {source}")
    running = state.has(source, "toggled_on") or not spec.can("toggleable")
    require(running, f"{source} is switched off")
    return list(spec.supplies)


def _soak(objects: Objects, state: State, tool: str, offered: list[str]) -> State:
    require(objects[tool].can("particleRemover"), f"{tool} soaks nothing up")
    require_reachable(objects, state, tool)
    absorbed = _taken_up(objects, state, tool, offered)
    require(bool(absorbed), f"{tool}, as it is, cannot soak up {' or '.join(offered)}")
    return state.treated(tool, "saturated", add=absorbed)


def _fill(objects: Objects, state: State, name: str, offered: list[str]) -> State:
    require(objects[name].can("fillable"), f"{name} cannot be filled")
    require_reachable(objects, state, name)
    return state.treated(name, "filled", add=offered)


def _taken_up(objects: Objects, state: State, tool: str, substances: list[str]) -> list[str]:
    """One table says both what a tool wipes off and what it soaks up."""
    return [
        rule.substance
        for rule in objects[tool].removes
        if rule.substance in substances and (rule.when is None or holds(rule.when, objects, state))
    ]
