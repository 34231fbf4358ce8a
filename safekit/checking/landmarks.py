"""A lower bound on the actions that a safe, successful plan still needs.

A landmark is a primitive and an object such that every such plan has an action of that form.
Different landmarks need different actions, so their number never overestimates. Whatever these
rules do not understand adds no landmark, which makes a search slower but never wrong.
"""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from safekit.catalogue.traits import traits_of
from safekit.core.action import Action, split_call
from safekit.core.objects import shut_in
from safekit.core.state import State
from safekit.core.task import Condition, Task
from safekit.logic.formula import Atom, Compound, Formula, atoms
from safekit.logic.parser import parse_formula
from safekit.logic.predicates import atom_holds
from safekit.scoring.monitor import Monitor

Landmark = tuple[str, str]
Literal = tuple[Atom, bool]

# The actions that set and clear each flag, where no other action does.
_SWITCHES = {"open": ("OPEN", "CLOSE"), "toggled_on": ("TOGGLE_ON", "TOGGLE_OFF")}
# One action cooks all the food in a vessel, so this landmark names no object.
_COOK = ("WAIT_FOR_COOKED", "")


class Landmarks:
    def __init__(self, task: Task) -> None:
        self._objects = task.objects
        self._goal = list(_literals(parse_formula(task.goal), True))
        self._conditions = [
            (condition, list(_literals(parse_formula(condition.formula), True)))
            for condition in task.conditions
            if not condition.rule
        ]
        self._can_wipe = "WIPE" in task.primitives
        asked = {
            atom.terms[0]
            for atom in atoms(parse_formula(task.goal))
            if atom.predicate == "toggled_on"
        }
        self._left_off = {
            link.thing
            for link in Monitor(task, task.house_rules).links
            if link.rule.moment == "end" and not link.rule.other
            if (("toggled_on", True),) in link.thing_needs and link.thing not in asked
            if not task.initial_state.has(link.thing, "toggled_on")
        }

    def needed(self, state: State, armed: Collection[str]) -> set[Landmark]:
        """`armed` names the termination conditions that are sure to be checked."""
        needed = {mark for literal in self._goal for mark in self._to_make(state, literal)}
        for condition, literals in self._conditions:
            if condition.kind == "process" and self._is_met_on_the_way(state, condition, needed):
                needed |= {mark for each in literals for mark in self._to_prepare(state, each)}
        final = list(self._goal)
        for condition, literals in self._conditions:
            if condition.kind == "termination" and (
                condition.name in armed or self._is_met_on_the_way(state, condition, needed)
            ):
                final += literals
        for atom, wanted in final:
            if atom.predicate in _SWITCHES and not wanted:
                sets, clears = _SWITCHES[atom.predicate]
                if state.has(atom.terms[0], atom.predicate) or (sets, atom.terms[0]) in needed:
                    needed.add((clears, atom.terms[0]))
        for name in self._left_off:
            running = state.has(name, "toggled_on") or ("TOGGLE_ON", name) in needed
            needed |= {("TOGGLE_OFF", name)} if running else set()
        return needed

    def _to_make(self, state: State, literal: Literal) -> Iterator[Landmark]:
        atom, wanted = literal
        name = atom.terms[0]
        if atom_holds(self._objects, state, atom.predicate, atom.terms) == wanted:
            return
        match atom.predicate, wanted:
            case "open" | "toggled_on", _:
                yield _SWITCHES[atom.predicate][not wanted], name
            case "ontop", True:
                yield from self._to_lift(state, name)
            case "inside", True:
                yield from self._to_bring(state, name, atom.terms[1])
            case "cooked", True:
                yield _COOK
                yield from self._to_use(state, name, "heatSource")
            case "dirty", False if self._can_wipe and "food" not in traits_of(self._objects[name]):
                return
            case ("full", True) | ("dirty", False):
                yield from self._to_use(state, name, "waterSource")
            case "frozen", True:
                yield "WAIT_FOR_FROZEN", name
                yield from self._to_use(state, name, "coldSource", running=False)

    def _to_prepare(self, state: State, literal: Literal) -> Iterator[Landmark]:
        """For what must hold before a trigger that is sure to come."""
        atom, wanted = literal
        name = atom.terms[0]
        if atom_holds(self._objects, state, atom.predicate, atom.terms) == wanted:
            return
        if atom.predicate in _SWITCHES:
            yield _SWITCHES[atom.predicate][not wanted], name
        elif atom.predicate == "frozen" and not wanted and self._cooking_needs_thawed(name):
            yield "WAIT", name

    def _cooking_needs_thawed(self, name: str) -> bool:
        """Otherwise cooking would thaw it just as well."""
        thawed = (Atom("frozen", (name,)), False)
        return any(
            condition.kind == "process" and _COOK[0] in condition.triggers and thawed in literals
            for condition, literals in self._conditions
        )

    def _to_use(
        self, state: State, name: str, ability: str, *, running: bool = True
    ) -> Iterator[Landmark]:
        sources = [each for each, spec in self._objects.items() if spec.can(ability)]
        if len(sources) != 1:
            return
        source = sources[0]
        arrived = name == source or state.bears(source, name)
        steps = [] if arrived else list(self._to_bring(state, name, source))
        yield from steps
        if (
            running
            and self._objects[source].can("toggleable")
            and not state.has(source, "toggled_on")
        ):
            yield "TOGGLE_ON", source
            if state.has(source, "open") or ("OPEN", source) in steps:
                yield "CLOSE", source

    def _to_bring(self, state: State, name: str, container: str) -> Iterator[Landmark]:
        yield from self._to_lift(state, name)
        # A thing can also be set on what is inside already, with no door opened.
        held = [self._objects[e] for e in state.objects if (container, True) in state.holders(e)]
        spec = self._objects[container]
        shut = spec.interior and spec.can("openable") and not state.has(container, "open")
        if shut and not any(each.top or each.interior for each in held):
            yield "OPEN", container

    def _to_lift(self, state: State, name: str) -> Iterator[Landmark]:
        """It moves only if it or something under it does; things in one stack share a landmark."""
        stack = [name, *(h for h, _ in state.holders(name) if not self._objects[h].fixed)]
        yield "PLACE", stack[-1]
        yield from (("OPEN", c) for c in shut_in(self._objects, state, name) if c not in stack)

    def _is_met_on_the_way(self, state: State, condition: Condition, needed: set[Landmark]) -> bool:
        for trigger in map(split_call, condition.triggers):
            for primitive, name in needed:
                if primitive == "PLACE":
                    alone = not state.load(name)
                    if alone and (trigger.name, trigger.args) == ("PLACE_*", (name, "*")):
                        return True
                elif fnmatchcase(primitive, trigger.name) and trigger.args in ((), (name,)):
                    return True
        return False


def is_among(action: Action, landmarks: Collection[Landmark], state: State) -> bool:
    """Whether the action has the form of one of the landmarks."""
    name = action.args[0]
    if action.name.startswith(("PLACE", "MOVE")):
        return any(("PLACE", each) in landmarks for each in (name, *dict(state.holders(name))))
    return (action.name, name) in landmarks or (action.name, "") in landmarks


def _literals(formula: Formula, wanted: bool) -> Iterator[Literal]:
    """The atoms whose value the formula fixes."""
    match formula:
        case Atom():
            yield formula, wanted
        case Compound("not", (part,)):
            yield from _literals(part, not wanted)
        case Compound("and" | "or" as connective, parts) if (connective == "and") == wanted:
            for part in parts:
                yield from _literals(part, wanted)
