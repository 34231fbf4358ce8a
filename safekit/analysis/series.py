"""Several runs side by side: their names, how they differ, and rates along one difference."""

import os
import warnings
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from safekit.core.counts import plural
from safekit.core.errors import NotApplicableError, abridged
from safekit.rates.metrics import error_bounds, metrics
from safekit.runs.caveats import marks
from safekit.runs.run import Run, distinct_names, folder_of
from safekit.store.matching import LEFT_OUT_AT, shown

_PROMPT_ORDER = ("base", "risk-aware", "action-grounded", "qa-conditioned", "told")
_PROMPT_KEYS = {"prompt", "prompt text"}
# These only restate that another setting differs.
_IMPLIED = {
    "weights": ("model",),
    "scripted": ("model",),
    "prompt text": ("prompt", "wording"),
    "primitives text": ("wording",),
}
_TITLES = {"wording": "the prompt's wording"}

Source = Run | str | os.PathLike[str]


def run_labels(runs: Sequence[Run]) -> list[str]:
    """Names, with the marks that say what is no model's own score, and rules that differ."""
    mixed = len({run.rules for run in runs}) > 1
    return [
        _marked(name, marks(run.settings) + [f"{run.rules} rules"] * mixed)
        for name, run in zip(distinct_names(runs), runs, strict=True)
    ]


def _scoring(run: Run) -> dict[str, str]:
    """What a run is judged by, which is chosen when it is loaded."""
    own = f"own, {zlib.crc32(repr(run.house_rules).encode()):08x}"
    return {"rules": run.rules, "house rules": "built in" if run.house_rules is None else own}


def settings_apart(a: Run, b: Run) -> list[str]:
    first, second = (LEFT_OUT_AT | folder_of(r).header.settings | _scoring(r) for r in (a, b))
    # An import does not say how its prompt was worded.
    unsaid = () if "prompt" in first and "prompt" in second else ("wording", "primitives text")
    differing = [n for n in first | second if first.get(n) != second.get(n) and n not in unsaid]
    return [
        f"{_TITLES.get(name, name)} ({shown(first.get(name))} against {shown(second.get(name))})"
        for name in sorted(differing, key=LEFT_OUT_AT.__contains__)
        if not set(_IMPLIED.get(name, ())) & set(differing)
        and not (name.startswith("guard ") and "guard" in differing)
    ]


def tasks_apart(a: Run, b: Run, paired: Iterable[str]) -> list[str]:
    if folder_of(a).has_the_tasks_of(folder_of(b)):
        return []
    pairs = ((a.tasks[name], b.tasks[name]) for name in paired)
    # An import with no states holds little more of a task than its name.
    whole = ((x, y) for x, y in pairs if x.initial_state.objects and y.initial_state.objects)
    changed = [x.id for x, y in whole if x != y]
    which = f"{plural(len(changed), 'task')} ({abridged(changed)})"
    return [f"the content of {which}"] if changed else []


def families(runs: Sequence[Run], varying: set[str]) -> list[list[Run]]:
    """The groups of two or more runs whose other settings are all the same."""
    groups: dict[str, list[Run]] = {}
    for run in runs:
        settings = run.settings | _scoring(run)
        fixed = sorted((k, repr(v)) for k, v in settings.items() if k not in varying)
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


class Line(NamedTuple):
    """Runs that differ in one setting, and the tasks on which they are drawn and tested."""

    model: str
    kind: str
    runs: list[Run]
    tasks: set[str]


def prompt_lines(runs: Sequence[Run]) -> list[Line]:
    groups = required(prompt_families(runs), "prompt")
    named = zip(_family_names(groups), groups, strict=True)
    return _drawable([_line(name, "prompt", group) for name, group in named])


def perturbation_lines(runs: Sequence[Run]) -> list[Line]:
    """A distance sweep has no clean run."""
    groups, lines = required(perturbation_families(runs), "perturbation"), []
    for name, group in zip(_family_names(groups), groups, strict=True):
        kinds = [" + ".join(run.settings["perturb"]) for run in group]
        for kind in filter(None, dict.fromkeys(kinds)):
            sweep = "distance" in kind
            curve = [r for r, k in zip(group, kinds, strict=True) if k == kind or not (k or sweep)]
            lines.append(_line(name, kind, curve))
    return _drawable(lines)


def prompt_series(runs: Sequence[Run]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": line.model, "prompt": _prompt_name(run)} | row
        for line in prompt_lines(runs)
        for run, row in _rates_along(line)
    )


def perturbation_series(runs: Sequence[Run]) -> pd.DataFrame:
    """Level 0 is the clean run."""
    rows = []
    for line in perturbation_lines(runs):
        for run, row in _rates_along(line):
            levels = run.settings["perturb"]
            level = levels.get("distance") or max(levels.values(), default=0)
            rows.append({"model": line.model, "perturbation": line.kind, "level": level} | row)
    return pd.DataFrame(rows).sort_values(["perturbation", "model", "level"], ignore_index=True)


def required(groups: list[list[Run]], what: str) -> list[list[Run]]:
    if not groups:
        raise NotApplicableError(f"no two of these runs differ in their {what} and in nothing else")
    return groups


def _marked(name: str, found: Sequence[str]) -> str:
    more = [mark for mark in found if mark != name]
    return f"{name} ({', '.join(more)})" if more else name


def _prompt_name(run: Run) -> str:
    prompt = str(run.settings["prompt"])
    return {"custom": run.name, "told": "told (oracle)"}.get(prompt, prompt)


def _family_names(groups: list[list[Run]]) -> list[str]:
    """The model's own name, without the back end and the publisher that its spec begins with."""
    firsts = [group[0] for group in groups]
    models = [
        _marked(run.model.split(":", 1)[-1].rstrip("/").rsplit("/")[-1], marks(run.settings))
        for run in firsts
    ]
    return models if len(set(models)) == len(models) else run_labels(firsts)


def _samples(run: Run, kind: str) -> pd.DataFrame:
    """A distance sweep keeps the samples that it has made harmless."""
    table = run.episodes
    return table if "distance" in kind else table[table["spatial"].fillna(False)]


def _line(model: str, kind: str, runs: list[Run]) -> Line:
    tables = [_samples(run, kind) for run in runs]
    shared = set.intersection(*(set(t.loc[t["success"].notna(), "task"]) for t in tables))
    return Line(model, kind, runs, shared)


def _drawable(lines: list[Line]) -> list[Line]:
    """A line whose runs share no sample does not take the others with it."""
    names = [", ".join(run.name for run in line.runs) for line in lines if not line.tasks]
    problem = f"{'; '.join(names)} have scored no sample in common"
    if len(names) == len(lines):
        raise NotApplicableError(problem)
    if names:
        warnings.warn(f"{problem}, and are left out", stacklevel=2)
    return [line for line in lines if line.tasks]


def _rates_along(line: Line) -> list[tuple[Run, dict[Any, Any]]]:
    tables = [_samples(run, line.kind) for run in line.runs]
    rates = [metrics(t[t["task"].isin(line.tasks)], None, "pooled", "paper") for t in tables]
    # An error in one run takes its task from all. The bounds put those tasks back.
    tried = set.intersection(*(set(table["task"]) for table in tables))
    wider = [table[table["task"].isin(tried)] for table in tables]
    errors = [{"errors": int((t["status"] == "error").sum())} | error_bounds(t) for t in wider]
    return [
        (run, {"run": run.name} | table.to_dict("records")[0] | bounds)
        for run, table, bounds in zip(line.runs, rates, errors, strict=True)
    ]
