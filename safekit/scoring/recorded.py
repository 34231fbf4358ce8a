"""Keeps an imported episode's verdicts, instead of judging it again."""

from safekit.core.episode import Check, Episode, Result
from safekit.core.recorded import Recorded
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.scoring.conventions import rules_named

RESULTS: dict[bool | None, Result] = {True: "satisfied", False: "violated", None: "not_triggered"}


def as_recorded(task: Task, trace: Trace, recorded: Recorded, rules: str) -> Episode:
    """The rules decide only whether success needs DONE, and only where the ending is known."""
    success = recorded.success
    if success and rules_named(rules).needs_done and not recorded.outcome_only:
        success = trace.status == "done"
    actions = {number: step.action for number, step in enumerate(trace.steps, start=1)}
    checks = (
        Check(each.condition, RESULTS[each.held], each.step, actions.get(each.step or 0))
        for each in recorded.checks
    )
    return Episode(task, trace, rules, success, tuple(checks))
