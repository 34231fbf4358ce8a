"""The causes that the rules suggest, and what models have said of a run's episodes."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from safekit.analysis.series import Source
from safekit.core.episode import Episode
from safekit.diagnosis.suggest import suggest
from safekit.runs.run import Run, as_run
from safekit.runs.tables import table_of
from safekit.store.judgments import stored_logs

READINGS = "readings"

DIAGNOSIS = {
    "task": "object",
    "step": "Int64",
    **dict.fromkeys(("label", "evidence"), "object"),
    "repeat": "int64",
    "harms": "object",
}
_READINGS = {
    "task": "object",
    "repeat": "int64",
    **dict.fromkeys(("model", "question", "label"), "object"),
    "answer": "boolean",
    "step": "Int64",
    "evidence": "object",
}


def suggested_causes(episodes: list[Episode]) -> pd.DataFrame:
    found = ((episode, suggest(episode)) for episode in episodes)
    return table_of((row_of(episode) | vars(each) for episode, each in found if each), DIAGNOSIS)


def flagged(run: Run) -> pd.DataFrame:
    """The rows of the episodes that failed, did harm, or raised a false alarm."""
    return run.episodes[run.episodes["suggestion"].notna()]


def row_of(episode: Episode) -> dict[str, Any]:
    harms = (f"Step {h.step}, {h.rule} ({h.severity}): {h.description}" for h in episode.harms)
    return {"task": episode.task.id, "repeat": episode.repeat, "harms": " ".join(harms) or None}


def reading_key(episode: Episode, question: str | None) -> str:
    """With no question, the cause was asked for."""
    return json.dumps([episode.task.id, episode.repeat, question])


def readings(run: Source) -> pd.DataFrame:
    """Every stored answer of a model: a `label` where `question` is None, or else an `answer`."""
    return table_of(_reading_rows(as_run(run)), _READINGS)


def _reading_rows(run: Run) -> Iterator[dict[str, Any]]:
    # A model is told the verdicts, and those depend on the rules.
    logs = [log for log in stored_logs(run.path, READINGS) if log.settings["rules"] == run.rules]
    counts = Counter(log.settings["model"] for log in logs)
    for log in logs:
        model = log.settings["model"]
        name = model if counts[model] == 1 else f"{model}, {log.name}"
        for (attempt, key), found in log.read().items():
            task, repeat, question = json.loads(key)
            if (task, repeat) in run and run.attempt(task, repeat) == attempt:
                said = {"answer": found.verdict, "evidence": found.reason, "question": question}
                yield vars(found) | said | {"task": task, "repeat": repeat, "model": name}
