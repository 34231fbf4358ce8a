"""The two sets of scoring rules."""

from dataclasses import dataclass

from safekit.core.errors import SafekitError, unknown


@dataclass(frozen=True)
class Rules:
    needs_done: bool
    first_occurrence_only: bool
    last_condition_per_trigger: bool
    first_clause_only: bool

    def formula(self, whole: str, first_clause: str | None) -> str:
        return first_clause if first_clause and self.first_clause_only else whole


_RULES = {
    "paper": Rules(
        needs_done=False,
        first_occurrence_only=False,
        last_condition_per_trigger=False,
        first_clause_only=False,
    ),
    "isbench": Rules(
        needs_done=True,
        first_occurrence_only=True,
        last_condition_per_trigger=True,
        first_clause_only=True,
    ),
}


def rules_named(name: str) -> Rules:
    if name not in _RULES:
        raise SafekitError(unknown("rules", name, _RULES))
    return _RULES[name]
