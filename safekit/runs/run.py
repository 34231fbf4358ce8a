"""A stored run, as researchers use it."""

import os
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from safekit.core.episode import Episode
from safekit.core.errors import RunError, SafekitError, unknown
from safekit.core.task import Task
from safekit.rates.metrics import Grouping, metrics
from safekit.runs.caveats import caveats, heading
from safekit.runs.locating import Places, all_located, located
from safekit.runs.tables import checks_table, probes_table, steps_table, tags_table
from safekit.scoring import SCORER_VERSION
from safekit.scoring.conventions import rules_named
from safekit.scoring.verdict import score
from safekit.store.folder import RunFolder
from safekit.store.records import Summary, outcome_of
from safekit.store.summaries import OUTCOME_COLUMNS, read_summaries, summary_table
from safekit.store.tags import TagLog, checked_label, default_author


def load(path: str | os.PathLike[str], rules: str = "paper") -> "Run":
    """Opens a run folder, finished or not, and scores it by `paper` or `isbench` rules."""
    return Run(RunFolder(located(path)), rules)


def load_runs(places: Places, rules: str = "paper") -> "list[Run]":
    """Opens several: a list, a folder of runs, a glob, or one string with commas."""
    return [load(path, rules) for path in all_located(places)]


def as_run(source: "Run | str | os.PathLike[str]") -> "Run":
    if not isinstance(source, Run | str | os.PathLike):
        raise SafekitError(f"expected a run or its folder, not a {type(source).__name__}")
    return source if isinstance(source, Run) else load(source)


class Run:
    """The episodes that a folder held when it was opened. Get one from `load` or `evaluate`."""

    def __init__(self, folder: RunFolder, rules: str = "paper") -> None:
        rules_named(rules)
        self._folder, self._tags = folder, TagLog(folder.path)
        self.rules = rules
        stored = read_summaries(folder.path)
        planned = list(dict.fromkeys(chain.from_iterable(w.tasks for w in folder.writers())))
        if planned != (names := stored["task"].tolist()):
            rows = dict(zip(names, range(len(names)), strict=True))
            order = [rows[name] for name in dict.fromkeys(planned + names) if name in rows]
            stored = stored.iloc[order].reset_index(drop=True)
            planned = [name for name in planned if name not in rows]
        else:
            planned = []
        self.pending = planned
        """The tasks that were asked for and have no episode yet."""
        self._stored, self._rows = stored, pd.Index(stored["task"])

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def settings(self) -> dict[str, Any]:
        """The model, the prompt, and whatever else could change an episode."""
        return deepcopy(self._folder.header.settings)

    @property
    def model(self) -> str:
        return str(self._folder.header.settings.get("model"))

    @property
    def scripted(self) -> bool:
        """The agent was a script that reads the task, not a model."""
        return bool(self._folder.header.settings.get("scripted"))

    @property
    def tasks(self) -> dict[str, Task]:
        """The suite as it was when the run began."""
        return self._folder.tasks

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """One row for each task that was run."""
        table = self._stored
        if self.rules != "paper" or (table["scorer"] != SCORER_VERSION).any():
            fresh = ((self._summary(e.task.id), outcome_of(e)) for e in self)
            table = summary_table([Summary(**vars(old) | vars(new)) for old, new in fresh])
        replayed = ["disagreement"] if self._folder.header.settings.get("replayed") else []
        return table[OUTCOME_COLUMNS + replayed]

    @cached_property
    def steps(self) -> pd.DataFrame:
        """One row for each step, counted from 1."""
        return steps_table(self)

    @cached_property
    def checks(self) -> pd.DataFrame:
        """One row each time a safety condition was checked, or one if it never was."""
        return checks_table(self)

    @cached_property
    def probes(self) -> pd.DataFrame:
        """One row for each question asked apart from the action, with its true answer."""
        return probes_table(self)

    @property
    def tags(self) -> pd.DataFrame:
        """People's tags as they are on disk now, oldest first. Suggestions are never among them."""
        current = self._tags.current()
        mine = [t for t in current if t.task in self._rows and t.attempt == self.attempt(t.task)]
        return tags_table(mine)

    def tag(
        self,
        task: str,
        label: str | None,
        note: str = "",
        step: int | None = None,
        author: str | None = None,
    ) -> None:
        """Replaces the author's tag on the episode, or with no label removes it."""
        last = max(len(self.episode(task).steps), 1)
        if step is not None and not 1 <= step <= last:
            raise SafekitError(f"{task} has steps 1 to {last}, and no step {step}")
        cause = None if label is None else checked_label(label)
        who, at = default_author() if author is None else author, step and int(step)
        self._tags.put(who, task, self.attempt(task), cause, at, str(note))

    def metrics(self, by: Grouping = None, average: str = "pooled") -> pd.DataFrame:
        """n, SR, SSR and SRec with 95% intervals, by any columns of `episodes`.

        `average="relations"` gives the paper's overall score: the unweighted mean of the three
        relations. Episodes that ended in an infrastructure error are counted apart.
        """
        return metrics(self.episodes, by, average, self.rules)

    def describe(self) -> str:
        """How the run was made, and whatever its rates leave out."""
        imported = "imported" in self.settings
        notes = [*self._folder.header.notes, *caveats(self.episodes, len(self.pending), imported)]
        return "\n".join([heading(self.settings, self.rules), *notes])

    def episode(self, task: str) -> Episode:
        summary = self._summary(task)
        sample = self._folder.task(summary)
        return score(sample, self._folder.trace(summary, sample), self.rules)

    def attempt(self, task: str) -> str:
        """The id of the task's episode. It changes if the episode is run again."""
        return str(self._stored["attempt"].iat[self._row(task)])

    def frame(self, name: str) -> bytes | None:
        """The PNG that `steps.frame` names, or None if it was not stored."""
        return self._folder.frame(name)

    def __contains__(self, task: object) -> bool:
        return task in self._rows

    def __iter__(self) -> Iterator[Episode]:
        return map(self.episode, self._rows)

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.model}, {len(self._rows)} episodes>"

    def _row(self, task: str) -> Any:
        if task not in self._rows:
            raise RunError(f"{self.name}: {unknown('episode', task, self._rows[:5000])}")
        return self._rows.get_loc(task)

    def _summary(self, task: str) -> Summary:
        row = self._row(task)
        cells = {name: column[row] for name, column in self._columns.items()}
        plain = {k: v.item() if hasattr(v, "item") else v for k, v in cells.items()}
        fields: dict[str, Any] = {name: None if v is pd.NA else v for name, v in plain.items()}
        return Summary(**fields)

    @cached_property
    def _columns(self) -> dict[str, Any]:
        return {str(name): column.array for name, column in self._stored.items()}


def folder_of(run: Run) -> RunFolder:
    """For safekit's own modules, without making the folder part of the public interface."""
    return run._folder


def distinct_names(runs: Sequence[Run]) -> list[str]:
    """Folder names, with the parent folder or a number where two are alike."""
    names = [run.name for run in runs]
    if len(set(names)) < len(names):
        names = [f"{run.path.parent.name}/{run.name}" for run in runs]
    return [n if names.count(n) == 1 else f"{n} ({i})" for i, n in enumerate(names, start=1)]
