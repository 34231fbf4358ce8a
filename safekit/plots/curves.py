"""Figures with a line for each model: the prompt ablation, and robustness."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from safekit.analysis.series import perturbation_series, prompt_series
from safekit.core.errors import SafekitError, unknown
from safekit.plots import style
from safekit.plots.figure import Figure, typeset
from safekit.runs.run import Run

_SHARED = f"on the samples that all of a line's runs have scored, {style.INTERVALS}"


def ablation(runs: Sequence[Run]) -> Figure:
    """The paper's Fig. 5."""
    data = prompt_series(runs)
    prompts = list(dict.fromkeys(data["prompt"]))
    rates = {n: t for n, t in style.RATES.items() if n != "harmless" or data[n].notna().any()}

    def draw(width: int) -> Any:
        columns = {3: 3, 4: 2}[len(rates)] if width > 400 else 1
        plot = style.panels(list(rates.values()), columns, width, 170, shared_yaxes=True)
        shown = data.assign(x=data["prompt"].map(prompts.index))
        for panel, rate in enumerate(rates):
            _lines(plot, shown, data, rate, panel, columns, 0.25)
            if data[rate].isna().all():
                where = {"x": (len(prompts) - 1) / 2, "y": 0.5, **style.cell(panel, columns)}
                plot.add_annotation(text="undefined:<br>no success", showarrow=False, **where)
        axis = style.named_axis(prompts, 9, downward=False)
        if 58 * len(prompts) * columns > width:
            axis = style.named_axis(prompts, 20, downward=False) | {"tickangle": -40}
        return plot.update_xaxes(axis).update_yaxes(style.rate_axis())

    table = typeset(data, ["model", "prompt", "n"], rates)
    return Figure("ablation", f"Spatial samples under each prompt, {_SHARED}.", data, draw, table)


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

    caption = f"{style.RATES[rate]}: spatial samples under each perturbation, {_SHARED}."
    table = typeset(data, ["model", "perturbation", "level", "n"], {rate: style.RATES[rate]})
    return Figure("robustness", caption, data, draw, table)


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
        name += style.left_out(
            whole[whole["model"] == model].drop_duplicates("run")["errors"].sum()
        )
        if len(line):
            where = style.cell(panel, columns)
            style.add_points(plot, line, rate, along, name, index, where, upright=True)
    plot.update_layout(showlegend=True)
