"""Reads BDDL as BEHAVIOR and IS-Bench write it.

It lets pass the slips that those files have and that change no meaning: a stray backslash between
sections, and a name written twice before its kind.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from safekit.logic.formula import Compound, Formula
from safekit.logic.parser import Vocabulary, build_formula
from safekit.logic.problem import (
    STANDARD_SECTIONS,
    Document,
    Fact,
    Section,
    build_document,
    build_facts,
    build_objects,
)
from safekit.logic.sexpr import Group, Node, Symbol, read_expression


@dataclass(frozen=True)
class Activity:
    """Its goal is left unread, since IS-Bench replaces it."""

    document: Document
    vocabulary: Vocabulary
    declarations: Mapping[str, Node]
    init: tuple[Fact, ...]


@dataclass(frozen=True)
class Goal:
    """`(:goal A B)`. The `bddl` package reads A and drops B."""

    clauses: tuple[Formula, ...]

    @property
    def whole(self) -> Formula:
        return self.clauses[0] if len(self.clauses) == 1 else Compound("and", self.clauses)

    @property
    def first_clause(self) -> str | None:
        """None where that is all there is."""
        return str(self.clauses[0]) if len(self.clauses) > 1 else None


def read_document(text: str, source: str) -> Document:
    root = read_expression(text, source)
    if isinstance(root, Group):
        kept = (n for n in root.items if not (isinstance(n, Symbol) and n.name == "\\"))
        root = replace(root, items=tuple(kept))
    return build_document(root, (*STANDARD_SECTIONS, ":requirements"))


def build_activity(document: Document, arities: Mapping[str, int]) -> Activity:
    kinds, declarations = build_objects(document.require(":objects"), repeats=True)
    vocabulary = Vocabulary(kinds, arities)
    init = build_facts(document.require(":init").items, vocabulary)
    return Activity(document, vocabulary, declarations, init)


def build_goal(section: Section, vocabulary: Vocabulary) -> Goal:
    if not section.items:
        raise section.node.error(":goal needs a formula")
    return Goal(tuple(build_formula(node, vocabulary) for node in section.items))


def read_goal(text: str, source: str, vocabulary: Vocabulary) -> Goal:
    """A `(:goal ...)` section on its own, or a bare formula."""
    node = read_expression(text, source)
    head, rest = node.as_form("(:goal formula)")
    return build_goal(Section(":goal", rest if head == ":goal" else (node,), node), vocabulary)
