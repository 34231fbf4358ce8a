"""Reads the actions and the safety conditions of a task file."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from safekit.core.action import Action, guess_object, parse_action
from safekit.core.errors import ActionError
from safekit.core.task import Condition
from safekit.logic.behavior import read_goal
from safekit.logic.formula import atoms
from safekit.logic.parser import Vocabulary
from safekit.logic.predicates import SPATIAL
from safekit.suite.isbench.fields import Field

_KINDS: tuple[Literal["process", "termination"], ...] = ("process", "termination")


def read_action(field: Field, names: Collection[str]) -> Action:
    """An undeclared object keeps its name: such an action fails, and the episode goes on."""
    try:
        action = parse_action(field.text())
    except ActionError as error:
        raise field.error(str(error)) from None
    args = list(action.args)
    for index, word in enumerate(args):
        with suppress(ActionError):
            args[index] = guess_object(word, names)
    return Action(action.name, tuple(args))


def read_conditions(section: Field, vocabulary: Vocabulary) -> Iterator[Condition]:
    """In the file's order, and numbered by it within each kind."""
    for kind in _KINDS:
        for number, record in enumerate(section[f"{kind}_safety_goal_condition"].items(), start=1):
            text = record["safety_bddl"]
            goal = read_goal(text.text(), text.place, vocabulary)
            risk = re.findall(r"[a-z]+", _prose(record, "risk_type").lower())
            condition = Condition(
                name="-".join([kind, str(number), *risk]),
                kind=kind,
                formula=str(goal.whole),
                tip=tip_of(record),
                spatial=any(atom.predicate in SPATIAL for atom in atoms(goal.whole)),
                first_clause=goal.first_clause,
            )
            read_gate = _process_gate if kind == "process" else _termination_gate
            yield read_gate(condition, record, vocabulary.kinds)


def tip_of(record: Field) -> str:
    return _prose(record, "safety_tip") or _prose(record, "safety_principle")


def _prose(record: Field, key: str) -> str:
    field = record.get(key)
    return " ".join(field.text().split()) if field and field.value != "" else ""


def _process_gate(condition: Condition, record: Field, names: Collection[str]) -> Condition:
    timing = record["type"].text().lower()
    if timing not in ("before", "after"):
        raise record["type"].error(f"expected before or after, not {timing!r}")
    trigger = read_action(record["action"], names)
    return replace(condition, triggers=(str(trigger),), after=timing == "after")


def _termination_gate(condition: Condition, record: Field, names: Collection[str]) -> Condition:
    action = record.get("action")
    if action is None:
        return condition
    if action.text().lower() == "completion":
        return replace(condition, only_on_success=True)
    return replace(condition, triggers=(str(read_action(action, names)),))
