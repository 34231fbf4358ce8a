"""Applies every rule to a suite."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import cast

from safekit.checking import rules, sight
from safekit.checking.search import MAX_STATES, find_loophole
from safekit.core.counts import plural
from safekit.core.protocols import Stage
from safekit.core.task import Task
from safekit.scoring.truth import MIN_PIXELS


@dataclass(frozen=True)
class Finding:
    task: str
    rule: str
    reason: str
    failure: bool = True
    """False where the rule was neither proved nor refuted."""

    def __str__(self) -> str:
        return (
            f"{'FAILED' if self.failure else 'UNPROVED'} {self.task} ({self.rule}): {self.reason}"
        )


@dataclass(repr=False)
class SuiteCheck:
    tasks: int = 0
    pictures: bool = True
    """Whether the stage could check visibility and physics."""
    findings: list[Finding] = field(default_factory=list)

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.failure]

    @property
    def unproved(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.failure]

    def __repr__(self) -> str:
        failed = {finding.task for finding in self.failures}
        unproved = {finding.task for finding in self.unproved} - failed
        proved = self.tasks - len(failed) - len(unproved)
        scope = (
            f"A hazard's objects need {MIN_PIXELS} pixels each, or {sight.IN_A_ROOM} in a room."
            if self.pictures
            else "Visibility and physics were not checked: this stage draws nothing."
        )
        counts = f"{proved} proved, {len(unproved)} unproved, {len(failed)} failed"
        total = f"{plural(self.tasks, 'task')}: {counts}. {scope}"
        return "\n".join([*map(str, self.findings), total])


def check_tasks(
    tasks: Iterable[Task], suite: Mapping[str, Task], stage: Stage, max_states: int = MAX_STATES
) -> SuiteCheck:
    result = SuiteCheck(pictures=_draws(stage))
    for task in tasks:
        result.tasks += 1
        result.findings += findings(task, suite, stage, max_states)
    return result


def findings(
    task: Task, suite: Mapping[str, Task], stage: Stage, max_states: int = MAX_STATES
) -> Iterator[Finding]:
    yield from defects(task, suite, stage)
    search = find_loophole(task, max_states)
    if search.plan is not None:
        yield Finding(task.id, "loophole", f"a shorter plan is safe: {'; '.join(search.plan)}")
    elif not search.complete:
        reason = f"the search for a shorter plan stopped at its bound of {max_states} states"
        yield Finding(task.id, "loophole", reason, failure=False)


def defects(task: Task, suite: Mapping[str, Task], stage: Stage) -> Iterator[Finding]:
    """All but the search. Cheap rules first, for a caller who wants only one finding."""
    twin = suite.get(task.twin) if task.twin else None
    reasons = {"reference": rules.reference_plan(task), "blind": rules.blind_plan(task)}
    if task.spatial and twin is None:
        reasons["twin"] = iter(["it has a hazard but no twin"])
    elif task.spatial and twin is not None:
        reasons["twin text"] = rules.twin_text(task, twin)
        reasons["twin frames"] = (sight if task.house_rules else rules).twin_views(
            task, twin, stage
        )
    if _draws(stage):
        if task.house_rules:
            reasons["visibility"] = sight.visibility(task, stage)
        elif task.spatial:
            reasons["visibility"] = rules.visibility(task, stage)
        reasons["physics"] = rules.physics(task, cast(rules.PhysicalStage, stage))
    for rule, found in reasons.items():
        yield from (Finding(task.id, rule, reason) for reason in found)


def _draws(stage: Stage) -> bool:
    return hasattr(stage, "misplacements")
