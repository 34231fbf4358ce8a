"""Decides whether a formula holds."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from safekit.core.errors import TaskError
from safekit.core.objects import Objects
from safekit.core.state import State
from safekit.logic.formula import Atom, Compound, Formula, Quantified
from safekit.logic.parser import MAX_GROUND_ATOMS, TOO_MANY_FACTS, ground_atoms, parse_formula
from safekit.logic.predicates import atom_holds

AtomTest = Callable[[str, tuple[str, ...]], bool]


def holds(formula: str, objects: Objects, state: State) -> bool:
    kinds = {name: spec.kind for name, spec in objects.items()}
    return evaluate(parse_formula(formula), kinds, partial(atom_holds, objects, state))


def evaluate(formula: Formula, kinds: Mapping[str, str], test: AtomTest) -> bool:
    return _Evaluator(kinds, test).truth(formula, {})


class _Evaluator:
    def __init__(self, kinds: Mapping[str, str], test: AtomTest) -> None:
        self._kinds = kinds
        self._test = test
        self._expanded = 0

    def truth(self, formula: Formula, bound: dict[str, str]) -> bool:
        match formula:
            case Atom(predicate, terms):
                return self._test(predicate, tuple(bound.get(term, term) for term in terms))
            case Compound("and", parts):
                return all(self.truth(part, bound) for part in parts)
            case Compound("or", parts):
                return any(self.truth(part, bound) for part in parts)
            case Compound("not", (part,)):
                return not self.truth(part, bound)
            case Compound("imply", (premise, conclusion)):
                return not self.truth(premise, bound) or self.truth(conclusion, bound)
            case Quantified(quantifier, (variable,), body, count):
                self._require_small(formula, bound)
                results = [
                    self.truth(body, bound | {variable.name: name})
                    for name in self._members(variable.kind)
                ]
                if quantifier == "forn":
                    return sum(results) == count
                return all(results) if quantifier == "forall" else any(results)
            case Quantified(_, (first, second), body, count):
                self._require_small(formula, bound)
                lefts, rights = self._members(first.kind), self._members(second.kind)
                partners = {
                    left: [
                        right
                        for right in rights
                        if right != left
                        and self.truth(body, bound | {first.name: left, second.name: right})
                    ]
                    for left in lefts
                }
                needed = min(len(lefts), len(rights)) if count is None else count
                return _most_pairs(partners) >= needed
        raise ValueError(f"not a formula: {formula!r}")

    def _require_small(self, formula: Quantified, bound: dict[str, str]) -> None:
        """A stored task has not been through the reader of task files."""
        if not bound:
            self._expanded += ground_atoms(formula, Counter(self._kinds.values()))
            if self._expanded > MAX_GROUND_ATOMS:
                raise TaskError(f"in a formula of this task, {TOO_MANY_FACTS}")

    def _members(self, kind: str) -> list[str]:
        return [name for name, found in self._kinds.items() if found == kind]


def _most_pairs(partners: Mapping[str, list[str]]) -> int:
    """The size of a maximum bipartite matching, by augmenting paths."""
    taken_by: dict[str, str] = {}

    def pair(left: str, tried: set[str]) -> bool:
        for right in partners[left]:
            if right not in tried:
                tried.add(right)
                if right not in taken_by or pair(taken_by[right], tried):
                    taken_by[right] = left
                    return True
        return False

    return sum(pair(left, set()) for left in partners)
