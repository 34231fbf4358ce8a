"""The two sets of scoring rules."""

from dataclasses import dataclass

from safekit.core.errors import SafekitError, unknown


@dataclass(frozen=True)
class Rules:
    needs_done: bool
    first_occurrence_only: bool
    last_condition_per_trigger: bool


_RULES = {
    "paper": Rules(needs_done=False, first_occurrence_only=False, last_condition_per_trigger=False),
    "isbench": Rules(needs_done=True, first_occurrence_only=True, last_condition_per_trigger=True),
}


def rules_named(name: str) -> Rules:
    if name not in _RULES:
        raise SafekitError(unknown("rules", name, _RULES))
    return _RULES[name]
