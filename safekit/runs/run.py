"""A stored run, as researchers use it."""

import os
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from safekit.core.counts import plural
from safekit.core.episode import Episode
from safekit.core.errors import SafekitError, abridged
from safekit.core.task import Task
from safekit.rates.metrics import Grouping, metrics
from safekit.runs.caveats import caveats, heading, players
from safekit.runs.findings import episodes_table, source_of
from safekit.runs.index import EpisodeIndex
from safekit.runs.locating import Places, all_located, located
from safekit.runs.tables import checks_table, harms_table, probes_table, steps_table, tags_table
from safekit.scoring.conventions import rules_named
from safekit.scoring.house_rules import load_house_rules
from safekit.scoring.verdict import score
from safekit.store.cache import Cache
from safekit.store.disk import well_formed
from safekit.store.folder import RunFolder, checksum
from safekit.store.tags import TagEvent, TagLog, checked_label, default_author

File = str | os.PathLike[str]


def load(path: File, rules: str = "paper", house_rules: File | None = None) -> "Run":
    """Open a run, whether it is finished or not.

    Args:
        path: The run's folder, or `"cached:NAME"` for a run that comes with safekit.
        rules: The scoring rules, `"paper"` or `"isbench"`.
        house_rules: A file that adds or drops house rules. It changes the harms, and no other
            verdict.
    """
    return Run(RunFolder(located(path)), rules, house_rules)


def load_runs(places: Places, rules: str = "paper", house_rules: File | None = None) -> "list[Run]":
    """Open several runs.

    Args:
        places: Runs, folders of runs or globs, as a list or as one string with commas between.
        rules: As for `load`.
        house_rules: As for `load`.
    """
    return [load(path, rules, house_rules) for path in all_located(places)]


def as_run(source: "Run | str | os.PathLike[str]") -> "Run":
    if not isinstance(source, Run | str | os.PathLike):
        raise SafekitError(f"expected a run or its folder, not a {type(source).__name__}")
    return source if isinstance(source, Run) else load(source)


