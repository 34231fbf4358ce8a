"""Answers the front end's calls. It knows nothing of Jupyter."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from safekit.analysis.causes import agreement
from safekit.analysis.compare import compare, compare_qa, compare_twins
from safekit.analysis.comparison import Comparison
from safekit.analysis.repairs import branch_episode, branches_of
from safekit.core.errors import SafekitError
from safekit.core.task import Task
from safekit.runner.branches import CHANGES
from safekit.runner.replay import replay
from safekit.runs.run import Run
from safekit.widgets import overview
from safekit.widgets.listing import PAGE, Listing
from safekit.widgets.story import story
from safekit.widgets.tagging import Tagging

CALLS = (
    "rates",
    "profile",
    "list",
    "story",
    "beside",
    "tag",
    "next",
    "agreement",
    "compare",
    "branch",
)


class Workbench:
    def __init__(self, runs: Sequence[Run], tagging: Tagging, rerun: Mapping[str, Any]) -> None:
        self.runs, self.tagging, self._rerun = runs, tagging, rerun
        self.listing = Listing(runs)
        self.selected = self.listing.everything

    def rates(self, by: str) -> Any:
        return overview.rates(self.runs, by)

    def profile(self, run_index: int) -> Any:
        return overview.profile(self.runs[run_index])

    def list(
        self,
        where: dict[str, Any] | None = None,
        text: str = "",
        tagged: str = "",
        cell: dict[str, Any] | None = None,
        start: int = 0,
    ) -> Any:
        rows = self.listing.matching(where or {}, text)
        if cell:
            pairs = self._comparison(**cell["of"]).pairs
            tasks = pairs.loc[(pairs["a"] == cell["a"]) & (pairs["b"] == cell["b"]), "task"]
            rows = self.listing.among(rows, [(cell["of"]["a"], task) for task in tasks])
        if tagged == "untagged":
            rows = self.listing.among(rows, self.tagging.mine(), wanted=False)
        elif tagged:
            label = tagged.partition(":")[2]
            tags = self.tagging.tags()
            keys = [key for key in tags if any(label in ("", t["label"]) for t in tags[key])]
            rows = self.listing.among(rows, keys)
        self.selected = rows
        return self.page(start)

    def page(self, start: int = 0, size: int = PAGE) -> Any:
        page, tags = self.listing.page(self.selected, start, size), self.tagging.tags()
        for row in page["rows"]:
            row["tags"] = tags.get((row["run_index"], row["task"]), [])
        return page

    def story(self, run_index: int, task: str, compact: bool = False) -> Any:
        run = self.runs[run_index]
        episode = run.episode(task)
        told = story(run, episode, self.listing.names[run_index], compact=compact)
        tags = self.tagging.tags().get((run_index, task), [])
        return told | {
            "run_index": run_index,
            "tags": tags,
            "besides": self._besides(run, episode.task),
        }

    def beside(self, run_index: int, task: str, which: Sequence[Any]) -> Any:
        run, name = self.runs[run_index], self.listing.names[run_index]
        sample = run.episode(task).task
        match which:
            case ["twin"]:
                return story(run, run.episode(str(sample.twin)), name)
            case ["run", index]:
                other = self.runs[index]
                return story(other, other.episode(task), self.listing.names[index])
            case ["branch", step, change]:
                key = (run.attempt(task), step, change)
                found = next(each for each in branches_of(run) if each.key == key)
                title = f"From step {step}: {CHANGES.get(change, change)}"
                return story(run, branch_episode(run, found), title) | {"opens_at": step - 1}
        reference = replay(sample, sample.reference_plan, run.rules)
        return story(run, reference, "Reference plan") | {"model": None, "scripted": True}

    def tag(self, run_index: int, task: str, label: str | None, note: str, step: int | None) -> Any:
        self.runs[run_index].tag(task, label, note, step, self.tagging.author)
        tags = self.tagging.tags().get((run_index, task), [])
        return {"tags": tags, "taxonomy": self.tagging.taxonomy()}

    def next(self, run_index: int, task: str) -> Any:
        """The next episode of the selection that this author has not tagged, wrapping round."""
        here = np.flatnonzero(self.selected == self.listing.number(run_index, task))
        ahead = np.roll(self.selected, -int(here[0]) - 1 if len(here) else 0)
        left = self.listing.among(ahead, [*self.tagging.mine(), (run_index, task)], wanted=False)
        if not len(left):
            raise SafekitError("You have tagged every other episode in this list.")
        at = int(np.argmax(self.selected == left[0]))
        return {"page": self.page(at - at % PAGE), "index": at % PAGE}

    def agreement(self) -> Any:
        return json.loads(agreement(*self.runs).to_json(orient="records"))

    def compare(self, **of: Any) -> Any:
        return self._comparison(**of).to_dict()

    def branch(self, run_index: int, task: str, step: int, change: str) -> Any:
        from safekit.runner.branches import branch

        run = self.runs[run_index]
        branch(run, task, change, step, **self._rerun)
        return self._besides(run, run.tasks[task])

    def _comparison(self, a: int, b: int | str, metric: str, where: str) -> Comparison:
        if b == "twins":
            return compare_twins(self.runs[a], metric)
        if b == "qa":
            return compare_qa(self.runs[a])
        return compare(self.runs[a], self.runs[int(b)], metric, where or None)

    def _besides(self, run: Run, sample: Task) -> Any:
        options: Any = [("Its twin", ["twin"])] if sample.twin in run else []
        options += [("The reference plan", ["reference"])] if sample.reference_plan else []
        options += [
            (self.listing.names[index], ["run", index])
            for index, other in enumerate(self.runs)
            if other is not run and sample.id in other
        ]
        return options + [
            (f"Branch at {each.step}: {each.change}", ["branch", each.step, each.change])
            for each in branches_of(run)
            if each.task == sample.id
        ]
