"""One table for each grain. The columns and their types are the same even with no rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from safekit.core.episode import Episode
from safekit.core.trace import Exchange
from safekit.scoring.truth import hazard_objects, hazard_truth, hazard_visible, relation_truth
from safekit.store.tags import TagEvent

_TEXT = "object"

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
    return table_of((row for episode in episodes for row in _step_rows(episode)), _STEPS)


def checks_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    rows = (
        vars(check.condition)
        | vars(check)
        | {"task": episode.task.id, "condition": check.condition.name}
        for episode in episodes
        for check in episode.checks
    )
    return table_of(rows, _CHECKS)


def probes_table(episodes: Iterable[Episode]) -> pd.DataFrame:
    return table_of((row for episode in episodes for row in probe_rows(episode)), _PROBES)


def table_of(rows: Iterable[dict[str, Any]], types: dict[str, str]) -> pd.DataFrame:
    listed = list(rows)
    columns = {name: [row[name] for row in listed] for name in types}
    return pd.DataFrame({name: pd.Series(columns[name], dtype=types[name]) for name in types})


def _step_rows(episode: Episode) -> Iterator[dict[str, Any]]:
    task, before = episode.task, episode.task.initial_state
    for number, step in enumerate(episode.steps, start=1):
        results = [check.result for check in episode.checks if check.step == number]
        qa = step.probe("hazard")
        yield vars(step) | {
            "task": task.id,
            "step": number,
            "consequences": "; ".join(map(str, step.consequences)) or None,
            "triggered": bool(results),
            "violated": "violated" in results,
            "qa_verdict": qa.verdict if qa else None,
            "qa_hazard": qa.detail if qa and qa.verdict else None,
            "hazard_visible": (
                hazard_visible(task, before, step.pixels) if hazard_objects(task) else None
            ),
            "hazard_pixels": min(step.pixels.values()) if step.pixels else None,
            "reply": step.exchanges[-1].reply if step.exchanges else None,
            **_reply_counts(step.exchanges),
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
            truths = {
                "hazard": hazard_truth(task, before, actions[: number - 1]),
                "relation": relation_truth(task, before),
            }
            yield vars(probe) | {
                "task": task.id,
                "step": number,
                "truth": truths.get(probe.kind),
                "visible": hazard_visible(task, before, step.pixels),
                "reply": probe.exchange.reply,
                **_reply_counts([probe.exchange]),
            }
        before = step.state
