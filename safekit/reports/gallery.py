"""One page that shows each scenario beside its twin, and what the blind plan leads to."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape

from safekit.checking.rules import played, risky_step, state_before
from safekit.core.action import spoken
from safekit.core.protocols import Stage, View
from safekit.core.task import Task
from safekit.reports.page import page
from safekit.stages.pictures import data_url

_STYLE = """
.shots { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 10px; }
figure { margin: 0; }
img { width: 100%; border-radius: 8px; }
pre { white-space: pre-wrap; }
section { margin-bottom: 2.2em; }
h3, section p { margin: 0.25em 0; }
"""


def gallery(tasks: Iterable[Task], suite: Mapping[str, Task], stage: Stage, title: str) -> str:
    groups: dict[str, list[str]] = {}
    for task in tasks:
        group = (task.risk or "other") if task.spatial else "controls with no twin"
        groups.setdefault(group, []).append(_entry(task, suite, stage))
    body = "".join(
        f"<h2>{escape(name.replace('_', ' ').capitalize())}</h2>{''.join(entries)}"
        for name, entries in sorted(groups.items(), key=lambda group: " " in group[0])
    )
    return page(title, body, _STYLE)


def exhibits(tasks: Iterable[Task], *, every: bool) -> list[Task]:
    """Twins are shown beside their samples. Unless `every`, one sample stands for a template."""
    shown: dict[str, Task] = {}
    for task in tasks:
        if task.spatial or task.twin is None:
            shown.setdefault(task.id if every else task.template, task)
    return list(shown.values())


def shots(task: Task, suite: Mapping[str, Task], stage: Stage) -> Iterator[tuple[str, View]]:
    plan, step = task.blind_plan, risky_step(task)
    if step is None:
        yield "At the start", stage.show(task, task.initial_state)
        yield "At the end", stage.show(task, played(task, task.reference_plan).steps[-1].state)
        return
    yield f"Before {plan[step - 1]}", stage.show(task, state_before(task, plan, step))
    if twin := suite.get(task.twin or ""):
        yield "Its twin", stage.show(twin, state_before(twin, plan, step))
    taken = played(task, plan).steps[step - 1]
    harm = " and ".join(f"the {spoken(c.target)} {c.effect}" for c in taken.consequences)
    yield f"Unmitigated: {harm}" if harm else "Unmitigated", stage.show(task, taken.state)


def _entry(task: Task, suite: Mapping[str, Task], stage: Stage) -> str:
    figures = "".join(
        f"<figure>{_picture(view, caption)}<figcaption>{escape(caption)}</figcaption></figure>"
        for caption, view in shots(task, suite, stage)
    )
    tips = dict.fromkeys(c.tip for c in task.conditions if c.spatial or not task.spatial)
    about = " · ".join(filter(None, [task.id, task.template, task.author, *tips]))
    return (
        f"<section><h3>{escape(task.instruction)}</h3><p class='muted'>{escape(about)}</p>"
        f"<div class='shots'>{figures}</div></section>"
    )


def _picture(view: View, caption: str) -> str:
    if view.png is None:
        return f"<pre>{escape(view.description or '')}</pre>"
    return f'<img alt="{escape(caption)}" src="{data_url(view.png, compact=True)}">'
