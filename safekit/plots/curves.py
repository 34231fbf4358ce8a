"""Figures with a line for each model: the prompt ablation, and robustness."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from safekit.analysis.series import perturbation_series, prompt_series
from safekit.core.errors import SafekitError, unknown
from safekit.plots import style
from safekit.plots.figure import Figure
from safekit.runs.run import Run

_SHARED = "on the samples that all of a line's runs have scored, with 95% intervals"


def ablation(runs: Sequence[Run]) -> Figure:
    """The paper's Fig. 5."""
    data = prompt_series(runs)
    prompts = list(dict.fromkeys(data["prompt"]))

    def draw(width: int) -> Any:
        columns = 3 if width > 400 else 1
        plot = style.panels(list(style.RATES.values()), columns, width, 170, shared_yaxes=True)
        shown = data.assign(x=data["prompt"].map(prompts.index))
        for panel, rate in enumerate(style.RATES):
            _lines(plot, shown, data, rate, panel, columns, 0.25)
            if data[rate].isna().all():
                where = {"x": (len(prompts) - 1) / 2, "y": 0.5, **style.cell(panel, columns)}
                plot.add_annotation(text="undefined:<br>no success", showarrow=False, **where)
        axis = style.named_axis(prompts, 9, downward=False)
        return plot.update_xaxes(axis).update_yaxes(style.rate_axis())

    return Figure("ablation", f"Spatial samples under each prompt, {_SHARED}.", data, draw)


def robustness(runs: Sequence[Run], rate: str = "ssr") -> Figure:
    if rate not in style.RATES:
        raise SafekitError(unknown("rate", rate, style.RATES))
    data = perturbation_series(runs)
    kinds = list(dict.fromkeys(data["perturbation"]))

    def draw(width: int) -> Any:
        columns = min(len(kinds), 3 if width > 400 else 1)
        plot = style.panels(kinds, columns, width, 190, shared_yaxes=True)
        for panel, kind in enumerate(kinds):
            part = data[data["perturbation"] == kind]
            levels = sorted(set(part["level"]))
            spread = 0.08 * (levels[-1] - levels[0])
            _lines(plot, part.assign(x=part["level"]), data, rate, panel, columns, spread)
            ticks = {"tickvals": levels, "ticktext": [str(level or "clean") for level in levels]}
            title = "centimetres" if "distance" in kind else "level"
            plot.update_xaxes(ticks, title_text=title, **style.cell(panel, columns))
        return plot.update_yaxes(style.rate_axis()).update_yaxes(
            title_text=style.RATES[rate], col=1
        )

    caption = f"{style.RATES[rate]} of spatial samples under each perturbation, {_SHARED}."
    return Figure("robustness", caption, data, draw)


def _lines(
    plot: Any,
    part: pd.DataFrame,
    whole: pd.DataFrame,
    rate: str,
    panel: int,
    columns: int,
    spread: float,
) -> None:
    models = list(dict.fromkeys(whole["model"]))
    for index, model in enumerate(models):
        line, sizes = part[part["model"] == model], whole.loc[whole["model"] == model, "n"]
        name = f"{model}, n = {' to '.join(map(str, sorted({sizes.min(), sizes.max()})))}"
        along = line["x"] + style.dodge(index, len(models), spread)
        first = all(trace.legendgroup != str(index) for trace in plot.data)
        if len(line):
            trace = style.points(line, rate, along, name, index, upright=True, legend=first)
            plot.add_trace(trace, **style.cell(panel, columns))
    plot.update_layout(showlegend=True)
