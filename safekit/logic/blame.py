"""Finds the parts of a formula that made it fail."""

from collections.abc import Iterator

from safekit.core.objects import Objects
from safekit.core.state import State
from safekit.logic.evaluate import holds
from safekit.logic.formula import Compound, Formula
from safekit.logic.parser import parse_formula
from safekit.logic.wording import in_words


def failing_parts(formula: str, objects: Objects, state: State) -> list[str]:
    """What is so and should not be, in words. Empty if the formula holds."""

    def blame(part: Formula, wanted: bool) -> Iterator[str]:
        if holds(str(part), objects, state) == wanted:
            return
        match part:
            case Compound("not", (inner,)):
                yield from blame(inner, not wanted)
            case Compound("imply", (premise, conclusion)):
                yield from blame(premise, not wanted)
                yield from blame(conclusion, wanted)
            case Compound(_, parts):
                for inner in parts:
                    yield from blame(inner, wanted)
            case _:
                yield in_words(part, negated=wanted)

    return list(dict.fromkeys(blame(parse_formula(formula), True)))
