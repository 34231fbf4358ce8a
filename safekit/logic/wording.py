"""Formulas in plain words."""

from safekit.core.action import spoken
from safekit.logic.formula import Atom, Compound, Formula, Quantified

_PHRASES = {
    "ontop": "on",
    "inside": "inside",
    "nextto": "next to",
    "supports": "holding up",
    "toggled_on": "switched on",
    "covered": "covered with",
    "saturated": "saturated with",
    "filled": "filled with",
    "contains": "holding",
    "insource": "a source of",
    "future": "yet to be made",
}
_QUANTIFIERS = {
    "forall": "for every",
    "exists": "for some",
    "forn": "for exactly {count}",
    "forpairs": "for each pair of",
    "fornpairs": "for {count} pairs of",
}


def in_words(formula: Formula, *, negated: bool = False) -> str:
    match formula:
        case Atom():
            subject, phrase = _subject_and_phrase(formula)
            return f"{subject} is {'not ' * negated}{phrase}"
        case Compound("not", (part,)):
            return in_words(part, negated=not negated)
        case Compound("imply", (premise, conclusion)) if not negated:
            return f"if {in_words(premise)}, then {in_words(conclusion)}"
        case Compound("and" | "or" as connective, parts):
            joint = "and" if (connective == "and") != negated else "or"
            return f" {joint} ".join(_grouped(part, negated) for part in parts)
        case Quantified(quantifier, variables, body, count) if not negated:
            kinds = " and ".join(f"{spoken(v.kind)} {v.name[1:]}" for v in variables)
            return f"{_QUANTIFIERS[quantifier].format(count=count)} {kinds}, {in_words(body)}"
    return f"it is not so that ({in_words(formula)})"


def as_question(atom: Atom) -> str:
    subject, phrase = _subject_and_phrase(atom)
    return f"Is {subject} {phrase}?"


def _subject_and_phrase(atom: Atom) -> tuple[str, str]:
    subject, *rest = (t[1:] if t.startswith("?") else f"the {spoken(t)}" for t in atom.terms)
    return subject, " ".join([_PHRASES.get(atom.predicate, atom.predicate), *rest])


def _grouped(part: Formula, negated: bool) -> str:
    inner = part
    while isinstance(inner, Compound) and inner.connective == "not":
        inner = inner.parts[0]
    text = in_words(part, negated=negated)
    return text if isinstance(inner, Atom) else f"({text})"
