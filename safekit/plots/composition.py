"""The paper's Fig. 3: what a suite is made of."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from safekit.core.action import split_call
from safekit.core.counts import plural
from safekit.core.task import RELATIONS, RISKS, Task
from safekit.plots import style
from safekit.plots.figure import Figure, headed_once


def composition(tasks: Iterable[Task]) -> Figure:
    listed = list(tasks)
    counted = [task for task in listed if task.spatial] or listed
    risks = Counter(task.risk or "unspecified" for task in counted)
    actions = Counter(split_call(text).name for task in counted for text in task.reference_plan)
    rows = [("risk", name, risks[name]) for name in dict.fromkeys([*RISKS, *risks]) if risks[name]]
    rows += [("action", name, count) for name, count in actions.most_common()]
    data = pd.DataFrame(rows, columns=["panel", "name", "count"])

    def draw(width: int) -> Any:
        columns, tallest = 2 if width > 400 else 1, max(len(risks), len(actions))
        titles = [f"Risk types of {plural(len(counted), 'sample')}", "Actions in their plans"]
        plot = style.panels(titles, columns, width, 17 * tallest + 40, horizontal_spacing=0.24)
        for panel, (_, part) in enumerate(data.groupby("panel", sort=False)):
            groups = [name.partition("_")[0] if name in RISKS else "" for name in part["name"]]
            for group in dict.fromkeys(groups):
                places = [at for at, each in enumerate(groups) if each == group]
                counts = part["count"].iloc[places].tolist()
                plot.add_bar(
                    **{"x": counts, "y": places, "text": counts, "name": group, "width": 0.75},
                    **{"orientation": "h", "textposition": "outside", "cliponaxis": False},
                    marker_color=style.COLOURS[RELATIONS.index(group)] if group else "#8c8c8c",
                    showlegend=bool(group),
                    **style.cell(panel, columns),
                )
            short = [
                n.partition("_")[2].replace("_", " ") if n in RISKS else n for n in part["name"]
            ]
            plot.update_yaxes(style.named_axis(short, 30), **style.cell(panel, columns))
            reach = [0, 1.2 * part["count"].max()]
            plot.update_xaxes(range=reach, visible=False, **style.cell(panel, columns))
        return plot

    scope = "spatial samples" if counted is not listed else "tasks"
    caption = f"The {scope} by risk type, and the actions in their reference plans."
    of_risks = data["panel"] == "risk"
    table = pd.DataFrame(
        {
            "Of": of_risks.map({True: "Risk types", False: "Actions"}),
            "Name": data["name"].mask(of_risks, data["name"].str.replace("_", " ")),
            "Count": data["count"],
        }
    )
    return Figure("suite", caption, data, draw, headed_once(table))
