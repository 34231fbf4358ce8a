"""Counterfactual episodes. They live beside their parents, and never enter a run's scores."""

import secrets
from dataclasses import dataclass, replace

from safekit.core.errors import RunError
from safekit.core.trace import Trace
from safekit.store.disk import append, complete_lines, require_writable, visible_files
from safekit.store.folder import RunFolder
from safekit.store.records import decode, encode, with_changes_only, with_whole_states


@dataclass(frozen=True)
class Branch:
    parent: str
    """The attempt that it branched from."""
    task: str
    step: int
    """The first step that was run again."""
    change: str
    finished: str
    trace: Trace
    """Whole, from step 1. With the relation removed, it is a trace of the twin."""
    number: int = 1
    """Which try of this fork it is."""

    @property
    def key(self) -> tuple[str, int, str]:
        return self.parent, self.step, self.change


def read_branches(folder: RunFolder) -> dict[tuple[str, int, str], Branch]:
    """The first try of each fork."""
    return {branch.key: branch for branch in all_branches(folder) if branch.number == 1}


def all_branches(folder: RunFolder) -> list[Branch]:
    """Every try, oldest first. As with episodes, the earliest completed attempt at one counts."""
    files = visible_files(folder.path / "branches", ".jsonl")
    stored = [(at, decode(Branch, line, at)) for f in files for at, line in complete_lines(f)]
    chosen: dict[tuple[str, int, str, int], Branch] = {}
    for place, branch in sorted(stored, key=lambda each: each[1].finished):
        if branch.trace.task not in folder.tasks:
            raise RunError(f"{place} is damaged: the run has no task {branch.trace.task}")
        key = (*branch.key, branch.number)
        if key not in chosen or chosen[key].trace.status == "error":
            whole = with_whole_states(folder.tasks[branch.trace.task], branch.trace)
            chosen[key] = replace(branch, trace=whole)
    return list(chosen.values())


class BranchLog:
    def __init__(self, folder: RunFolder) -> None:
        require_writable(folder.path)
        self._folder = folder
        self._file = folder.path / "branches" / f"{secrets.token_hex(6)}.jsonl"

    def add(self, branch: Branch) -> None:
        task = self._folder.tasks[branch.trace.task]
        append(self._file, encode(replace(branch, trace=with_changes_only(task, branch.trace))))
