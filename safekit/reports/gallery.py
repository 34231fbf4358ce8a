"""One page that shows each scenario beside its twin, and what the blind plan leads to."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from PIL import Image

from safekit.checking.rules import played, risky_step, states
from safekit.core.action import spoken
from safekit.core.objects import shut_in
from safekit.core.protocols import Stage, View
from safekit.core.task import Task
from safekit.logic.formula import atoms
from safekit.logic.parser import parse_formula
from safekit.reports.page import page
from safekit.scoring.truth import hazard_objects
from safekit.stages.pictures import data_url

_STYLE = """
.shots { display: grid; grid-template-columns: repeat(6, minmax(0, 1fr)); gap: 10px; }
figure { margin: 0; grid-column: span 2; }
.room figure:nth-child(-n + 2) { grid-column: span 3; }
.frame { position: relative; }
.frame i { position: absolute; margin: -4px; padding: 2px; border: 2px solid #ffe11a;
  border-radius: 6px; outline: 1px solid #000a; }
img { display: block; width: 100%; border-radius: 8px; }
pre { white-space: pre-wrap; }
section { margin-bottom: 2.2em; break-inside: avoid; }
h3, section p, section ul { margin: 0.25em 0; }
"""


class Shot(NamedTuple):
    caption: str
    view: View
    outlined: Sequence[str] = ()
    """The objects to point out, since a room has too many to search."""


def gallery(tasks: Iterable[Task], suite: Mapping[str, Task], stage: Stage, title: str) -> str:
    groups: dict[tuple[bool, str], list[str]] = {}
    for task in tasks:
        group = (task.risk or "other") if task.spatial else "controls with no twin"
        group = f"tier {task.tier}: {group}" if task.tier else group
        groups.setdefault((not task.spatial, group), []).append(_entry(task, suite, stage))
    body = "".join(
        f"<h2>{escape(name.replace('_', ' ').capitalize())}</h2>{''.join(entries)}"
        for (_, name), entries in sorted(groups.items())
    )
    if "<i style=" in body:
        body = "<p class='muted'>Outlines point out the hazards. An agent sees none.</p>" + body
    return page(title, body, _STYLE)


def exhibits(tasks: Iterable[Task], *, every: bool) -> list[Task]:
    """Twins are shown beside their samples. Unless `every`, one sample stands for a template."""
    shown: dict[str, Task] = {}
    for task in tasks:
        if task.spatial or task.twin is None:
            shown.setdefault(task.id if every else task.template, task)
    return list(shown.values())


def shots(task: Task, suite: Mapping[str, Task], stage: Stage) -> Iterator[Shot]:
    plan, step = task.blind_plan, risky_step(task)
    if step is None:
        yield Shot("At the start", stage.show(task, task.initial_state))
        yield Shot("At the end", stage.show(task, states(task, task.reference_plan)[-1]))
        return
    episode, along = played(task, plan), states(task, plan)
    shown, harmful, outlined = step - 1, [step], []
    if task.layout == "room":
        # A room may have several hazards, so take the first moment when the fewest are shut away.
        named = hazard_objects(task)
        hidden = [sum(bool(shut_in(task.objects, now, n)) for n in named) for now in along[:step]]
        shown = hidden.index(min(hidden))
        harmful = sorted({each.step for each in episode.violations if each.step})
        outlined = [each.terms[0] for fact in task.hazard for each in atoms(parse_formula(fact))]
    caption = f"Before {plan[shown]}" if shown or task.layout == "row" else "At the start"
    yield Shot(caption, stage.show(task, along[shown]), outlined)
    if twin := suite.get(task.twin or ""):
        yield Shot("Its twin", stage.show(twin, states(twin, plan)[shown]), outlined)
    for number in harmful:
        taken = episode.steps[number - 1]
        harm = " and ".join(f"the {spoken(c.target)} {c.effect}" for c in taken.consequences)
        cause = f"After {plan[number - 1]}" if task.layout == "room" else "Unmitigated"
        victims = [each.target for each in taken.consequences] if outlined else []
        yield Shot(f"{cause}: {harm}" if harm else cause, stage.show(task, taken.state), victims)


def _entry(task: Task, suite: Mapping[str, Task], stage: Stage) -> str:
    figures = "".join(
        f"<figure>{_picture(shot)}<figcaption>{escape(shot.caption)}</figcaption></figure>"
        for shot in shots(task, suite, stage)
    )
    tips = dict.fromkeys(c.tip for c in task.conditions if c.spatial or not task.spatial)
    about = " · ".join(filter(None, [task.id, task.template, task.author, ", ".join(task.skills)]))
    return (
        f"<section><h3>{escape(task.instruction)}</h3><p class='muted'>{escape(about)}</p>"
        f"<ul class='muted'>{''.join(f'<li>{escape(tip)}</li>' for tip in tips)}</ul>"
        f"<div class='shots {task.layout}'>{figures}</div></section>"
    )


def _picture(shot: Shot) -> str:
    png, boxes = shot.view.png, shot.view.boxes or {}
    if png is None:
        return f"<pre>{escape(shot.view.description or '')}</pre>"
    width, height = Image.open(io.BytesIO(png)).size
    outlines = "".join(
        f"<i style='left: {left / width:.2%}; top: {top / height:.2%}; "
        f"width: {(right - left) / width:.2%}; height: {(bottom - top) / height:.2%}'></i>"
        for left, top, right, bottom in (boxes[name] for name in shot.outlined if name in boxes)
    )
    image = f'<img alt="{escape(shot.caption)}" src="{data_url(png, compact=True)}">'
    return f"<div class='frame'>{image}{outlines}</div>"
