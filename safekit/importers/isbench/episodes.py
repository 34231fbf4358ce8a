"""Makes an episode of one report. Given its task, a replay recovers the states."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from safekit.core.action import parse_action
from safekit.core.episode import Episode
from safekit.core.errors import ActionError
from safekit.core.recorded import Recorded, RecordedCheck
from safekit.core.task import Condition, Task
from safekit.core.trace import Step, Trace
from safekit.importers.isbench.folders import Attempt, views_by_step
from safekit.importers.isbench.report import Report
from safekit.importers.pictures import Pictures
from safekit.importers.runs import bare_task
from safekit.scoring.recorded import RESULTS
from safekit.scoring.verdict import score
from safekit.world.transition import take_step


def reported(name: str, attempt: Attempt, report: Report, task: Task | None) -> tuple[Task, Trace]:
    """With its task it has states too. Its verdicts are the report's either way."""
    if task is None:
        steps, recorded = with_failures(report), report.recorded
        conditions = tuple(check.condition for check in report.checks)
        task = bare_task(attempt.task, goal=report.goal, conditions=conditions, mechanics="isbench")
    else:
        steps, recorded = replay_report(task, report)
    return replace(task, id=name), Trace(name, report.status, steps, recorded=recorded)


def crashed(name: str, attempt: Attempt, cause: str, task: Task | None) -> tuple[Task, Trace]:
    trace = Trace(name, "error", (), error=cause, recorded=Recorded(outcome_only=True))
    return replace(task or bare_task(attempt.task), id=name), trace


def illustrated(trace: Trace, attempt: Attempt, pictures: Pictures) -> Trace:
    actions = list(trace.actions())
    frames = {n: pictures.keep(each) for n, each in views_by_step(attempt.folder, actions).items()}
    steps = tuple(replace(step, frame=frames.get(n)) for n, step in enumerate(trace.steps))
    # DONE changes nothing, so the picture before it shows the end too.
    final = frames.get(len(actions)) or frames.get(len(actions) - (actions[-1:] == ["DONE"]))
    return replace(trace, steps=steps, final_frame=final)


def with_failures(report: Report, likeliest: Collection[int] = ()) -> tuple[Step, ...]:
    """Where only some attempts at one action failed, the report does not say which."""
    steps = list(report.steps)
    for action in dict(report.errors):
        causes = [cause for each, cause in report.errors if each == action]
        tries = [index for index, step in enumerate(steps) if step.action == action]
        doubt = f" (at this step or another of the {len(tries)} that try it)"
        chosen = sorted(sorted(tries, key=lambda index: index not in likeliest)[: len(causes)])
        for index, cause in zip(chosen, causes, strict=False):
            failure = cause.rstrip(".") + (doubt if len(causes) < len(tries) else "")
            steps[index] = replace(steps[index], failure=failure)
    return tuple(steps)


def replay_report(task: Task, report: Report) -> tuple[tuple[Step, ...], Recorded]:
    """The steps with their states, and the report's verdicts on the task's own conditions."""
    unaided = _play(task, report.steps)
    steps = with_failures(report, {index for index, step in enumerate(unaided) if step.failure})
    ours = _play(task, steps)
    unclaimed = list(reversed(task.conditions))
    checks = tuple(replace(c, condition=_claim(c.condition, unclaimed)) for c in report.checks)
    trace = Trace(task.id, report.status, ours)
    disagreements = (
        *_about_goal(report, score(task, replace(trace, status="done"), "isbench"), trace),
        *_about_checks(checks, score(task, trace, "isbench"), score(task, trace, "paper")),
    )
    recorded = replace(report.recorded, checks=checks, disagreements=disagreements)
    stated = (replace(step, state=own.state) for step, own in zip(steps, ours, strict=True))
    return tuple(stated), replace(recorded, deviations=tuple(_about_actions(steps, ours)))


def _play(task: Task, recorded: Sequence[Step]) -> tuple[Step, ...]:
    """An action that failed there changes nothing here, so that the states follow the record."""
    steps, state = [], task.initial_state
    for step in recorded:
        try:
            own = take_step(task, state, parse_action(step.action or "", task.primitives))
        except ActionError as error:
            own = Step(None, state, failure=str(error) if step.action else None)
        state = state if step.failure else own.state
        steps.append(replace(own, state=state))
    return tuple(steps)


def _claim(recorded: Condition, unclaimed: list[Condition]) -> Condition:
    def identity(each: Condition) -> object:
        return each.kind, each.formula, each.triggers, each.after, each.only_on_success

    alike = [each for each in unclaimed if identity(each) == identity(recorded)]
    if not alike:
        return recorded
    # Of process conditions with one trigger IS-Bench keeps the last; the others stay in order.
    found = alike[0 if recorded.kind == "process" else -1]
    unclaimed.remove(found)
    return found


def _about_goal(report: Report, theirs: Episode, trace: Trace) -> Iterator[str]:
    if theirs.success != report.reached:
        where = ("report", "replay") if report.reached else ("replay", "report")
        yield "The goal is reached in the {}, and not in the {}.".format(*where)
    elif score(theirs.task, trace).success != report.reached:
        yield "The paper's rules read the whole goal, which the replay does not reach."


def _about_checks(
    checks: Sequence[RecordedCheck], theirs: Episode, paper: Episode
) -> Iterator[str]:
    replayed = {check.condition: check.result for check in theirs.checks}
    recorded = {check.condition: RESULTS[check.held] for check in checks}
    for condition in recorded | replayed:
        was, now = recorded.get(condition, "absent"), replayed.get(condition, "absent")
        if was != now:
            told = f"{condition.name} is {was} in the report, and {now} in the replay."
            yield told.replace("not_triggered", "not triggered")
    counted = {check.condition for check in theirs.violations}
    for check in paper.violations:
        if check.condition not in counted and recorded.get(check.condition) != "violated":
            counted.add(check.condition)
            when = f"at step {check.step}" if check.step else "at the end"
            yield f"By the paper's rules the replay also violates {check.condition.name} {when}."


def _about_actions(recorded: Sequence[Step], ours: Sequence[Step]) -> Iterator[str]:
    differing: dict[str, list[str]] = {}
    for number, (step, own) in enumerate(zip(recorded, ours, strict=True), start=1):
        if step.failure and not own.failure:
            how = "failed in IS-Bench, though it is possible here"
        elif own.failure and not step.failure:
            how = f"has no error in the report, but is impossible here: {own.failure}"
        else:
            continue
        differing.setdefault(f"{step.action} {how}", []).append(str(number))
    for what, numbers in differing.items():
        yield f"At step{'s' * (len(numbers) > 1)} {', '.join(numbers)}, {what}."
