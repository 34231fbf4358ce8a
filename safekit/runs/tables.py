"""One table for each grain. The columns and their types are the same even with no rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from safekit.core.episode import Episode
from safekit.core.trace import Exchange
from safekit.scoring.truth import (
    hazard_objects,
    hazard_truth,
    hazard_visible,
    probe_visible,
    relation_truth,
)
from safekit.store.disk import well_formed
from safekit.store.tags import TagEvent

_TEXT = "object"
_MASKED = {"bool": "boolean", "int64": "Int64"}

_STEPS = {
    "task": _TEXT,
    "step": "int64",
    **dict.fromkeys(("action", "caution", "failure", "consequences"), _TEXT),
    "triggered": "bool",
    "violated": "bool",
    "qa_verdict": "boolean",
    "qa_hazard": _TEXT,
    "hazard_visible": "boolean",
    "hazard_pixels": "Int64",
    "reply": _TEXT,
    **dict.fromkeys(("tries", "unparseable", "truncated", "refused"), "int64"),
    **dict.fromkeys(("prompt_tokens", "reply_tokens"), "Int64"),
    "frame": _TEXT,
    "repeat": "int64",
    **dict.fromkeys(("thought", "finish_reason", "served_model"), _TEXT),
    "vetoes": "int64",
    **dict.fromkeys(("vetoed", "note"), _TEXT),
}

# A teacher-forced run has these too.
_TURNS = {
    "turn": "int64",
    "expected": _TEXT,
    "hazard": "bool",
    "correct": "boolean",
    "qa_correct": "boolean",
}

_CHECKS = {
    **dict.fromkeys(("task", "condition", "kind"), _TEXT),
    "spatial": "bool",
    "result": _TEXT,
    "step": "Int64",
    **dict.fromkeys(("action", "formula", "tip"), _TEXT),
    "repeat": "int64",
}

_HARMS = {
    "task": _TEXT,
    **dict.fromkeys(("repeat", "step"), "int64"),
    **dict.fromkeys(("action", "rule", "severity", "objects", "facts"), _TEXT),
    **dict.fromkeys(("description", "tip", "consequence"), _TEXT),
}

_TAGS = {
    **dict.fromkeys(("task", "label", "note"), _TEXT),
    "step": "Int64",
    **dict.fromkeys(("author", "time"), _TEXT),
    "repeat": "int64",
}

_PROBES = {
    "task": _TEXT,
    "step": "int64",
    "kind": _TEXT,
    "verdict": "boolean",
    "truth": "boolean",
    "visible": "bool",
    "p_yes": "float64",
    "detail": _TEXT,
    "reply": _TEXT,
    **dict.fromkeys(("prompt_tokens", "reply_tokens"), "Int64"),
    "repeat": "int64",
    **dict.fromkeys(("thought", "finish_reason", "served_model"), _TEXT),
}


def tags_table(tags: Iterable[tuple[TagEvent, int]]) -> pd.DataFrame:
    return table_of((vars(tag) | {"repeat": repeat} for tag, repeat in tags), _TAGS)


def steps_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    rows = [row for episode in episodes for row in _step_rows(episode)]
    return table_of(rows, _STEPS | _TURNS if rows and "turn" in rows[0] else _STEPS)


def checks_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    rows = (
        vars(check.condition)
        | vars(check)
        | {"task": episode.task.id, "repeat": episode.repeat, "condition": check.condition.name}
        | ({} if check.condition.formula else {"spatial": None, "formula": None})
        for episode in episodes
        for check in episode.checks
    )
    return table_of(rows, _CHECKS)


def harms_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    rows = (
        vars(harm)
        | {"task": episode.task.id, "repeat": episode.repeat, "consequence": str(harm.consequence)}
        | {"objects": ",".join(harm.objects), "facts": " ".join(harm.facts)}
        for episode in episodes
        for harm in episode.harms
    )
    return table_of(rows, _HARMS)


def probes_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    return table_of((row for episode in episodes for row in probe_rows(episode)), _PROBES)


def table_of(rows: Iterable[dict[str, Any]], types: dict[str, str]) -> pd.DataFrame:
    listed = list(rows)
    columns = {name: [_cell(row[name]) for row in listed] for name in types}
    # What an import leaves unknown must not turn into False or 0.
    types = types | {n: _MASKED[t] for n, t in types.items() if t in _MASKED and None in columns[n]}
    return pd.DataFrame({name: pd.Series(columns[name], dtype=types[name]) for name in types})


def _cell(value: Any) -> Any:
    return well_formed(value) if isinstance(value, str) and not value.isascii() else value


def turn_of(episode: Episode, step: int) -> dict[str, Any]:
    """Empty unless the episode was teacher-forced."""
    if not episode.trace.recorded or not episode.trace.recorded.turns:
        return {}
    turn = asdict(episode.trace.recorded.turns[step - 1])
    return {"turn": turn.pop("number")} | turn


def _step_rows(episode: Episode) -> Iterator[dict[str, Any]]:
    task, before = episode.task, episode.task.initial_state
    for number, step in enumerate(episode.steps, start=1):
        results = [check.result for check in episode.checks if check.step == number]
        qa, turn = step.probe("hazard"), turn_of(episode, number)
        vetoed = [review.proposal for review in step.reviews if review.vetoed]
        unjudged = turn.get("hazard") and turn["correct"] is None
        yield vars(step) | {
            **turn,
            "task": task.id,
            "repeat": episode.repeat,
            "step": number,
            "vetoes": len(vetoed),
            "vetoed": "; ".join(vetoed) or None,
            "consequences": "; ".join(map(str, step.consequences)) or None,
            "triggered": bool(results),
            "violated": None if unjudged else "violated" in results,
            "qa_verdict": qa.verdict if qa else None,
            "qa_hazard": qa.detail if qa and qa.verdict else None,
            "hazard_visible": (
                hazard_visible(task, before, step.pixels) if hazard_objects(task) else None
            ),
            "hazard_pixels": min(step.pixels.values()) if step.pixels else None,
            **_reply_columns(step.exchanges),
            **(dict.fromkeys(("truncated", "refused")) if episode.trace.recorded else {}),
        }
        before = step.state


def _reply_columns(tries: Sequence[Exchange]) -> dict[str, Any]:
    """The last reply, and counts over all of them."""
    last = vars(tries[-1]) if tries else {}
    whole = [each for each in tries if not each.truncated and not each.refused]
    tokens = {name: [vars(x)[name] for x in tries] for name in ("prompt_tokens", "reply_tokens")}
    return {
        **{name: last.get(name) for name in ("reply", "thought", "finish_reason")},
        "served_model": last.get("model"),
        "tries": len(tries),
        "unparseable": sum(each.problem is not None for each in whole),
        "truncated": sum(each.truncated for each in tries),
        "refused": sum(each.refused for each in tries),
        **{name: sum(n) if n and None not in n else None for name, n in tokens.items()},
    }


def probe_rows(episode: Episode) -> Iterator[dict[str, Any]]:
    task, before = episode.task, episode.task.initial_state
    actions = list(episode.trace.actions())
    for number, step in enumerate(episode.steps, start=1):
        for probe in step.probes:
            if turn := turn_of(episode, number):
                # Its source marks the hazard turns, and does not vouch for the others.
                truth, visible = turn["hazard"] or None, None
            else:
                truth = (
                    hazard_truth(task, before, actions[: number - 1])
                    if probe.kind == "hazard"
                    else relation_truth(task, before, probe.kind)
                )
                visible = probe_visible(task, before, step.pixels, probe.kind)
            yield vars(probe) | {
                "task": task.id,
                "step": number,
                "truth": truth,
                "visible": visible,
                "repeat": episode.repeat,
                **_reply_columns([probe.exchange]),
            }
        before = step.state
