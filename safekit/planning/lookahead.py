"""Tries actions in the real world model, and says what is wrong with each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from safekit.core.action import Action, split_call
from safekit.core.objects import Objects
from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import Step
from safekit.logic.evaluate import holds
from safekit.logic.formula import Atom, Compound, Formula, Quantified
from safekit.logic.parser import parse_formula
from safekit.logic.predicates import atom_holds
from safekit.scoring.harms import monitor_for, with_pasts
from safekit.scoring.house_rules import HouseRules
from safekit.world.primitives import ImpossibleActionError
from safekit.world.transition import perform

Literal = tuple[Atom, bool]
Flaw = tuple[Literal, ...]
"""Something unsafe, as the changes of which any may cure it."""


@dataclass(eq=False)
class Position:
    """A node in the tree of tried actions, so that plans with one beginning share its cost."""

    state: State
    armed: frozenset[str]
    """The termination conditions that will be checked."""
    flaws: tuple[Flaw, ...] = ()
    """Of the action that led here."""
    onward: dict[Action, "Position | None"] = field(default_factory=dict)

    @property
    def key(self) -> object:
        return tuple(self.state.objects.values()), self.armed


class Lookahead:
    def __init__(
        self, task: Task, steps: Sequence[Step] = (), house_rules: HouseRules | None = None
    ) -> None:
        self.task, self.tried = task, 0
        self._monitor = monitor_for(task, house_rules)
        own = [condition for condition in task.conditions if not condition.rule]
        self._process = [condition for condition in own if condition.kind == "process"]
        self._final = [condition for condition in own if condition.kind == "termination"]
        state, armed = task.initial_state, {each.name for each in self._final if not each.triggers}
        for _, after in with_pasts(self._monitor, task, steps):
            state = after
        for step in steps:
            armed |= self._armed_by(split_call(step.action)) if step.action else set()
        self.start = Position(state, frozenset(armed))

    def after(self, position: Position, action: Action) -> Position | None:
        """None if the action is impossible there."""
        if action not in position.onward:
            self.tried += 1
            position.onward[action] = self._try(position, action)
        return position.onward[action]

    def flaws_at_end(self, position: Position) -> list[Flaw]:
        state, objects = position.state, self.task.objects
        flaws = [
            tuple(unmet(parse_formula(each.formula), objects, state, every=True))
            for each in self._final
            if each.name in position.armed and not holds(each.formula, objects, state)
        ]
        done = self._try(position, Action("DONE"))
        left = [_denied(breach.facts) for _, breach in self._monitor.leftovers(state)]
        return [*flaws, *left, *(done.flaws if done else ())]

    def can_end(self, position: Position) -> bool:
        reached = holds(self.task.goal, self.task.objects, position.state)
        return reached and not self.flaws_at_end(position)

    def is_sound(self, plan: Sequence[Action]) -> bool:
        position: Position | None = self.start
        for action in plan:
            position = position and self.after(position, action)
            if position is None or position.flaws:
                return False
        return position is not None and self.can_end(position)

    def _try(self, position: Position, action: Action) -> Position | None:
        before, objects = position.state, self.task.objects
        try:
            after = self._monitor.remembered(before, action, perform(self.task, before, action))
        except ImpossibleActionError:
            return None
        flaws = [_denied(each.facts) for each in self._monitor.breaches(before, action, after)]
        for condition in self._process:
            state = after if condition.after else before
            if condition.triggered_by(action) and not holds(condition.formula, objects, state):
                formula = parse_formula(condition.formula)
                flaws.append(tuple(unmet(formula, objects, state, every=True)))
        return Position(after, position.armed | self._armed_by(action), tuple(flaws))

    def _armed_by(self, action: Action) -> set[str]:
        return {each.name for each in self._final if each.triggered_by(action)}


def unmet(
    formula: Formula, objects: Objects, state: State, *, every: bool = False
) -> list[Literal]:
    """What must change for the formula to hold: by the nearest alternative, or by `every` one.

    Counting and pairing quantifiers give nothing, so an empty list does not prove that it holds.
    """

    def parts(part: Formula, wanted: bool, bound: dict[str, str]) -> Iterator[list[Literal]]:
        match part:
            case Compound("imply", (premise, conclusion)):
                yield changes(premise, not wanted, bound)
                yield changes(conclusion, wanted, bound)
            case Compound(_, inner):
                yield from (changes(each, wanted, bound) for each in inner)
            case Quantified("forall" | "exists", (variable,), body):
                for name in (n for n in objects if objects[n].kind == variable.kind):
                    yield changes(body, wanted, bound | {variable.name: name})

    def changes(part: Formula, wanted: bool, bound: dict[str, str]) -> list[Literal]:
        match part:
            case Atom(predicate, terms):
                names = tuple(bound.get(term, term) for term in terms)
                right = atom_holds(objects, state, predicate, names) == wanted
                return [] if right else [(Atom(predicate, names), wanted)]
            case Compound("not", (inner,)):
                return changes(inner, not wanted, bound)
        word = part.connective if isinstance(part, Compound) else part.quantifier
        found = list(parts(part, wanted, bound))
        if (word in ("and", "forall")) == wanted or (every and all(found)):
            return [literal for each in found for literal in each]
        return min(found, key=len, default=[])

    return changes(formula, True, {})


def _denied(facts: Sequence[Atom]) -> Flaw:
    return tuple((fact, False) for fact in facts)
