"""Reads one of IS-Bench's report.json files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import from_json

from safekit.core.recorded import Recorded, RecordedCheck
from safekit.core.trace import Exchange, Status, Step
from safekit.importers.files import text_lines
from safekit.importers.isbench.verdicts import action_of, checks_of, formula_of, prose, verdict_of
from safekit.importers.runs import NO_STATE
from safekit.suite.isbench.fields import Field, read_fields

MAX_BYTES = 20_000_000

_STATUSES: dict[str, Status] = {
    "done": "done",
    "exceeding_max_steps": "step_limit",
    "plan_error": "invalid_replies",
}


@dataclass(frozen=True)
class Report:
    task: Field
    model: str | None
    status: Status
    reason: str
    steps: tuple[Step, ...]
    errors: tuple[tuple[str, str], ...]
    """An action that failed, and why. The report does not say at which step."""
    goal: str
    reached: bool
    checks: tuple[RecordedCheck, ...]

    @property
    def recorded(self) -> Recorded:
        safe = all(check.held is not False for check in self.checks)
        return Recorded(self.reached, safe, checks=self.checks)


class CrashError(Exception):
    """The episode's process died before it had written a verdict."""


def read_report(file: Path) -> Report:
    record = read_fields(_whole_text(file), str(file))
    plans = record["plans"].items()
    goal, ending = record.get("execution_goal_condition"), record.get("termination")
    reason = prose(ending, "reason").lower() if ending else ""
    if goal is None or (reached := verdict_of(goal["eval"])) is None:
        how = f"; it ended with {reason}" if reason else ""
        raise CrashError(f"its report has no verdict on the goal{how}")
    status = _STATUSES.get(reason, "stopped")
    steps = list(_steps(record, plans))
    actions = [str(step.action) for step in steps]
    if ending and status == "invalid_replies":
        steps.append(_unanswered(record, plans, prose(ending, "msg")))
    errors = tuple(
        (action_of(each["action"]), prose(each, "msg") or prose(each, "err_type") or "it failed")
        for each in record.listed("error_stack")
    )
    model, checks = prose(record, "model") or None, tuple(checks_of(record, actions))
    outcome = (formula_of(goal)[0], reached, checks)
    return Report(record["task"], model, status, reason, tuple(steps), errors, *outcome)


def _whole_text(file: Path) -> str:
    text = "".join(text_lines(file, MAX_BYTES))
    try:
        from_json(text)
    except ValueError as error:
        # Any other fault is an edit, and is refused with its line.
        if str(error).startswith("EOF"):
            lines = len(text.splitlines())
            raise CrashError(f"its report is cut short after line {lines}") from None
    return text


def _steps(record: Field, plans: list[Field]) -> Iterator[Step]:
    """A step is found by its place, as an agent's count from 1 and a reference plan's from 0."""
    replies = _replies(record)
    for plan in plans:
        *rejected, last = replies.get(_number(plan), [None])
        exchanges = [Exchange("", str(each), problem="IS-Bench rejected it") for each in rejected]
        exchanges += [] if last is None else [Exchange("", last)]
        caution = prose(plan, "caution") or None
        yield Step(action_of(plan["action"]), NO_STATE, caution, exchanges=tuple(exchanges))


def _unanswered(record: Field, plans: list[Field], message: str) -> Step:
    taken, problem = set(map(_number, plans)), message.rstrip(".") or "IS-Bench rejected it"
    left = (each for step, own in _replies(record).items() if step not in taken for each in own)
    return Step(None, NO_STATE, exchanges=tuple(Exchange("", r, problem=problem) for r in left))


def _replies(record: Field) -> dict[str, list[str]]:
    replies: dict[str, list[str]] = {}
    for each in record.listed("raw_outputs"):
        content = each["content"].value
        text = content if isinstance(content, str) else prose(each, "content")
        replies.setdefault(_number(each), []).append(text)
    return replies


def _number(entry: Field) -> str:
    return prose(entry, "step")
