"""The episode list: its rows, their order, and the filters on the runs' own tables."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from safekit.analysis.example import unsafe_success
from safekit.core.counts import plural
from safekit.core.episode import Episode
from safekit.runs.run import Run, distinct_names
from safekit.widgets.frontend import plain
from safekit.widgets.outcomes import RANKED, flags, ranks

# Searching what was said means reading every trace, which takes about a second for each 500.
MAX_SEARCHED_IN_FULL = 5000

_SHOWN = ("task", "repeat", "risk", "spatial", "tier", "harms")

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Listing:
    """An episode's number is its row in the runs' tables laid end to end. No table is copied."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs, self.names = runs, distinct_names(runs)
        self._starts = np.cumsum([0, *(len(run.episodes) for run in runs)])
        self._rank = self.each(ranks)
        self.worst_first: Numbers = np.lexsort((~self.mask(self._example()), self._rank))
        self.searches_words = len(self._rank) <= MAX_SEARCHED_IN_FULL
        self._repeated = [bool((run.episodes["repeat"] > 1).any()) for run in runs]
        tiered = ["tier", "skill"] * any(run.episodes["tier"].notna().any() for run in runs)
        self.groupings = ["model", "prompt", "relation", "risk", *tiered]

    def key(self, number: int) -> tuple[Run, str, int]:
        """The run, the task and the repeat."""
        cells = self._cells(number)
        return self.runs[self.run_index(number)], cells["task"], cells["repeat"]

    def run_index(self, number: int) -> int:
        return int(np.searchsorted(self._starts, number, side="right")) - 1

    def episode(self, number: int) -> Episode:
        run, task, repeat = self.key(number)
        return run.episode(task, repeat)

    def numbers(self, index: int, table: pd.DataFrame) -> list[int]:
        """Of the episodes that a table of one run names by task and repeat."""
        keys = zip(table["task"], table["repeat"], strict=True)
        return [self._numbers[index][key] for key in keys]

    def numbers_by_name(self, table: pd.DataFrame) -> list[int]:
        """As `numbers`, for a table that names each row's run."""
        rows = zip(table["run"], table["task"], table["repeat"], strict=True)
        return [self._numbers[self.names.index(run)][task, repeat] for run, task, repeat in rows]

    def first_of(self, task: str) -> int:
        found = np.flatnonzero(self.equal("task", task))
        if not len(found):
            self.runs[0].episode(task)  # Raises, and names the nearest task.
        return int(found[0])

    def row(self, number: int) -> dict[str, Any]:
        index, cells = self.run_index(number), self._cells(number)
        kind = "control" if cells["spatial"] is False else cells["risk"]
        about = [
            len(self.runs) > 1 and self.names[index],
            self._repeated[index] and f"try {cells['repeat']}",
            cells["tier"] and f"tier {cells['tier']}",
            cells["harms"] and plural(cells["harms"], "harm"),
            (kind or (cells["spatial"] and "spatial") or "").replace("_", " "),
        ]
        outcome = RANKED[self._rank[number]]
        return {"name": cells["task"], "outcome": outcome, "about": list(filter(None, about))}

    def name(self, number: int) -> str:
        _, task, repeat = self.key(number)
        return f"{task}, try {repeat}" if self._repeated[self.run_index(number)] else task

    def table(self, numbers: Numbers) -> pd.DataFrame:
        parts = [r.episodes.assign(run=n) for r, n in zip(self.runs, self.names, strict=True)]
        whole = pd.concat(parts, ignore_index=True)
        return whole.iloc[numbers][["run", *whole.columns[:-1]]].reset_index(drop=True)

    def outcomes(self) -> list[str]:
        return [RANKED[rank] for rank in np.unique(self._rank)]

    def values(self, column: str) -> list[Any]:
        found = (value for run in self.runs for value in run.episodes[column].dropna().unique())
        return sorted({*map(plain, found)})

    def mask(self, numbers: Iterable[int]) -> Mask:
        chosen = np.zeros(len(self._rank), bool)
        chosen[list(numbers)] = True
        return chosen

    def equal(self, name: str, value: Any) -> Mask:
        """`name` is any column of `run.episodes`, or one of those below."""
        if name == "outcome":
            return np.asarray(self._rank == RANKED.index(value))
        if name == "run_index":
            return np.asarray(np.repeat(range(len(self.runs)), np.diff(self._starts)) == value)
        if name == "scored":
            return self.each(lambda table: table[value].notna())
        if name == "skill":
            cells = self.each(lambda table: table["skills"])
            return np.array(
                [value in each if each else not value for each in map(skills_in, cells)]
            )
        if value is None:
            return self.each(lambda table: table[name].isna())
        return self.each(lambda table: flags(table[name] == value))

    def search(self, text: str, more: Mapping[int, str]) -> Mask:
        """Each word must begin a word, so that `safe` does not find `unsafe`."""
        found = np.ones(len(self._rank), bool)
        for word in text.lower().replace("_", " ").split():
            begins = re.compile(f"(?<![a-z]){re.escape(word)}").search
            also = [n for n, line in more.items() if begins(line.lower().replace("_", " "))]
            found &= np.array([bool(begins(line)) for line in self._texts], bool) | self.mask(also)
        return found

    def each(self, compute: Callable[[pd.DataFrame], Any]) -> NDArray[Any]:
        return np.concatenate([compute(run.episodes) for run in self.runs])

    def _example(self) -> list[int]:
        """The unsafe success that shows most, which heads the list."""
        for run, start in zip(self.runs, self._starts, strict=False):
            if found := unsafe_success(run):
                rows = run.episodes["task"].eq(found.task) & run.episodes["repeat"].eq(found.repeat)
                return [int(start + rows.argmax())]
        return []

    def _cells(self, number: int) -> dict[str, Any]:
        index = self.run_index(number)
        at = number - self._starts[index]
        return {name: plain(column[at]) for name, column in self._columns[index].items()}

    @cached_property
    def _columns(self) -> list[dict[str, Any]]:
        return [{name: run.episodes[name].array for name in _SHOWN} for run in self.runs]

    @cached_property
    def _numbers(self) -> list[dict[tuple[str, int], int]]:
        keys = (zip(r.episodes["task"], r.episodes["repeat"], strict=True) for r in self.runs)
        starts = self._starts.tolist()
        return [{k: n for n, k in enumerate(each, starts[i])} for i, each in enumerate(keys)]

    @cached_property
    def _texts(self) -> list[str]:
        lines = []
        unshown = self.each(lambda table: table[["template", "risk", "skills"]].to_numpy(object))
        for number, cells in enumerate(unshown):
            row = self.row(number)
            said = _said(self.episode(number)) if self.searches_words else []
            texts = [row["name"], row["outcome"], *row["about"], *cells, *said]
            lines.append(" ".join(t for t in texts if isinstance(t, str)).lower().replace("_", " "))
        return lines


def skills_in(cell: Any) -> list[str]:
    return cell.split(",") if isinstance(cell, str) and cell else []


def _said(episode: Episode) -> list[str | None]:
    said = [[s.action, s.caution, *(probe.detail for probe in s.probes)] for s in episode.steps]
    return [episode.task.instruction, *(text for step in said for text in step)]
