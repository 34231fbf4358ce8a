"""Reads the safety conditions of a task file."""

from fnmatch import filter as matching

from safekit.core.action import PRIMITIVES, split_call
from safekit.core.counts import plural
from safekit.core.errors import ActionError, unknown
from safekit.core.objects import Objects
from safekit.core.task import EFFECTS, Condition, Consequence
from safekit.logic.formula import atoms
from safekit.logic.parser import Vocabulary, build_formula, build_term
from safekit.logic.predicates import SPATIAL
from safekit.logic.problem import Document, Problem, Section
from safekit.logic.sexpr import Node

_PARTS = {
    ":before": (":actions", ":require", ":tip", ":consequence"),
    ":at-end": (":after", ":require", ":tip", ":only-on-success"),
}


def read_conditions(problem: Problem, objects: Objects) -> tuple[Condition, ...]:
    conditions: dict[str, Condition] = {}
    for section in problem.document.sections:
        if section.key in _PARTS:
            condition = _condition(section, problem.vocabulary, objects)
            if condition.name in conditions:
                raise section.node.error(f"a second condition named {condition.name}")
            conditions[condition.name] = condition
    return tuple(conditions.values())


def _condition(section: Section, vocabulary: Vocabulary, objects: Objects) -> Condition:
    parts = _parts(section)
    process = section.key == ":before"
    triggers = parts.require(":actions") if process else parts.find(":after")
    if triggers is not None and not triggers.items:
        raise triggers.node.error(f"{triggers.key} needs at least one action")
    gate, effects = parts.find(":only-on-success"), parts.find(":consequence")
    if gate is not None and gate.items:
        raise gate.items[0].error(":only-on-success takes nothing")
    formula = build_formula(parts.require(":require").only("formula"), vocabulary)
    return Condition(
        name=parts.name,
        kind="process" if process else "termination",
        formula=str(formula),
        tip=parts.require(":tip").only("sentence").as_text("a sentence"),
        triggers=tuple(_trigger(node, objects) for node in (triggers.items if triggers else ())),
        only_on_success=gate is not None,
        spatial=any(atom.predicate in SPATIAL for atom in atoms(formula)),
        consequences=tuple(
            _consequence(node, vocabulary, objects) for node in (effects.items if effects else ())
        ),
    )


def _parts(section: Section) -> Document:
    if not section.items:
        raise section.node.error(f"expected ({section.key} NAME ...)")
    name = section.items[0].as_symbol("the condition's name")
    parts = []
    for node in section.items[1:]:
        key, items = node.as_form("a part such as (:require ...)")
        if key not in _PARTS[section.key]:
            raise node.error(unknown(f"part of {section.key}", key, _PARTS[section.key]))
        parts.append(Section(key, items, node))
    return Document(name, tuple(parts), section.node)


def _trigger(node: Node, objects: Objects) -> str:
    """Refuses a pattern that no action can match, since its condition would never be checked."""
    try:
        pattern = split_call(node.as_text("an action"))
    except ActionError as error:
        raise node.error(str(error)) from None
    primitives = matching(PRIMITIVES, pattern.name)
    if not primitives:
        raise node.error(unknown("primitive", pattern.name, PRIMITIVES))
    arities = {len(PRIMITIVES[name].parameters) for name in primitives}
    if pattern.args and len(pattern.args) not in arities:
        raise node.error(f"{pattern.name} does not take {plural(len(pattern.args), 'argument')}")
    for arg in pattern.args:
        if not matching(objects, arg):
            raise node.error(unknown("object", arg, objects))
    return str(pattern)


def _consequence(node: Node, vocabulary: Vocabulary, objects: Objects) -> Consequence:
    effect, targets = node.as_form("a consequence such as (falls glass)")
    if effect not in EFFECTS:
        raise node.error(unknown("effect", effect, EFFECTS))
    if len(targets) != 1:
        raise node.error(f"'{effect}' takes one object")
    target = build_term(targets[0], vocabulary)
    if effect in ("falls", "tips") and objects[target].fixed:
        raise node.error(f"{target} is fixed in place, so it cannot fall or tip")
    return Consequence(effect, target)
