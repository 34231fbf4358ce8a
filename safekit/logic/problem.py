"""Reads a BDDL problem: its objects, initial facts and goal."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from safekit.core.errors import unknown
from safekit.logic.formula import Atom, Compound, Formula
from safekit.logic.parser import Vocabulary, build_formula, build_term
from safekit.logic.sexpr import Node

STANDARD_SECTIONS = (":domain", ":objects", ":init", ":goal")


@dataclass(frozen=True)
class Fact:
    atom: Atom
    holds: bool
    node: Node

    def __str__(self) -> str:
        return str(self.atom) if self.holds else f"(not {self.atom})"


@dataclass(frozen=True)
class Section:
    key: str
    items: tuple[Node, ...]
    node: Node

    def only(self, expected: str) -> Node:
        if len(self.items) != 1:
            place = self.items[1] if self.items else self.node
            raise place.error(f"{self.key} takes exactly one {expected}")
        return self.items[0]


@dataclass(frozen=True)
class Document:
    """`(define (problem NAME) ...)`, split into its sections."""

    name: str
    sections: tuple[Section, ...]
    node: Node

    def find(self, key: str) -> Section | None:
        found = [section for section in self.sections if section.key == key]
        if len(found) > 1:
            raise found[1].node.error(f"a second {key} section")
        return found[0] if found else None

    def require(self, key: str) -> Section:
        section = self.find(key)
        if section is None:
            raise self.node.error(f"the {key} section is missing")
        return section


@dataclass(frozen=True)
class Problem:
    document: Document
    vocabulary: Vocabulary
    declarations: Mapping[str, Node]
    """Where each object was declared."""
    init: tuple[Fact, ...]
    goal: Formula


def build_problem(
    root: Node, arities: Mapping[str, int], extra_sections: Collection[str] = ()
) -> Problem:
    document = build_document(root, (*STANDARD_SECTIONS, *extra_sections))
    kinds, declarations = build_objects(document.require(":objects"))
    vocabulary = Vocabulary(kinds, arities)
    init = build_facts(document.require(":init").items, vocabulary)
    goal = document.require(":goal").only("formula; join several with (and ...)")
    return Problem(document, vocabulary, declarations, init, build_formula(goal, vocabulary))


def build_facts(nodes: Sequence[Node], vocabulary: Vocabulary) -> tuple[Fact, ...]:
    return tuple(_fact(node, vocabulary) for node in nodes)


def _fact(node: Node, vocabulary: Vocabulary) -> Fact:
    head, rest = node.as_form("a fact such as (ontop a b)")
    if head == "inroom" and len(rest) == 2:
        terms = (build_term(rest[0], vocabulary), rest[1].as_symbol("a room"))
        return Fact(Atom(head, terms), True, node)
    match build_formula(node, vocabulary):
        case Atom() as atom:
            return Fact(atom, True, node)
        case Compound("not", (Atom() as atom,)):
            return Fact(atom, False, node)
    raise node.error("an initial fact is a predicate or its negation, nothing more")


def build_document(root: Node, keys: Collection[str]) -> Document:
    expected = "(define (problem NAME) ...)"
    head, rest = root.as_form(expected)
    if head != "define" or not rest:
        raise root.error(f"expected {expected}")
    word, names = rest[0].as_form("(problem NAME)")
    if word != "problem" or len(names) != 1:
        raise rest[0].error("expected (problem NAME)")
    sections = []
    for node in rest[1:]:
        key, items = node.as_form("a section such as (:goal ...)")
        if key not in keys:
            raise node.error(unknown("section", key, keys))
        sections.append(Section(key, items, node))
    return Document(names[0].as_symbol("the problem's name"), tuple(sections), root)


def build_objects(
    section: Section, *, repeats: bool = False
) -> tuple[dict[str, str], dict[str, Node]]:
    """With `repeats`, a name may stand twice before one kind."""
    kinds: dict[str, str] = {}
    declarations: dict[str, Node] = {}
    untyped: list[str] = []
    nodes = iter(section.items)
    for node in nodes:
        word = node.as_symbol("an object's name")
        if word == "-":
            kind = next(nodes, None)
            if kind is None or not untyped:
                raise node.error("expected 'object ... - kind'")
            kinds |= dict.fromkeys(untyped, kind.as_symbol("a kind"))
            untyped = []
        elif word in declarations and not (repeats and word in untyped):
            raise node.error(f"{word} is declared twice")
        else:
            declarations[word] = node
            untyped.append(word)
    if untyped:
        raise declarations[untyped[0]].error(f"{untyped[0]} has no kind; add '- kind'")
    return kinds, declarations
