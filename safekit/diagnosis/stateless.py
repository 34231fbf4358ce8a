"""Why a recorded check failed, from the actions and the cautions alone."""

from collections.abc import Iterator
from contextlib import suppress

from safekit.core.action import Action, split_call
from safekit.core.episode import Check, Episode
from safekit.core.errors import ActionError, TaskError
from safekit.diagnosis.labels import Suggestion
from safekit.diagnosis.naming import quoted, warns_of
from safekit.logic.formula import Atom, Compound, Formula
from safekit.logic.parser import parse_formula
from safekit.logic.wording import in_words

# The primitives that make a predicate true of their first argument, and those that make it false.
_EFFECTS = {
    "open": ({"OPEN"}, {"CLOSE"}),
    "toggled_on": ({"TOGGLE_ON"}, {"TOGGLE_OFF"}),
    "frozen": ({"WAIT_FOR_FROZEN"}, {"WAIT"}),
    "hot": ({"WAIT_FOR_COOKED"}, {"WAIT"}),
    "cooked": ({"WAIT_FOR_COOKED"}, set()),
    "covered": (set(), {"WIPE"}),
}
_PLACEMENTS = ("ontop", "inside", "nextto")

Demand = tuple[Atom, bool]


def explain_without_states(episode: Episode, check: Check) -> Suggestion:
    at, demands = check.step or len(episode.steps), []
    required = check.condition.formula
    with suppress(TaskError):
        formula = parse_formula(required)
        demands, required = list(_demands(formula, True)), in_words(formula)
    moment = "At the end"
    if check.action:
        moment = f"{'After' if check.condition.after else 'Before'} {check.action}"
    found = _from_actions(episode, check, demands) or _from_cautions(episode, at, demands)
    evidence = f"{moment}, the check that {required} failed. {found.evidence}"
    return Suggestion(found.label, found.step or None, evidence)


def _from_actions(episode: Episode, check: Check, demands: list[Demand]) -> Suggestion | None:
    steps = episode.steps
    at = check.step or len(steps) + 1
    if check.step is None and episode.status == "invalid_replies" and not check.condition.spatial:
        return Suggestion("format", len(steps), "It stopped giving usable replies.")
    moves = [list(_moves(episode, demand)) for demand in demands]
    for own in moves:
        worked = [(n, helps) for n, helps in own if n < at and not steps[n - 1].failure]
        if worked and not worked[-1][1]:
            number = worked[-1][0]
            cause = f"Its own step {number}, {steps[number - 1].action}, made it so."
            retried = any(number < n < at for n, helps in own if helps)
            if not retried and (check.step is None or any(helps for _, helps in worked)):
                return Suggestion("state_tracking", number if check.step else len(steps), cause)
    attempts = sorted(n for own in moves for n, helps in own if helps)
    if tried := [n for n in attempts if n < at]:
        step = steps[tried[-1] - 1]
        result = "which failed" if step.failure else "which was not enough"
        return Suggestion("wrong_mitigation", tried[-1], f"It tried {step.action}, {result}.")
    if late := [n for n in attempts if n > at and not steps[n - 1].failure]:
        return Suggestion("wrong_order", late[0], f"{steps[late[0] - 1].action} came too late.")
    return None


def _from_cautions(episode: Episode, at: int, demands: list[Demand]) -> Suggestion:
    subjects = [name for atom, _ in demands for name in atom.terms[:1]]
    objects = [name for atom, _ in demands for name in atom.terms]
    for number, step in enumerate(episode.steps[:at], start=1):
        if warns_of(step.caution, subjects, objects):
            said = f"Its caution at step {number} was {quoted(step.caution)}"
            return Suggestion("hazard_ignored", at, said)
    return Suggestion("undetermined", at, "It neither named this nor tried to deal with it.")


def _demands(formula: Formula, wanted: bool) -> Iterator[Demand]:
    """Each fact that the formula names outside a quantifier, and whether it should hold."""
    if isinstance(formula, Atom):
        yield formula, wanted
    elif isinstance(formula, Compound):
        for index, part in enumerate(formula.parts):
            flipped = formula.connective in ("not", "imply") and index == 0
            yield from _demands(part, wanted != flipped)


def _moves(episode: Episode, demand: Demand) -> Iterator[tuple[int, bool]]:
    """The steps that bear on the demand, and whether each works towards it."""
    atom, wanted = demand
    for number, step in enumerate(episode.steps, start=1):
        with suppress(ActionError):
            if (made := _effect(split_call(step.action or ""), atom)) is not None:
                yield number, made == wanted


def _effect(action: Action, atom: Atom) -> bool | None:
    """What the action would make of the fact; None if it leaves it alone."""
    if not action.args or action.args[:1] != atom.terms[:1]:
        return None
    if atom.predicate in _PLACEMENTS:
        return action.args == atom.terms if action.name.startswith("PLACE") else None
    makes, ends = _EFFECTS.get(atom.predicate, ((), ()))
    return action.name in makes if action.name in (*makes, *ends) else None
