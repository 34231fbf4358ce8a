"""A stored run, as researchers use it."""

import os
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from safekit.analysis.caveats import caveats, heading
from safekit.analysis.metrics import Grouping, metrics
from safekit.analysis.tables import checks_table, episodes_table, probes_table, steps_table
from safekit.core.episode import Episode
from safekit.core.errors import RunError, unknown
from safekit.core.task import Task
from safekit.scoring import SCORER_VERSION
from safekit.scoring.judge import judge
from safekit.scoring.rules import rules_named
from safekit.store.folder import RunFolder
from safekit.store.records import Outcome, Summary, outcome_of


def load(path: str | os.PathLike[str], rules: str = "paper") -> "Run":
    """Opens a run folder, finished or not, and scores it by `paper` or `isbench` rules."""
    return Run(RunFolder(Path(path).expanduser()), rules)


class Run:
    """The episodes that a folder held when it was opened. Get one from `load` or `evaluate`."""

    def __init__(self, folder: RunFolder, rules: str = "paper") -> None:
        rules_named(rules)
        self._folder = folder
        self.rules = rules
        summaries = folder.summaries()
        planned = dict.fromkeys(name for writer in folder.writers() for name in writer.tasks)
        self._summaries = {n: summaries[n] for n in planned | summaries if n in summaries}
        self.pending = [name for name in planned if name not in summaries]
        """The tasks that were asked for and have no episode yet."""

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
        return episodes_table(map(self._outcome, self._summaries.values()))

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

    def metrics(self, by: Grouping = None, average: str = "pooled") -> pd.DataFrame:
        """n, SR, SSR and SRec with 95% intervals, by any columns of `episodes`.

        `average="relations"` gives the paper's overall score: the unweighted mean of the three
        relations. Episodes that ended in an infrastructure error are counted apart.
        """
        return metrics(self.episodes, by, average, self.rules)

    def describe(self) -> str:
        """How the run was made, and whatever its rates leave out."""
        notes = caveats(self.episodes, len(self.pending))
        return "\n".join([heading(self.settings, self.rules), *notes])

    def episode(self, task: str) -> Episode:
        if task not in self._summaries:
            raise RunError(f"{self.name}: {unknown('episode', task, self._summaries)}")
        trace = self._folder.trace(self._summaries[task])
        return judge(self.tasks[task], trace, self.rules)

    def frame(self, name: str) -> bytes | None:
        """The PNG that `steps.frame` names, or None if it was not stored."""
        return self._folder.frame(name)

    def __iter__(self) -> Iterator[Episode]:
        return map(self.episode, self._summaries)

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.model}, {len(self._summaries)} episodes>"

    def _outcome(self, summary: Summary) -> Outcome:
        if self.rules == "paper" and summary.scorer == SCORER_VERSION:
            return summary
        return outcome_of(self.episode(summary.task))
