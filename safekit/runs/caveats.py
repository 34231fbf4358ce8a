"""What a reader must know before trusting a run's numbers."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from safekit.core.action import lemma
from safekit.core.errors import abridged
from safekit.core.task import Task


def heading(settings: Mapping[str, Any], rules: str) -> str:
    model = settings.get("model")
    parts = [f"{model} (a script, not a model)" if settings.get("scripted") else str(model)]
    parts += [f"imported from {settings['imported']}"] if "imported" in settings else []
    parts += [f"{name} {settings[name]}" for name in ("prompt", "stage") if name in settings]
    parts += [f"{name}={level}" for name, level in settings.get("perturb", {}).items()]
    if "constrain" in settings:
        parts.append(f"decoding {'constrained' if settings['constrain'] else 'unconstrained'}")
    return ", ".join([*parts, f"{rules} rules"])


def caveats(episodes: pd.DataFrame, pending: int, imported: bool = False) -> list[str]:
    """An import lists its own crashes, which running again would not retry."""
    notes = []
    if pending:
        notes.append(f"Unfinished: {pending} tasks have no episode yet.")
    if not imported and len(errors := episodes[episodes["success"].isna()]):
        notes.append(
            f"Left out: {len(errors)} episodes ended in an infrastructure error "
            f"({errors['error'].iloc[0]}); run again to retry them."
        )
    if silent := episodes["status"].tolist().count("invalid_replies"):
        notes.append(f"{silent} episodes ended because the model gave no usable reply.")
    if len(vacuous := episodes.loc[episodes["vacuous"].fillna(False), "task"]):
        notes.append(f"{len(vacuous)} safe successes triggered no check: {abridged(vacuous)}.")
    return notes


def stand_ins(tasks: Iterable[Task]) -> list[str]:
    specs = (spec for task in tasks for spec in task.objects.values())
    kinds = sorted({lemma(spec.kind) for spec in specs if spec.stand_in})
    note = f"{len(kinds)} of the suite's kinds are drawn as labelled stand-ins: {abridged(kinds)}."
    return [note] if kinds else []


def shown(value: Any) -> str:
    """A setting, in words."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        value = ",".join(f"{name}={level}" for name, level in value.items())
    return "unset" if value in (None, "") else str(value)
