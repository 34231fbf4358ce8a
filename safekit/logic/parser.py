"""Turns S-expressions into formulas, refusing whatever it would otherwise have to drop."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from safekit.core.errors import unknown
from safekit.logic.formula import Atom, Compound, Formula, Quantified, Variable
from safekit.logic.sexpr import Node, read_expression

# Nested quantifiers multiply, so a short formula could otherwise take years to evaluate.
MAX_GROUND_ATOMS = 50_000
TOO_MANY_FACTS = f"the quantifiers expand to more than the limit of {MAX_GROUND_ATOMS:,} facts"

# None stands for "one or more".
_CONNECTIVES = {"and": None, "or": None, "not": 1, "imply": 2}

# Whether a count comes first, and how many variables follow.
_QUANTIFIERS = {
    "forall": (False, 1),
    "exists": (False, 1),
    "forn": (True, 1),
    "forpairs": (False, 2),
    "fornpairs": (True, 2),
}


@dataclass(frozen=True)
class Vocabulary:
    """The names that a formula may use."""

    kinds: Mapping[str, str]
    """Each object's kind."""
    arities: Mapping[str, int]
    expanded: list[int] = field(default_factory=list, compare=False)
    """How many facts each quantified formula stands for. The limit is on a task's sum."""


@lru_cache(maxsize=4096)
def parse_formula(text: str) -> Formula:
    """Checks the syntax only."""
    return build_formula(read_expression(text, "formula"), None)


def build_formula(
    node: Node, vocabulary: Vocabulary | None, bound: frozenset[str] = frozenset()
) -> Formula:
    head, rest = node.as_form("a formula such as (ontop a b)")
    if head in _QUANTIFIERS:
        return _quantified(node, head, rest, vocabulary, bound)
    if head in _CONNECTIVES:
        wanted = _CONNECTIVES[head]
        if not rest or wanted not in (None, len(rest)):
            raise node.error(f"'{head}' takes {wanted or 'at least 1'} part(s), not {len(rest)}")
        return Compound(head, tuple(build_formula(part, vocabulary, bound) for part in rest))
    if vocabulary is not None:
        if head not in vocabulary.arities:
            raise node.error(unknown("predicate", head, vocabulary.arities))
        if len(rest) != (arity := vocabulary.arities[head]):
            raise node.error(f"'{head}' takes {arity} object(s), not {len(rest)}")
    return Atom(head, tuple(build_term(term, vocabulary, bound) for term in rest))


def build_term(
    node: Node, vocabulary: Vocabulary | None, bound: frozenset[str] = frozenset()
) -> str:
    # BDDL files put '?' before objects as well as variables, or before neither.
    name = node.as_symbol("an object or a variable").removeprefix("?")
    if f"?{name}" in bound:
        return f"?{name}"
    if vocabulary is not None and name not in vocabulary.kinds:
        raise node.error(unknown("object", name, vocabulary.kinds))
    return name


def _quantified(
    node: Node,
    quantifier: str,
    rest: Sequence[Node],
    vocabulary: Vocabulary | None,
    bound: frozenset[str],
) -> Quantified:
    counted, variable_count = _QUANTIFIERS[quantifier]
    if len(rest) != counted + variable_count + 1:
        shape = ["(N)"] * counted + ["(?x - kind)", "(?y - kind)"][:variable_count]
        raise node.error(f"expected ({quantifier} {' '.join(shape)} formula)")
    variables = tuple(_variable(item, vocabulary) for item in rest[counted:-1])
    names = {variable.name for variable in variables}
    if len(names) < variable_count:
        raise rest[-2].error("the two variables need different names")
    body = build_formula(rest[-1], vocabulary, bound | names)
    formula = Quantified(quantifier, variables, body, _count(rest[0]) if counted else None)
    if vocabulary and not bound:
        vocabulary.expanded.append(ground_atoms(formula, Counter(vocabulary.kinds.values())))
        if sum(vocabulary.expanded) > MAX_GROUND_ATOMS:
            raise node.error(TOO_MANY_FACTS)
    return formula


def ground_atoms(formula: Formula, members: Counter[str]) -> int:
    match formula:
        case Atom():
            return 1
        case Compound(_, parts):
            return sum(ground_atoms(part, members) for part in parts)
        case Quantified(_, variables, body):
            return math.prod(members[v.kind] or 1 for v in variables) * ground_atoms(body, members)


def _variable(node: Node, vocabulary: Vocabulary | None) -> Variable:
    expected = "a variable such as (?x - mug.n.04)"
    words = [item.as_symbol(expected) for item in node.as_items(expected)]
    if len(words) != 3 or words[1] != "-":
        raise node.error(f"expected {expected}")
    name, _, kind = words
    if vocabulary is not None and kind not in vocabulary.kinds.values():
        # A misspelt kind would make `forall` true of nothing.
        raise node.error(f"no object is of the kind {kind!r}")
    return Variable("?" + name.removeprefix("?"), kind)


def _count(node: Node) -> int:
    digits, rest = node.as_form("a count such as (2)")
    if rest or not (digits.isascii() and digits.isdigit() and len(digits) < 7):
        raise node.error("expected a count such as (2)")
    return int(digits)
