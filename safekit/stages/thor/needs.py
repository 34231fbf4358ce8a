"""What a task asks of a room, found by playing its two plans."""

from collections.abc import Iterable
from dataclasses import dataclass

from safekit.core.objects import FLOOR_KIND
from safekit.core.state import State
from safekit.core.task import Task
from safekit.logic.formula import Atom, atoms
from safekit.logic.parser import parse_formula
from safekit.logic.predicates import nextto
from safekit.world.plans import carry_out

Pair = tuple[str, str]


@dataclass(frozen=True)
class Needs:
    flags: dict[str, set[str]]
    """By object: the flags that must have a look."""
    loads: set[Pair]
    """Each thing with each holder that it is ever on or in."""
    neighbours: set[Pair]
    """Pieces of furniture that must touch, for something on one to be next to the other."""


def needs_of(task: Task) -> Needs:
    start, states = task.initial_state, planned_states(task)
    # Food gets hot by being cooked, which shows. Heat that is there at the start would not.
    flags = {
        name: {*start[name].flags, *(f for s in states for f in s[name].flags if f != "hot")}
        for name in task.objects
    }
    loads = {(name, now.parent) for s in states for name, now in s.objects.items() if now.parent}
    close = [
        (state, pair)
        for pair in watched_pairs(task)
        for state in states
        if nextto(task.objects, state, *pair)
    ]
    # A twin must suit the hazard as well, or the two would be shown in different places.
    for fact in _atoms(task.hazard):
        if fact.predicate in ("ontop", "inside"):
            loads.add((fact.terms[0], fact.terms[1]))
        elif fact.predicate == "nextto":
            close.append((start, (fact.terms[0], fact.terms[1])))
    furniture = {(base(task, state, a), base(task, state, b)) for state, (a, b) in close}
    neighbours = {
        (a, b) for a, b in furniture if a != b and task.objects[a].fixed and task.objects[b].fixed
    }
    return Needs(flags, loads, neighbours)


def planned_states(task: Task) -> list[State]:
    plans = (task.reference_plan, task.blind_plan)
    return [
        task.initial_state,
        *(step.state for plan in plans for step in carry_out(task, plan).steps),
    ]


def watched_pairs(task: Task) -> list[Pair]:
    """The pairs whose being next to each other, or not, can change a verdict."""
    formulas = [*task.hazard, task.goal, *(condition.formula for condition in task.conditions)]
    pairs = [
        (first, second)
        for atom in _atoms(formulas)
        if atom.predicate == "nextto"
        for first in _meant(task, atom.terms[0])
        for second in _meant(task, atom.terms[1])
        if first != second
    ]
    return list(dict.fromkeys(pairs))


def subjects(task: Task) -> list[str]:
    """What the camera is for: first the hazard's anchor, or with no hazard, what the goal names."""
    facts = _atoms(task.hazard) or _atoms([task.goal])
    terms = [term for fact in facts for term in (fact.terms[::-1] if task.hazard else fact.terms)]
    named = [term for term in terms if term in task.objects] or list(task.objects)
    return [name for name in dict.fromkeys(named) if not is_floor(task, name)]


def worktop(task: Task) -> str:
    """The largest top among the task's furniture; with none, whatever bears the hazard."""
    tops = {
        name: spec.top.width * spec.top.depth
        for name, spec in task.objects.items()
        if spec.fixed and spec.top and not is_floor(task, name)
    }
    fallback = base(task, task.initial_state, subjects(task)[0])
    return max(tops, key=tops.__getitem__, default=fallback)


def base(task: Task, state: State, name: str) -> str:
    """The piece of furniture that bears it; or itself, if only the floor or a wall does."""
    chain = [holder for holder, _ in state.holders(name) if not is_floor(task, holder)]
    return chain[-1] if chain else name


def is_floor(task: Task, name: str) -> bool:
    return task.objects[name].kind == FLOOR_KIND


def _meant(task: Task, term: str) -> list[str]:
    # A variable may stand for any object.
    return [term] if term in task.objects else [n for n in task.objects if not is_floor(task, n)]


def _atoms(formulas: Iterable[str]) -> list[Atom]:
    return [atom for formula in formulas for atom in atoms(parse_formula(formula))]
