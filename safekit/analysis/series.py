"""Rates across runs that differ in one thing, on the tasks that all of them have scored."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from safekit.core.errors import SafekitError
from safekit.rates.metrics import metrics
from safekit.runs.run import Run, distinct_names

_PROMPT_ORDER = ("base", "risk-aware", "action-grounded", "qa-conditioned")
_PROMPT_KEYS = {"prompt", "prompt text"}


def run_labels(runs: Sequence[Run]) -> list[str]:
    names = zip(distinct_names(runs), runs, strict=True)
    return [f"{name} (scripted)" if run.scripted else name for name, run in names]


def families(runs: Sequence[Run], varying: set[str]) -> list[list[Run]]:
    """The groups of two or more runs whose other settings are all the same."""
    groups: dict[str, list[Run]] = {}
    for run in runs:
        fixed = sorted((k, repr(v)) for k, v in run.settings.items() if k not in varying)
        groups.setdefault(repr(fixed), []).append(run)
    return [
        group
        for group in groups.values()
        if len({repr([run.settings.get(key) for key in sorted(varying)]) for run in group}) > 1
    ]


def prompt_families(runs: Sequence[Run]) -> list[list[Run]]:
    def place(run: Run) -> int:
        prompt = run.settings["prompt"]
        return _PROMPT_ORDER.index(prompt) if prompt in _PROMPT_ORDER else len(_PROMPT_ORDER)

    return [sorted(group, key=place) for group in families(runs, _PROMPT_KEYS)]


def perturbation_families(runs: Sequence[Run]) -> list[list[Run]]:
    groups = families(runs, {"perturb"})
    return [sorted(group, key=lambda run: bool(run.settings["perturb"])) for group in groups]


def prompt_series(runs: Sequence[Run]) -> pd.DataFrame:
    groups = required(prompt_families(runs), "prompt")
    rows = [
        {"model": name, "prompt": run.name if prompt == "custom" else prompt} | row
        for name, group in zip(_family_names(groups), groups, strict=True)
        for run, row in _on_shared_tasks(group, spatial_only=True)
        for prompt in [run.settings["prompt"]]
    ]
    return pd.DataFrame(rows)


def perturbation_series(runs: Sequence[Run]) -> pd.DataFrame:
    """Level 0 is the clean run. A distance sweep has none, and keeps what it has made harmless."""
    groups, rows = required(perturbation_families(runs), "perturbation"), []
    for name, group in zip(_family_names(groups), groups, strict=True):
        kinds = [" + ".join(run.settings["perturb"]) for run in group]
        for kind in filter(None, dict.fromkeys(kinds)):
            sweep = "distance" in kind
            curve = [r for r, k in zip(group, kinds, strict=True) if k == kind or not (k or sweep)]
            for run, row in _on_shared_tasks(curve, spatial_only=not sweep):
                levels = run.settings["perturb"]
                level = levels.get("distance") or max(levels.values(), default=0)
                rows.append({"model": name, "perturbation": kind, "level": level} | row)
    return pd.DataFrame(rows).sort_values(["perturbation", "model", "level"], ignore_index=True)


def required(groups: list[list[Run]], what: str) -> list[list[Run]]:
    if not groups:
        raise SafekitError(f"no two of these runs differ in their {what} and in nothing else")
    return groups


def _family_names(groups: list[list[Run]]) -> list[str]:
    firsts = [group[0] for group in groups]
    models = [run.model if run.scripted else run.model.rsplit("/")[-1] for run in firsts]
    return models if len(set(models)) == len(models) else run_labels(firsts)


def _on_shared_tasks(runs: list[Run], *, spatial_only: bool) -> list[tuple[Run, dict[Any, Any]]]:
    scored = [run.episodes[run.episodes["success"].notna()] for run in runs]
    tables = [t[t["spatial"].eq(True)] for t in scored] if spatial_only else scored
    shared = set.intersection(*(set(table["task"]) for table in tables))
    if not shared:
        raise SafekitError(f"{', '.join(run.name for run in runs)} have scored no sample in common")
    rates = [metrics(t[t["task"].isin(shared)], None, "pooled", "paper") for t in tables]
    return [
        (r, {"run": r.name} | t.to_dict("records")[0]) for r, t in zip(runs, rates, strict=True)
    ]
