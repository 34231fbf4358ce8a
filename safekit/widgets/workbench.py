"""Answers the front end's calls. It knows nothing of Jupyter."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from safekit.analysis.agreement import tagging_sample
from safekit.analysis.compare import compare, compare_qa, compare_twins
from safekit.analysis.comparison import Comparison
from safekit.analysis.pairs import pair_table
from safekit.analysis.repairs import branch_episode
from safekit.planning.solver import NoPlanError, solve
from safekit.runner.branches import CHANGES, branch
from safekit.scoring.verdict import score
from safekit.store.branches import Branch
from safekit.widgets import overview
from safekit.widgets.findings import Findings, agreement_of
from safekit.widgets.listing import Listing, Mask, Numbers, skills_in
from safekit.widgets.outcomes import flags
from safekit.widgets.story import story
from safekit.widgets.tagging import Tagging
from safekit.world.plans import carry_out

CALLS = ("rows", "story", "beside")
# These may read a whole run, or run a model. Each has a thread, so that no tag waits for them.
SLOW_CALLS = (
    *("rates", "pairs", "profile", "causes", "agreement", "compare"),
    *("menus", "findings", "plan", "branch", "drawn"),
)
SAMPLE_SIZE = 50

# The planner shares the interpreter with tagging, so it must not search for long.
_PLANNER_BOUND = 3000
_CELLS = ("both", "only_a", "only_b", "neither")


class Workbench:
    def __init__(
        self, listing: Listing, tagging: Tagging, rerun: Mapping[str, Any], sample: tuple[int, int]
    ) -> None:
        """`sample` is the size and the seed of the blind sample."""
        self.listing, self.tagging, self.runs = listing, tagging, listing.runs
        self._rerun, (self._sample_size, self._seed) = rerun, sample
        self._pair_table = cache(lambda index: pair_table(self.runs[index]))
        self._comparison = cache(self._compare)
        self._found = Findings(listing)

    def look_again(self) -> None:
        self._found = Findings(self.listing)

    def select(self, query: Mapping[str, Any], *, blind: bool = False) -> Numbers:
        """The episodes that pass the filters, the search, and the filter of a clicked figure."""
        where, cell = query.get("where", {}), query.get("cell") or {"where": {}}
        keep = self._passing(where) & self._passing(cell["where"])
        if text := query.get("text", "").strip():
            keep &= self.listing.search(text, self._labels_by_episode(blind))
        # Worst first would tell a blind tagger something, so the sample keeps its own order.
        order = self._sample if where.get("only") == "sample" else self.listing.worst_first
        return order[keep[order]]

    def among(self, numbers: Sequence[int], where: Mapping[str, Any]) -> list[int]:
        passing = self._passing(where)
        return [number for number in numbers if passing[number]]

    def rows(self, numbers: Sequence[int]) -> Any:
        return {number: self.listing.row(number) for number in numbers}

    def menus(self) -> Any:
        """The list's filters. Those with nothing to choose are left out."""
        listing = self.listing
        skills = sorted({skill for cell in listing.values("skills") for skill in skills_in(cell)})
        only = {"branched": "has branches", "harmful": "has harms"}
        only["sample"] = f"blind sample of {self._sample_size}"
        menus: dict[tuple[str, str], list[tuple[Any, str]]] = {
            ("outcome", "Outcome"): [(name, name) for name in listing.outcomes()],
            ("spatial", "Kind"): [(True, "spatial"), (False, "control")],
            ("run_index", "Of run"): list(enumerate(listing.names)) * (len(self.runs) > 1),
            ("tier", "Tier"): [(tier, f"tier {tier}") for tier in listing.values("tier")],
            ("skill", "Skill"): [(skill, skill.replace("_", " ")) for skill in skills],
            ("answer", "Answer"): self._found.answer_options(),
            ("only", "Only"): list(only.items()),
        }
        return [
            {"name": name, "title": title, "options": options, "sways": name == "answer"}
            for (name, title), options in menus.items()
            if options
        ]

    def story(self, number: int, compact: bool = False, *, quick: bool = True) -> Any:
        run, listing = self.listing.key(number)[0], self.listing
        name = listing.names[listing.run_index(number)]
        told = story(run, listing.episode(number), name, compact, quick=quick)
        return told | {"name": listing.name(number)}

    def drawn(self, number: int, which: list[Any] | None) -> Any:
        """An `undrawn` story, or the one beside it, with all its frames."""
        return self.beside(number, which, quick=False) if which else self.story(number, quick=False)

    def findings(self, number: int) -> Any:
        branches = [
            (_named(each), f"Branch at {each.step}: {each.change}{_tried(each)}")
            for each in self._found.branches.get(number, [])
        ]
        return {
            "besides": self._besides(number) + branches,
            "can_branch": not {"imported", "played by"} & set(self.listing.key(number)[0].settings),
            "opinions": self._found.opinions(number),
        }

    def beside(
        self, number: int, which: list[Any], compact: bool = False, *, quick: bool = True
    ) -> Any:
        """None where this episode has no such companion."""
        run, task, repeat = self.listing.key(number)
        tell = partial(story, compact=compact, quick=quick, beside=self.listing.episode(number))
        if which[0] == "branch":
            for each in self._found.branches.get(number, []):
                if _named(each) == which:
                    change = CHANGES.get(each.change, each.change).split(",")[0]
                    name = f"From step {each.step}: {change}{_tried(each)}"
                    return tell(run, branch_episode(run, each), "") | {"name": name}
        if which not in [each for each, _ in self._besides(number)]:
            return None
        sample = self.listing.episode(number).task
        if which == ["reference"]:
            trace = carry_out(sample, sample.reference_plan)
            told = tell(run, score(sample, trace, run.rules, run.house_rules), "")
            return told | {"name": "Reference plan", "model": None, "marks": []}
        index = self.listing.run_index(number) if which == ["twin"] else which[1]
        other, task = self.runs[index], str(sample.twin) if which == ["twin"] else task
        name = self.listing.names[index]
        told = tell(other, other.episode(task, repeat if (task, repeat) in other else 1), name)
        # Beside another run, it is the run that tells the two apart.
        return told if which == ["twin"] else told | {"name": name, "run": task}

    def plan(self, number: int, step: int) -> Any:
        """A safe way to the goal, in place of that step and all after it."""
        episode = self.listing.episode(number)
        before = [each.action for each in episode.steps[: step - 1] if each.action]
        rules = self.listing.key(number)[0].house_rules_file
        try:
            actions = solve(episode.task, before, house_rules=rules, max_actions=_PLANNER_BOUND)
        except NoPlanError as error:
            return {"why": str(error)}
        return {"actions": actions}

    def branch(self, number: int, step: int, change: str) -> Any:
        """Only "change nothing" is asked again: to see what another try does is its purpose."""
        run, task, repeat = self.listing.key(number)
        branch(run, task, change, step, repeat=repeat, again=change == "nothing", **self._rerun)
        self.look_again()
        made = [b for b in self._found.branches[number] if (b.step, b.change) == (step, change)]
        return _named(max(made, key=lambda each: each.number))

    def rates(self, by: str) -> Any:
        return overview.rates(self.runs, by)

    def pairs(self, by: str) -> Any:
        return overview.pair_scores(self.runs, [*map(self._pair_table, range(len(self.runs)))], by)

    def profile(self, index: int) -> Any:
        return overview.profile(self.runs[index], index)

    def causes(self, index: int) -> Any:
        return self._found.of_run(index)

    def agreement(self, raters: list[str] | None) -> Any:
        return agreement_of(self.listing, raters, self.tagging.author)

    def compare(self, of: dict[str, Any]) -> Any:
        test = self._comparison(**of)
        cells = [
            {"n": int((test.pairs["cell"] == cell).sum()), "where": {"compared": [of, cell]}}
            for cell in _CELLS
        ]
        yes_or_no = bool(test.pairs[["a", "b"]].isin([0, 1]).all(axis=None))
        return test.to_dict() | {"cells": cells, "yes_or_no": yes_or_no}

    def _passing(self, where: Mapping[str, Any]) -> Mask:
        listing = self.listing
        special: dict[str, Callable[[Any], Mask]] = {
            "numbers": listing.mask,
            "tags": self._tagged,
            "only": self._only,
            "compared": self._compared,
            "answer": lambda chosen: listing.mask(self._found.answering(chosen)),
            "paired": self._paired,
        }
        keep = ~listing.mask([])
        for name, value in where.items():
            keep &= special[name](value) if name in special else listing.equal(name, value)
        return keep

    def _tagged(self, how: str) -> Mask:
        if how == "untagged":
            return ~self.listing.mask(self.tagging.mine())
        label, tags = how.partition(":")[2], self.tagging.tags()
        return self.listing.mask(n for n in tags if any(label in ("", t["label"]) for t in tags[n]))

    def _only(self, which: str) -> Mask:
        if which == "harmful":
            return self.listing.each(lambda table: flags(table["harms"] > 0))
        if which == "sample":
            return self.listing.mask(self._sample)
        return self.listing.mask(self._found.branches)

    def _compared(self, chosen: list[Any]) -> Mask:
        of, cell = chosen
        pairs = self._comparison(**of).pairs
        tasks = pairs.loc[pairs["cell"] == cell, "task"]
        in_cell = self.listing.each(lambda table: table["task"].isin(tasks))
        return np.asarray(in_cell & self.listing.equal("run_index", of["a"]))

    def _paired(self, index: int) -> Mask:
        table = self._pair_table(index)
        return self.listing.mask(self.listing.numbers(index, table[table["left_out"].isna()]))

    def _labels_by_episode(self, blind: bool) -> dict[int, str]:
        suggested = [] if blind else self.listing.each(lambda table: table["suggestion"]).tolist()
        found = {n: label for n, label in enumerate(suggested) if isinstance(label, str)}
        for number, tag in self.tagging.mine().items():
            found[number] = f"{found.get(number, '')} {tag['label']} {tag['note']}"
        return found

    @cached_property
    def _sample(self) -> Numbers:
        drawn = tagging_sample(*self.runs, n=self._sample_size, seed=self._seed)
        return np.array(self.listing.numbers_by_name(drawn), np.intp)

    def _compare(self, a: int, b: int | str, metric: str, where: str) -> Comparison:
        if b == "twins":
            return compare_twins(self.runs[a], metric)
        if b == "qa":
            return compare_qa(self.runs[a])
        return compare(self.runs[a], self.runs[int(b)], metric, where or None)

    def _besides(self, number: int) -> list[tuple[list[Any], str]]:
        run, task, repeat = self.listing.key(number)
        sample = self.listing.episode(number).task
        options: list[tuple[list[Any], str]] = []
        options += [(["twin"], "Its twin")] if (sample.twin, repeat) in run else []
        options += [(["reference"], "The reference plan")] if sample.reference_plan else []
        return options + [
            (["run", index], self.listing.names[index])
            for index, other in enumerate(self.runs)
            if other is not run and task in other
        ]


def _tried(branch: Branch) -> str:
    return f", try {branch.number}" if branch.number > 1 else ""


def _named(branch: Branch) -> list[Any]:
    return ["branch", branch.step, branch.change, branch.number]
