"""Which episodes a run holds, in the order in which they were asked for, and which it lacks."""

from functools import cached_property
from typing import Any

import pandas as pd

from safekit.core.errors import RunError, abridged, unknown
from safekit.store.folder import RunFolder
from safekit.store.records import Key, Summary
from safekit.store.summaries import counted, read_attempts


class EpisodeIndex:
    def __init__(self, folder: RunFolder) -> None:
        self._name = folder.path.name
        self._attempts = read_attempts(folder)
        self.table = counted(self._attempts)
        """The summary of each episode."""
        self.pending: list[Key] = []
        writers = folder.writers()
        tasks = self.table["task"].tolist()
        # The usual large run needs no sorting.
        if writers and all(w.repeats == 1 and w.tasks == tasks for w in writers):
            return
        planned = dict.fromkeys(
            (task, n) for w in writers for task in w.tasks for n in range(1, w.repeats + 1)
        )
        rows = self._rows_of(self.table)
        self.pending = [key for key in planned if key not in rows]
        places = {task: n for n, task in enumerate(dict.fromkeys([t for t, _ in planned] + tasks))}
        order = sorted(rows, key=lambda key: (places[key[0]], key[1]))
        self.table = self.table.iloc[[rows[key] for key in order]].reset_index(drop=True)

    @cached_property
    def rows(self) -> dict[Key, int]:
        return self._rows_of(self.table)

    @cached_property
    def displaced(self) -> dict[str, int | None]:
        """Completed attempts that do not count, as an earlier one does; shards may overlap.

        Each leads to the row of its episode if the two traces are the same, byte for byte.
        """
        if len(self._attempts) == len(self.table):
            return {}
        completed = self._attempts[self._attempts["status"] != "error"]
        later = completed[~completed["attempt"].isin(self.table["attempt"])]
        rows = {checksum: row for row, checksum in enumerate(self.table["checksum"])}
        return dict(zip(later["attempt"], map(rows.get, later["checksum"]), strict=True))

    @cached_property
    def rows_by_attempt(self) -> dict[str, int]:
        own = {attempt: row for row, attempt in enumerate(self.table["attempt"].tolist())}
        return own | {attempt: row for attempt, row in self.displaced.items() if row is not None}

    def row(self, task: str, repeat: int) -> int:
        if (task, repeat) in self.rows:
            return self.rows[task, repeat]
        if held := [str(n) for name, n in self.rows if name == task]:
            raise RunError(f"{self._name}: {task} has no repeat {repeat!r}, only {abridged(held)}")
        raise RunError(
            f"{self._name}: {unknown('episode', task, self.table['task'].unique()[:5000])}"
        )

    def summary(self, row: int) -> Summary:
        cells = {name: column[row] for name, column in self._columns.items()}
        plain = {k: v.item() if hasattr(v, "item") else v for k, v in cells.items()}
        fields: dict[str, Any] = {name: None if v is pd.NA else v for name, v in plain.items()}
        return Summary(**fields)

    @cached_property
    def _columns(self) -> dict[str, Any]:
        return {str(name): column.array for name, column in self.table.items()}

    @staticmethod
    def _rows_of(table: pd.DataFrame) -> dict[Key, int]:
        keys = zip(table["task"].tolist(), table["repeat"].tolist(), strict=True)
        return dict(zip(keys, range(len(table)), strict=True))
