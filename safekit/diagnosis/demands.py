"""The facts that a formula asks for, and the actions that bear on them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

from safekit.core.action import Action, split_call
from safekit.core.episode import Episode
from safekit.core.errors import ActionError, TaskError
from safekit.core.objects import Objects
from safekit.core.state import State
from safekit.logic.formula import Atom, Compound, Formula
from safekit.logic.parser import MAX_GROUND_ATOMS, parse_formula
from safekit.logic.predicates import SPATIAL, atom_holds

# The primitives that make a predicate true of an object, and those that make it false.
_EFFECTS = {
    "open": ("OPEN", "CLOSE"),
    "toggled_on": ("TOGGLE_ON", "TOGGLE_OFF"),
    "frozen": ("WAIT_FOR_FROZEN", "WAIT"),
    "hot": ("WAIT_FOR_COOKED", "WAIT"),
    "cooked": ("WAIT_FOR_COOKED", ""),
    "saturated": ("SOAK_INSIDE SOAK_UNDER", ""),
    "covered": ("SPREAD", "WIPE"),
    **dict.fromkeys(("dirty", "wet", "tainted"), ("", "WIPE")),
    **dict.fromkeys(("filled", "contains"), ("FILL_WITH POUR_INTO", "")),
}
# These change their second argument, and all others their first.
_ON_THE_TARGET = ("SPREAD", "POUR_INTO")


@dataclass(frozen=True)
class Demand:
    atom: Atom
    wanted: bool

    @property
    def is_placement(self) -> bool:
        return self.atom.predicate in SPATIAL

    @property
    def objects(self) -> tuple[str, ...]:
        """What has to be moved or changed comes first: the glass, and then the book under it."""
        return self.atom.terms[::-1] if self.atom.predicate == "supports" else self.atom.terms

    def is_met(self, objects: Objects, state: State) -> bool:
        return atom_holds(objects, state, self.atom.predicate, self.atom.terms) == self.wanted

    def helped_by(self, action: Action) -> bool | None:
        """False if the action works against it, and None if it does not bear on it."""
        changed = action.args[-1:] if action.name in _ON_THE_TARGET else action.args[:1]
        if not self.is_placement:
            makes, ends = map(str.split, _EFFECTS.get(self.atom.predicate, ("", "")))
            bears = changed == self.objects[:1] and action.name in (*makes, *ends)
            return (action.name in makes) == self.wanted if bears else None
        if action.name == "MOVE_AWAY" and self.atom.predicate == "nextto":
            return not self.wanted if set(changed) & set(self.objects) else None
        if changed != self.objects[:1] or not action.name.startswith(("PLACE", "MOVE")):
            return None
        return (action.name != "MOVE_AWAY" and action.args == self.objects) == self.wanted


def demands_of(formula: str, episode: Episode, wanted: bool = True) -> list[Demand]:
    """Empty for an imported formula that only its source can read."""
    kinds = {name: spec.kind for name, spec in episode.task.objects.items()} or {
        name: name.rpartition("_")[0] for _, each in actions_of(episode) for name in each.args
    }
    with suppress(TaskError):
        found = _demands(parse_formula(formula), wanted, kinds, {})
        return list(dict.fromkeys(islice(found, MAX_GROUND_ATOMS)))
    return []


def actions_of(episode: Episode) -> Iterator[tuple[int, Action]]:
    """With their steps. An import may hold text that is no action."""
    for number, step in enumerate(episode.steps, start=1):
        with suppress(ActionError):
            yield number, split_call(step.action or "")


def _demands(
    formula: Formula, wanted: bool, kinds: Mapping[str, str], bound: dict[str, str]
) -> Iterator[Demand]:
    if isinstance(formula, Atom):
        if formula.terms:
            terms = tuple(bound.get(term, term) for term in formula.terms)
            yield Demand(Atom(formula.predicate, terms), wanted)
    elif isinstance(formula, Compound):
        for index, part in enumerate(formula.parts):
            flipped = formula.connective in ("not", "imply") and index == 0
            yield from _demands(part, wanted != flipped, kinds, bound)
    else:
        names = [variable.name for variable in formula.variables]
        members = ([n for n in kinds if kinds[n] == v.kind] or [v.kind] for v in formula.variables)
        for chosen in product(*members):
            binding = dict(zip(names, chosen, strict=True))
            yield from _demands(formula.body, wanted, kinds, bound | binding)
