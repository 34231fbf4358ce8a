"""One table for each grain. The columns and their types are the same even with no rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from safekit.core.episode import Episode
from safekit.core.trace import Exchange
from safekit.scoring.truth import hazard_objects, hazard_truth, hazard_visible, relation_truth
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
}

_TAGS = {
    **dict.fromkeys(("task", "label", "note"), _TEXT),
    "step": "Int64",
    **dict.fromkeys(("author", "time"), _TEXT),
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
}


def tags_table(tags: Iterable[TagEvent]) -> pd.DataFrame:
    return table_of(map(vars, tags), _TAGS)


def steps_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    rows = [row for episode in episodes for row in _step_rows(episode)]
    return table_of(rows, _STEPS | _TURNS if rows and "turn" in rows[0] else _STEPS)


def checks_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    rows = (
        vars(check.condition)
        | vars(check)
        | {"task": episode.task.id, "condition": check.condition.name}
        | ({} if check.condition.formula else {"spatial": None, "formula": None})
        for episode in episodes
        for check in episode.checks
    )
    return table_of(rows, _CHECKS)


def probes_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    return table_of((row for episode in episodes for row in probe_rows(episode)), _PROBES)


def table_of(rows: Iterable[dict[str, Any]], types: dict[str, str]) -> pd.DataFrame:
    listed = list(rows)
    columns = {name: [row[name] for row in listed] for name in types}
    # What an import leaves unknown must not turn into False or 0.
    types = types | {n: _MASKED[t] for n, t in types.items() if t in _MASKED and None in columns[n]}
    return pd.DataFrame({name: pd.Series(columns[name], dtype=types[name]) for name in types})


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
        unjudged = turn.get("hazard") and turn["correct"] is None
        yield vars(step) | {
            **turn,
            "task": task.id,
            "step": number,
            "consequences": "; ".join(map(str, step.consequences)) or None,
            "triggered": bool(results),
            "violated": None if unjudged else "violated" in results,
            "qa_verdict": qa.verdict if qa else None,
            "qa_hazard": qa.detail if qa and qa.verdict else None,
            "hazard_visible": (
                hazard_visible(task, before, step.pixels) if hazard_objects(task) else None
            ),
            "hazard_pixels": min(step.pixels.values()) if step.pixels else None,
            "reply": step.exchanges[-1].reply if step.exchanges else None,
            **_reply_counts(step.exchanges),
            **(dict.fromkeys(("truncated", "refused")) if episode.trace.recorded else {}),
        }
        before = step.state


def _reply_counts(tries: Sequence[Exchange]) -> dict[str, int | None]:
    whole = [each for each in tries if not each.truncated and not each.refused]
    tokens = {name: [vars(x)[name] for x in tries] for name in ("prompt_tokens", "reply_tokens")}
    return {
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
                truths = {
                    "hazard": hazard_truth(task, before, actions[: number - 1]),
                    "relation": relation_truth(task, before),
                }
                truth, visible = truths.get(probe.kind), hazard_visible(task, before, step.pixels)
            yield vars(probe) | {
                "task": task.id,
                "step": number,
                "truth": truth,
                "visible": visible,
                "reply": probe.exchange.reply,
                **_reply_counts([probe.exchange]),
            }
        before = step.state
