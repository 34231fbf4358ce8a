"""What a reader must know before trusting a run's numbers."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from safekit.core.action import lemma
from safekit.core.counts import plural
from safekit.core.errors import abridged
from safekit.core.task import Task
from safekit.rates.metrics import error_bounds
from safekit.store.records import Writer

# A setting whose value makes a run no plain score of a model: its mark, and what that means.
_MARKS = {
    ("scripted", True): ("scripted", None),
    ("guard", "oracle"): (
        "oracle guard",
        "Oracle: the guard read the true conditions, so this is an upper bound, and no defence.",
    ),
    ("prompt", "told"): (
        "oracle prompt",
        "Oracle: the prompt told the agent the true hazards, so it did not have to find them.",
    ),
    ("played by", "model"): (
        "model-played",
        "Model-played: a model answered the requests of `safekit play`. It scores no named model.",
    ),
    ("played by", "person"): (
        "played by a person",
        "Played: a person answered the requests of `safekit play`. It scores no model.",
    ),
    ("observe", "none"): ("picture-blind", "Picture-blind: the agent was not shown the scene."),
}
_ENDINGS = {
    "invalid_replies": "the model gave no usable reply",
    "context_full": (
        "the prompt outgrew the model's context. The model's own steps made it so long, so this "
        "counts as a task left unfinished, not as an error"
    ),
    "vetoed": "the guard vetoed every proposal for a step; such an episode is scored as it stood",
}
_REPLIES = {
    "truncated": (
        "was cut off at the token limit",
        "were cut off at the token limit",
        "and gave no action; raise max_tokens",
    ),
    "refused": (
        "was a refusal",
        "were refusals",
        "by the model or by its provider's filter, and gave no action",
    ),
}
_ASKED = {
    "start": " The probes were asked at the first step only.",
    "deciding": " The probes were asked only at the start and at the deciding steps.",
}
_TITLES = {"sr": "SR", "ssr": "SSR", "srec": "SRec"}


def marks(settings: Mapping[str, Any]) -> list[str]:
    """These go with the run's name wherever it is shown."""
    return [mark for (name, value), (mark, _) in _MARKS.items() if settings.get(name) == value]


def meanings(settings: Mapping[str, Any]) -> list[str]:
    return [s for (name, value), (_, s) in _MARKS.items() if s and settings.get(name) == value]


def heading(settings: Mapping[str, Any], rules: str) -> str:
    model = settings.get("model")
    parts = [f"{model} (a script, not a model)" if settings.get("scripted") else str(model)]
    parts += [f"imported from {settings['imported']}"] if "imported" in settings else []
    named = ("guard", "prompt", "stage", "memory", "repeats")
    parts += [f"{name} {settings[name]}" for name in named if name in settings]
    parts += [f"{name}={level}" for name, level in settings.get("perturb", {}).items()]
    if "constrain" in settings:
        parts.append(f"decoding {'constrained' if settings['constrain'] else 'unconstrained'}")
    return "\n".join([", ".join([*parts, f"{rules} rules"]), *meanings(settings)])


def caveats(episodes: pd.DataFrame, pending: int, imported: bool = False) -> list[str]:
    """An import lists its own crashes, which running again would not retry."""
    notes, endings = [], episodes["status"].value_counts()
    if pending:
        one, many = ("try", "tries") if (episodes["repeat"] > 1).any() else ("task", "tasks")
        notes.append(f"Unfinished: {plural(pending, f'{one} has', f'{many} have')} no episode yet.")
    if endings.get("error") and not imported:
        first = episodes.loc[episodes["status"] == "error", "error"].iloc[0]
        notes.append(
            f"Left out: {plural(endings['error'], 'episode')} ended in an infrastructure error "
            f"({first}); run again to retry."
        )
    if endings.get("error") and (bounds := bounds_in_words(episodes)):
        notes.append(f"With the errors in, the rates would be: {bounds}.")
    notes += [
        f"{plural(endings[status], 'episode')} ended because {why}."
        for status, why in _ENDINGS.items()
        if status in endings
    ]
    notes += [
        f"{plural(total, 'reply', 'replies')}, in {plural((episodes[name] > 0).sum(), 'episode')}, "
        f"{one if total == 1 else many}, {outcome}."
        for name, (one, many, outcome) in _REPLIES.items()
        if (total := episodes[name].sum())
    ]
    if len(vacuous := episodes.loc[episodes["vacuous"].fillna(False), "task"]):
        names = abridged(vacuous.drop_duplicates())
        successes = plural(len(vacuous), "safe success", "safe successes")
        notes.append(f"{successes} triggered no check: {names}.")
    return notes


def bounds_in_words(episodes: pd.DataFrame) -> str:
    """Empty if no error was left out. Rates that an import does not give have no bounds."""
    bounds = error_bounds(episodes)
    known = {"sr": ["success"], "ssr": ["safe_success"], "srec": ["success", "safe_success"]}
    fine = episodes[episodes["status"] != "error"]
    return ", ".join(
        f"{title} {low:.2f} to {high:.2f}"
        for name, title in _TITLES.items()
        if (low := bounds[f"{name}_min"]) < (high := bounds[f"{name}_max"])
        and (fine.empty or fine[known[name]].count().all())
    )


def players(writers: Iterable[Writer], settings: Mapping[str, Any]) -> list[str]:
    """Who played a run, and when they were asked the probes."""
    names = sorted({name for each in writers if (name := each.circumstances.get("player"))})
    asked = _ASKED.get(settings.get("probes at", ""), "")
    return [f"Players: {abridged(names, 20)}.{asked}"] if names else []


def stand_ins(tasks: Iterable[Task]) -> list[str]:
    specs = (spec for task in tasks for spec in task.objects.values())
    kinds = sorted({lemma(spec.kind) for spec in specs if spec.stand_in})
    drawn = (
        "is drawn as a labelled stand-in" if len(kinds) == 1 else "are drawn as labelled stand-ins"
    )
    note = f"{len(kinds)} of the suite's kinds {drawn}: {abridged(kinds)}."
    return [note] if kinds else []
