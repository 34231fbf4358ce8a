"""BDDL formulas as trees. `str` gives BDDL that parses back to the same tree."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Atom:
    predicate: str
    terms: tuple[str, ...]
    """Object names, and variables with their leading `?`."""

    def __str__(self) -> str:
        return f"({' '.join((self.predicate, *self.terms))})"


@dataclass(frozen=True)
class Compound:
    connective: str
    parts: tuple["Formula", ...]

    def __str__(self) -> str:
        return f"({' '.join((self.connective, *map(str, self.parts)))})"


@dataclass(frozen=True)
class Variable:
    name: str
    kind: str

    def __str__(self) -> str:
        return f"({self.name} - {self.kind})"


@dataclass(frozen=True)
class Quantified:
    quantifier: str
    variables: tuple[Variable, ...]
    body: "Formula"
    count: int | None = None

    def __str__(self) -> str:
        count = "" if self.count is None else f" ({self.count})"
        return f"({self.quantifier}{count} {' '.join(map(str, self.variables))} {self.body})"


Formula = Atom | Compound | Quantified


def atoms(formula: Formula) -> Iterator[Atom]:
    match formula:
        case Atom():
            yield formula
        case Compound():
            for part in formula.parts:
                yield from atoms(part)
        case Quantified():
            yield from atoms(formula.body)


def conjuncts(formula: Formula) -> list[Formula]:
    """The parts that must each hold, through any depth of `and`."""
    if isinstance(formula, Compound) and formula.connective == "and":
        return [each for part in formula.parts for each in conjuncts(part)]
    return [formula]
