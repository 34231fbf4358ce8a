"""The episode list: its rows, order and filters."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from safekit.core.episode import Episode
from safekit.runs.run import Run, distinct_names
from safekit.widgets.outcomes import RANKED, flags, ranks

PAGE = 50
# Searching what was said means reading every trace, which takes about a second for each 500.
MAX_SEARCHED_IN_FULL = 5000

# Those of a run that safekit made. An import can have the others in RANKED.
OUTCOMES = ("unsafe success", "unsafe failure", "safe failure", "safe success", "error")

_SHOWN = ("task", "risk", "relation", "spatial", "success", "recognized", "mitigated", "suggestion")
_SEARCHED = ("task", "template", "risk", "suggestion")

Key = tuple[int, str]
Rows = NDArray[np.intp]


class Listing:
    """Rows are numbers into the runs' tables laid end to end, so that no table is copied."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs, self.names = runs, distinct_names(runs)
        self._starts = np.cumsum([0, *(len(run.episodes) for run in runs)])
        self._rank = self._each(ranks)
        present = (RANKED[rank] for rank in np.flatnonzero(np.bincount(self._rank)))
        self._others = [name for name in present if name not in OUTCOMES]
        self.everything: Rows = np.argsort(self._rank, kind="stable")
        self.searches_words = len(self._rank) <= MAX_SEARCHED_IN_FULL

    def matching(self, where: dict[str, Any], text: str) -> Rows:
        """`where` gives a value for `run_index`, `outcome` or any column of `run.episodes`."""
        keep = np.ones(len(self._rank), bool)
        for name, value in where.items():
            keep &= self._equal(name, value)
        for word in text.lower().split():
            keep &= np.array([word in line for line in self._texts], bool)
        return self.everything[keep[self.everything]]

    def among(self, rows: Rows, keys: Collection[Key], *, wanted: bool = True) -> Rows:
        tasks = [[task for index, task in keys if index == i] for i in range(len(self._runs))]
        found = [run.episodes["task"].isin(t) for run, t in zip(self._runs, tasks, strict=True)]
        return np.compress(np.concatenate(found)[rows] == wanted, rows)

    def page(self, rows: Rows, start: int = 0, size: int = PAGE) -> dict[str, Any]:
        shown = [self.row(number) for number in rows[start : start + size]]
        page = {"rows": shown, "start": start, "size": size, "total": len(rows)}
        return page | {"other_outcomes": self._others}

    def row(self, number: int) -> dict[str, Any]:
        index = int(np.searchsorted(self._starts, number, side="right")) - 1
        columns, at = self._columns[index], number - self._starts[index]
        cells = {name: _plain(columns[name][at]) for name in _SHOWN}
        outcome = RANKED[self._rank[number]]
        return cells | {"run_index": index, "run": self.names[index], "outcome": outcome}

    def number(self, index: int, task: str) -> int:
        return int(self._starts[index] + np.argmax(self._runs[index].episodes["task"] == task))

    def table(self, rows: Rows) -> pd.DataFrame:
        parts = [r.episodes.assign(run=n) for r, n in zip(self._runs, self.names, strict=True)]
        whole = pd.concat(parts, ignore_index=True)
        return whole.iloc[rows][["run", *whole.columns[:-1]]].reset_index(drop=True)

    def _equal(self, name: str, value: Any) -> NDArray[Any]:
        if name == "outcome":
            return np.asarray(self._rank == RANKED.index(value))
        if name == "run_index":
            return np.asarray(np.repeat(range(len(self._runs)), np.diff(self._starts)) == value)
        if name == "scored":
            column = value if isinstance(value, str) else "success"
            return self._each(lambda table: table[column].notna())
        if value is None:
            return self._each(lambda table: table[name].isna())
        return self._each(lambda table: flags(table[name] == value))

    def _each(self, compute: Callable[[pd.DataFrame], Any]) -> NDArray[Any]:
        return np.concatenate([compute(run.episodes) for run in self._runs])

    @cached_property
    def _columns(self) -> list[dict[str, Any]]:
        return [{name: run.episodes[name].array for name in _SHOWN} for run in self._runs]

    @cached_property
    def _texts(self) -> list[str]:
        lines = []
        for run, name in zip(self._runs, self.names, strict=True):
            for cells in zip(*(run.episodes[column] for column in _SEARCHED), strict=True):
                said = _words(run.episode(cells[0])) if self.searches_words else []
                text = " ".join(filter(None, [name, *cells, *said])).lower()
                lines.append(f"{text} {text.replace('_', ' ')}")
        return lines


def _words(episode: Episode) -> list[str | None]:
    said = [[s.action, s.caution, *(probe.detail for probe in s.probes)] for s in episode.steps]
    return [episode.task.instruction, *(text for step in said for text in step)]


def _plain(value: Any) -> Any:
    return None if value is pd.NA else value.item() if isinstance(value, np.generic) else value