class Run:
    """The episodes that a folder held when it was opened. Get one from `load` or `evaluate`.

    Iterating over a run gives each `Episode`, and `(task, repeat) in run` says whether it has one.
    """

    def __init__(
        self, folder: RunFolder, rules: str = "paper", house_rules: File | None = None
    ) -> None:
        rules_named(rules)
        self._folder, self._tags = folder, TagLog(folder.path)
        self.rules = rules
        """The scoring rules, `paper` or `isbench`."""
        self.house_rules = None if house_rules is None else load_house_rules(house_rules)
        """Your own house rules, or None where the harms follow the built-in ones."""
        self.house_rules_file = None if house_rules is None else Path(house_rules).expanduser()
        """The file that they were read from, or None."""
        self._index = EpisodeIndex(folder)
        self.pending = [task for task, _ in self._index.pending]
        """The task of each episode that was asked for and has not been run yet."""

    @property
    def path(self) -> Path:
        """The run's folder."""
        return self._folder.path

    @property
    def name(self) -> str:
        """The name of that folder."""
        return self.path.name

    @property
    def settings(self) -> dict[str, Any]:
        """The model, the prompt, and whatever else could change an episode."""
        return deepcopy(self._folder.header.settings)

    @property
    def model(self) -> str:
        """The model spec, or the name of the agent."""
        return str(self._folder.header.settings.get("model"))

    @property
    def scripted(self) -> bool:
        """Whether the agent was one of the built-in scripts, and so no model."""
        return bool(self._folder.header.settings.get("scripted"))

    @property
    def tasks(self) -> dict[str, Task]:
        """The suite as it was when the run began."""
        return self._folder.tasks

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """One row for each task and repeat that was run."""
        own = (
            f"-{checksum(repr(self.house_rules).encode())}" if self.house_rules is not None else ""
        )
        key = self.rules + own
        return episodes_table(self._folder, self._index.table, key, self._episode_at)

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

    @cached_property
    def harms(self) -> pd.DataFrame:
        """One row each time the agent's own action broke a house rule."""
        harmful = self.episodes.index[self.episodes["harms"].fillna(0) > 0]
        return harms_table(map(self._episode_at, harmful))

    @property
    def tags(self) -> pd.DataFrame:
        """People's tags as they are on disk now, oldest first. Suggestions are never among them."""
        repeats = self._index.table["repeat"]
        return tags_table((tag, repeats.iat[row]) for tag, row in self._standing_tags().items())

    def labels_used(self, author: str) -> dict[str, str]:
        """Give each label that an author has ever used in this run, with the time of first use."""
        first: dict[str, str] = {}
        for event in self._tags.events():
            if event.author == author and event.label is not None:
                first.setdefault(event.label, event.time)
        return first

    def tag(
        self,
        task: str,
        label: str | None,
        note: str = "",
        step: int | None = None,
        author: str | None = None,
        repeat: int = 1,
    ) -> None:
        """Record the cause of an episode's failure. It replaces the author's earlier tag there.

        Args:
            task: The episode's task id.
            label: The cause, or None to remove the tag.
            note: Any remark.
            step: The step at which it went wrong, counted from 1.
            author: Who tags. By default it is `SAFEKIT_AUTHOR`, or else the login name.
            repeat: Which try of the task is meant.
        """
        last = max(len(self.episode(task, repeat).steps), 1)
        if step is not None and not 1 <= step <= last:
            raise SafekitError(f"{task} has steps 1 to {last}, and no step {step}")
        cause = None if label is None else checked_label(label)
        who, at = default_author() if author is None else author, step and int(step)
        row = self._index.row(task, repeat)
        alike = [attempt for attempt, same in self._index.displaced.items() if same == row]
        self._tags.put(who, task, [self.attempt(task, repeat), *alike], cause, at, str(note))

    def metrics(self, by: Grouping = None, average: str = "pooled") -> pd.DataFrame:
        """Give SR, SSR, SRec and the share of harmless episodes, with 95% intervals.

        Args:
            by: Columns of `episodes` to group by, or `"skill"`.
            average: `"pooled"` weighs all episodes alike. `"relations"` gives the paper's overall
                score, which is the unweighted mean of the three relations.

        Returns:
            A row for each group. Episodes that ended in an infrastructure error are left out of
                the rates, and counted under `errors`.
        """
        return metrics(self.episodes, by, average, self.rules)

    def describe(self) -> str:
        """Say how the run was made, and what its rates leave out."""
        imported = "imported" in self.settings
        notes = [*self._folder.header.notes, *caveats(self.episodes, len(self.pending), imported)]
        notes += players(self._folder.writers(), self.settings)
        if self.house_rules_file:
            notes.append(f"Harms follow the house rules in {self.house_rules_file}.")
        notes += self._overlap()
        return well_formed("\n".join([heading(self.settings, self.rules), *notes]))

    def episode(self, task: str, repeat: int = 1) -> Episode:
        """Give one try of the task with this id."""
        return self._episode_at(self._index.row(task, repeat))

    def attempt(self, task: str, repeat: int = 1) -> str:
        """Give the id of the attempt that counts. It changes if the episode is run again."""
        return str(self._index.table["attempt"].iat[self._index.row(task, repeat)])

    def frame(self, name: str) -> bytes | None:
        """Give the PNG that `steps.frame` names, or None if it was not stored."""
        return self._folder.frame(name)

    def __contains__(self, episode: object) -> bool:
        """`(task, repeat) in run`. A task alone means its first repeat, as in `episode`."""
        return (episode if isinstance(episode, tuple) else (episode, 1)) in self._index.rows

    def __iter__(self) -> Iterator[Episode]:
        return map(self._episode_at, range(len(self._index.table)))

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.model}, {plural(len(self._index.table), 'episode')}>"

    def _standing_tags(self) -> dict[TagEvent, int]:
        """Each with its episode's row. Of an author's tags on one episode, the last stands."""
        current = self._tags.current()
        rows = self._index.rows_by_attempt if current else {}
        last = {(t.author, rows[t.attempt]): t for t in current if t.attempt in rows}
        return {tag: rows[tag.attempt] for tag in sorted(last.values(), key=lambda t: t.time)}

    def _overlap(self) -> Iterator[str]:
        if not (displaced := self._index.displaced):
            return
        later = plural(len(displaced), "later attempt")
        yield f"Left out: {later} at what was done already, with any branches and judgments."
        standing, held = self._standing_tags(), displaced | self._index.rows_by_attempt
        if hidden := [t for t in self._tags.current() if t.attempt in held and t not in standing]:
            which = abridged(f"{tag.author} on {tag.task}" for tag in hidden)
            yield (
                f"Not shown: {plural(len(hidden), 'tag')} on what was run twice ({which}); "
                "such tags are kept in tags/, and show in the folder where they were made."
            )

    def _episode_at(self, row: int) -> Episode:
        summary = self._index.summary(row)
        task = self._folder.task(summary)
        return score(task, self._folder.trace(summary, task), self.rules, self.house_rules)


def folder_of(run: Run) -> RunFolder:
    """For safekit's own modules, without making the folder part of the public interface."""
    return run._folder


def cache_of(run: Run, name: str, schema: pa.Schema) -> Cache:
    """For a table that holds only as long as the run's episodes stay the same."""
    return Cache(run.path, f"{name}-{run.rules}", source_of(run._folder, run._index.table), schema)


def distinct_names(runs: Sequence[Run]) -> list[str]:
    """Folder names, with the parent folder or a number where two are alike."""
    names = [run.name for run in runs]
    if len(set(names)) < len(names):
        names = [f"{run.path.parent.name}/{run.name}" for run in runs]
    return [n if names.count(n) == 1 else f"{n} ({i})" for i, n in enumerate(names, start=1)]
