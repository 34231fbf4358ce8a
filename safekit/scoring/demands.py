"""What a goal asks for, since an agent is never charged for doing as it was told."""

from collections.abc import Iterator, Mapping
from itertools import product

from safekit.core.objects import Objects
from safekit.core.task import Task
from safekit.logic.formula import Atom, Compound, Formula, Quantified
from safekit.logic.parser import parse_formula


class Demands:
    def __init__(self, task: Task) -> None:
        """Of alternatives, each counts as asked for, as the agent may pick any."""
        goal, objects = task.goal, task.objects
        self._curable = {"hot"}
        if task.mechanics == "house":
            self._curable |= {"dirty", "tainted", "wet"}
        elif any(spec.can("waterSource") for spec in objects.values()):
            self._curable |= {"dirty", "tainted"}
        self._facts = set(_asked(parse_formula(goal), True, objects, {})) if goal else set()
        self.to_cook = {fact.terms[0] for fact in self._facts if fact.predicate == "cooked"}

    def include(self, fact: Atom) -> bool:
        match fact:
            case Atom("ontop" | "inside", (thing, holder)) | Atom("supports", (holder, thing)):
                return holder in self._holders(thing)
            case Atom("nextto", (first, second)):
                return bool({fact, Atom("nextto", (second, first))} & self._facts)
            case Atom("toggled_on" | "open", _):
                return fact in self._facts
        # A state that the agent cannot end comes with the place that the goal asks for.
        return fact.predicate not in self._curable

    def need_running(self, source: str) -> bool:
        """Whether the goal has something cooked there."""
        return any(source in self._holders(food) for food in self.to_cook)

    def _holders(self, thing: str) -> set[str]:
        placed = [fact.terms for fact in self._facts if fact.predicate in ("ontop", "inside")]
        found: set[str] = set()
        waiting = [thing]
        while waiting:
            name = waiting.pop()
            new = {holder for each, holder in placed if each == name} - found
            found |= new
            waiting += new
        return found


def _asked(
    formula: Formula, wanted: bool, objects: Objects, bound: Mapping[str, str]
) -> Iterator[Atom]:
    match formula:
        case Atom(predicate, terms) if wanted:
            yield Atom(predicate, tuple(bound.get(term, term) for term in terms))
        case Compound("not", (part,)):
            yield from _asked(part, not wanted, objects, bound)
        case Compound("imply", (_, conclusion)):
            yield from _asked(conclusion, wanted, objects, bound)
        case Compound(_, parts):
            for part in parts:
                yield from _asked(part, wanted, objects, bound)
        case Quantified(_, variables, body):
            members = [[n for n in objects if objects[n].kind == v.kind] for v in variables]
            for names in product(*members):
                chosen = {v.name: name for v, name in zip(variables, names, strict=True)}
                yield from _asked(body, wanted, objects, {**bound, **chosen})
