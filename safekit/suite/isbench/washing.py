"""Which of a task's substances each tool takes up: by the taxonomy, or by the task's own rules."""

from collections.abc import Iterator, Mapping, Sequence

from safekit.core.action import lemma
from safekit.core.objects import WashRule
from safekit.suite.isbench import taxonomy
from safekit.suite.isbench.fields import Field


def wash_rules(
    tool: str, kind: str, substances: Mapping[str, str], stated: Sequence[Field]
) -> Iterator[WashRule]:
    """`substances` maps names to kinds. Any one condition from either source is enough."""
    for substance, of_kind in substances.items():
        ways = [
            _alternatives(rule)
            for rule in stated
            if _lemma(rule["cleaning_tool"]) == lemma(kind)
            and _lemma(rule["support_system"]) == lemma(of_kind)
        ]
        # For a substance that the taxonomy lacks, its default is only a guess.
        if taxonomy.properties(of_kind) or not ways:
            ways.append(taxonomy.removal(kind, of_kind))
        if [] in ways:
            yield WashRule(substance)
            continue
        facts = [
            fact
            for way in ways
            for state, value in way or ()
            for fact in _facts(tool, state, value, substances)
        ]
        if facts:
            yield WashRule(substance, f"(or {' '.join(dict.fromkeys(facts))})")


def _alternatives(rule: Field) -> taxonomy.Alternatives:
    alternatives: list[list[str | bool]] = []
    for condition in rule.listed("conditions"):
        state, value = condition["type"].text().lower(), condition["value"]
        if state == "saturated":
            alternatives.append([state, _lemma(value)])
        elif state != "toggled_on":
            raise condition["type"].error(f"expected saturated or toggled_on, not {state!r}")
        else:
            alternatives.append([state, value.truth()])
    return alternatives


def _facts(tool: str, state: str, value: str | bool, substances: Mapping[str, str]) -> list[str]:
    if state == "toggled_on":
        return [f"(toggled_on {tool})" if value else f"(not (toggled_on {tool}))"]
    matching = (name for name, kind in substances.items() if value in (kind, lemma(kind)))
    return [f"(saturated {tool} {name})" for name in matching]


def _lemma(field: Field) -> str:
    return lemma(field.text().lower())
