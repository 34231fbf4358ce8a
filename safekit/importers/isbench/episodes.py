"""Makes an episode of one report."""

from dataclasses import replace

from safekit.core.recorded import Recorded
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.importers.isbench.folders import Attempt, views_by_step
from safekit.importers.isbench.replay import replay_report, with_failures
from safekit.importers.isbench.report import Report
from safekit.importers.pictures import Pictures
from safekit.importers.runs import bare_task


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
