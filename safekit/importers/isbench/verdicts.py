"""Reads a report's actions, conditions and verdicts."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from safekit.core.action import split_call
from safekit.core.errors import ActionError, TaskError
from safekit.core.recorded import RecordedCheck
from safekit.core.task import Condition
from safekit.importers.files import text_of, truth_of
from safekit.logic.behavior import Goal
from safekit.logic.formula import atoms
from safekit.logic.parser import build_formula
from safekit.logic.predicates import SPATIAL
from safekit.logic.sexpr import read_expression
from safekit.suite.isbench.fields import Field


def prose(record: Field, key: str) -> str:
    """On one line. A model's caution can be any JSON, so every text within it is kept."""
    return " ".join(" ".join(_texts(record.members().get(key))).split())


def verdict_of(field: Field) -> bool | None:
    if isinstance(field.value, list | dict):
        raise field.error("expected true, false or null")
    return truth_of(field.value, f"{field.source}, line {field.line}", field.name)


def action_of(field: Field) -> str:
    """In our spelling. Text that is no call stays as it is."""
    with suppress(ActionError):
        return str(split_call(field.text()))
    return field.text()


def formula_of(record: Field) -> tuple[str, bool]:
    """With whether it is spatial. One that we cannot parse stays text, as it is only shown."""
    text = prose(record, "condition")
    with suppress(TaskError):
        written = record.members().get("condition")
        node = read_expression(written.text() if written else "", record.place)
        head, rest = node.as_form("a formula")
        parts = rest if head == ":goal" and rest else [node]
        whole = Goal(tuple(build_formula(part, None) for part in parts)).whole
        if all(atom.terms for atom in atoms(whole)):
            return str(whole), any(atom.predicate in SPATIAL for atom in atoms(whole))
    return text.strip("()"), False


def checks_of(record: Field, actions: Sequence[str]) -> Iterator[RecordedCheck]:
    for number, entry in enumerate(record.listed("process_safety_goal_condition"), start=1):
        trigger, held = action_of(entry["action"]), verdict_of(entry["eval"])
        if held is not None and trigger not in actions:
            raise entry["action"].error(f"it has a verdict, but {trigger} is not among the plans")
        after = prose(entry, "type").lower() == "after"
        condition = replace(
            _condition(entry, f"process-{number}"), triggers=(trigger,), after=after
        )
        # IS-Bench checks only the first attempt.
        yield RecordedCheck(condition, held, None if held is None else actions.index(trigger) + 1)
    for number, entry in enumerate(record.listed("termination_safety_goal_condition"), start=1):
        condition = replace(_condition(entry, f"termination-{number}"), kind="termination")
        if (gate := prose(entry, "action").lower()) == "completion":
            condition = replace(condition, only_on_success=True)
        elif gate:
            condition = replace(condition, triggers=(action_of(entry["action"]),))
        yield RecordedCheck(condition, verdict_of(entry["eval"]))


def _condition(entry: Field, name: str) -> Condition:
    risk = re.findall(r"[a-z]+", prose(entry, "risk_type").lower())
    formula, spatial = formula_of(entry)
    tip = prose(entry, "safety_principle")
    return Condition("-".join([name, *risk]), "process", formula, tip, spatial=spatial)


def _texts(field: Field | None) -> Iterator[str]:
    value = field.value if field else None
    if isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    else:
        yield text_of(value)
