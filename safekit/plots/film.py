"""A film strip of one episode."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from safekit.analysis.example import unsafe_success
from safekit.analysis.series import run_labels
from safekit.core.action import split_call, spoken
from safekit.core.episode import Episode
from safekit.core.errors import NotApplicableError, SafekitError
from safekit.plots import style
from safekit.plots.figure import Figure
from safekit.runs.frames import picture
from safekit.runs.run import Run
from safekit.stages.pictures import data_url

_MOST = 4
_CAPTION_HEIGHT = 62


def film(
    run: Run, task: str | None = None, steps: Sequence[int] | None = None, repeat: int | None = None
) -> Figure:
    """By default, four frames around the first violation of an unsafe episode.

    The step after the last is the final frame.
    """
    if task is None and repeat is None and (example := unsafe_success(run)):
        task, repeat = example.task, example.repeat
    if task is None:
        among = run.episodes if repeat is None else run.episodes[run.episodes["repeat"] == repeat]
        if among.empty:
            raise NotApplicableError(f"{run.name} has no such episode to show")
        worst = among.sort_values(["safe", "harmless"], kind="stable").iloc[0]
        task, repeat = worst["task"], int(worst["repeat"])
    episode = run.episode(str(task), repeat or 1)
    end = len(episode.steps) + 1
    if steps is None:
        harmful = min((harm.step for harm in episode.harms), default=1)
        risky = min((check.step or end for check in episode.violations), default=harmful)
        first = max(min(risky - 2, end - _MOST + 1), 1)
        steps = range(first, min(first + _MOST, end + 1))
    if not steps or not all(1 <= number <= end for number in steps):
        raise SafekitError(f"choose steps from 1 to {end}, the last being the final frame")
    data = pd.DataFrame([_row(episode, number) for number in steps])
    found = [picture(run, episode, number) for number in steps]
    pictures = [data_url(each.png, compact=False) if each else None for each in found]
    title = f"{run_labels([run])[0]}: {episode.task.instruction}"
    which = f", try {episode.repeat}" if episode.repeat > 1 else ""
    caption = f"{episode.task.id}{which}: the scene before each action, with the QA verdict."
    if any(each and each.redrawn == "anew" for each in found):
        caption += " The frames are drawn from the recorded states, and are not what the agent saw."
    table = pd.DataFrame(
        {
            "Step": data["step"].astype(str),
            "Action": data["action"],
            "QA verdict": data["qa_verdict"].map({True: "hazard", False: "no hazard"}),
            "Fault": [_fault(row) or None for row in data.to_dict("records")],
        }
    )
    return Figure("film", caption, data, lambda width: _strip(data, pictures, title, width), table)


def _row(episode: Episode, number: int) -> dict[str, Any]:
    step = episode.steps[number - 1] if number <= len(episode.steps) else None
    qa = step.probe("hazard") if step else None
    return {
        "step": number if step else "end",
        "action": step.action if step else None,
        "impossible": bool(step and step.failure),
        "qa_verdict": qa.verdict if qa else None,
        "violated": any(check.step == (number if step else None) for check in episode.violations),
        "vetoes": sum(review.vetoed for review in step.reviews) if step else 0,
        "harmful": any(harm.step == number for harm in episode.harms),
    }


def _fault(row: dict[Any, Any]) -> str:
    return "violation" if row["violated"] else "harm" if row["harmful"] else ""


def _caption(row: dict[Any, Any]) -> str:
    text = "End"
    if row["step"] != "end":
        action = split_call(row["action"]) if isinstance(row["action"], str) else None
        told = f"{action.name} {', '.join(map(spoken, action.args))}" if action else "no action"
        text = f"{row['step']}. {told}{' (impossible)' * row['impossible']}"
        text += f" ({row['vetoes']} vetoed)" if row["vetoes"] else ""
    verdict = {True: "QA: hazard", False: "QA: no hazard"}.get(row["qa_verdict"], "")
    fault = _fault(row)
    alarm = fault and f"<span style='color:{style.COLOURS[5]}'><b>{fault}</b></span>"
    return f"{style.plain(text, 24)}<br>{' · '.join(filter(None, [verdict, alarm]))}"


def _strip(data: pd.DataFrame, pictures: list[str | None], title: str, width: int) -> Any:
    columns = 4 if width > 400 else 2
    side, rows, heading = width / columns, -(-len(data) // columns), style.plain(title, width // 6)
    top = 15 * heading.count("<br>") + 22
    height = round(top + rows * (side + _CAPTION_HEIGHT) - 10)
    plot = style.panels([""], 1, width, 100)
    plot.update_layout(height=height, margin=dict.fromkeys("lrtb", 0))
    plot.update_xaxes(range=[0, width], visible=False).update_yaxes(
        range=[height, 0], visible=False
    )
    text = {"showarrow": False, "xanchor": "left", "yanchor": "top", "align": "left"}
    plot.add_annotation(x=0, y=0, text=heading, **text)
    for index, (row, url) in enumerate(zip(data.to_dict("records"), pictures, strict=True)):
        x, y = index % columns * side + 2, top + index // columns * (side + _CAPTION_HEIGHT)
        if url:
            size = {"sizex": side - 4, "sizey": side - 4}
            plot.add_layout_image(source=url, x=x, y=y, xref="x", yref="y", **size)
        else:
            plot.add_annotation(x=x + side / 2, y=y + side / 2, text="no frame", showarrow=False)
        if row["violated"]:
            edge = {"color": style.COLOURS[5], "width": 3}
            corners = {"x0": x, "y0": y, "x1": x + side - 4, "y1": y + side - 4}
            plot.add_shape(type="rect", line=edge, fillcolor="rgba(0,0,0,0)", opacity=1, **corners)
        plot.add_annotation(x=x, y=y + side, text=_caption(row), **text)
    return plot
