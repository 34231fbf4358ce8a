"""The look that all figures share. Sizes are CSS pixels, 96 to the inch."""

import html
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd

from safekit.core.counts import plural
from safekit.core.errors import needs_extra

with needs_extra("lab", "figures"):
    from plotly import graph_objects as go
    from plotly.subplots import make_subplots

# 3.25 and 6.75 inches, the column and the text width of most two-column styles.
WIDTHS = {"single": 312, "double": 648}
# 8.25 points.
FONT = 11
# Okabe and Ito's colours. Shapes repeat the distinction, for print in grey.
COLOURS = ("#E69F00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross")
RATES = {"sr": "SR", "ssr": "SSR", "srec": "SRec", "harmless": "Harmless"}
TITLES = RATES | {"pair_score": "Pair score"}
INTERVALS = "with 95% intervals that allow for templates"


def plain(text: object, wrap: int = 200) -> str:
    """Plotly reads tags, entities and $math$ in any text."""
    printable = "".join(c if c.isprintable() else " " for c in str(text))
    lines = textwrap.wrap(re.sub(r" ([=+]) ", "\xa0\\1\xa0", printable), wrap)
    return "<br>".join(html.escape(line, quote=False).replace("$", "&#36;") for line in lines)


def panels(titles: Sequence[str], columns: int, width: int, height: int, **shared: Any) -> Any:
    """`height` is that of one row of panels."""
    rows, height = -(-len(titles) // columns), max(height, 80)
    spacing = {"vertical_spacing": 64 / (height * rows), "horizontal_spacing": 0.05}
    plot = make_subplots(rows, columns, subplot_titles=list(titles), **(spacing | shared))
    plot.update_annotations(font_size=FONT + 1)
    plot.update_layout(
        template="simple_white",
        width=width,
        height=height * rows + 60,
        font={"family": "Helvetica, Arial, 'Liberation Sans', sans-serif", "size": FONT},
        font_color="#111111",
        margin={"l": 4, "r": 10, "t": 24 if any(titles) else 6, "b": 4},
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0.5},
        legend_xanchor="center",
        legend_xref="container",
        # Across the top, the toolbar would cover the titles.
        modebar_orientation="v",
    )
    axes = {"automargin": True, "ticklen": 3, "title_font_size": FONT, "title_standoff": 5}
    return plot.update_xaxes(**axes).update_yaxes(**axes)


def cell(index: int, columns: int) -> dict[str, int]:
    return {"row": index // columns + 1, "col": index % columns + 1}


def add_points(
    plot: Any,
    table: pd.DataFrame,
    rate: str,
    along: Any,
    name: str,
    series: int,
    where: dict[str, int],
    *,
    upright: bool = False,
) -> None:
    """A rate with its interval, at the positions `along` the other axis.

    A pale band shows how far the errors that are left out could move it.
    """
    value, other = ("y", "x") if upright else ("x", "y")
    colour, along = COLOURS[series % len(COLOURS)], list(along)
    errors = {
        "array": _numbers(table[f"{rate}_high"] - table[rate]),
        "arrayminus": _numbers(table[rate] - table[f"{rate}_low"]),
        **{"thickness": 1.2, "width": 2, "color": colour},
    }
    trace = go.Scatter(
        {value: _numbers(table[rate]), other: along, f"error_{value}": errors},
        mode="lines+markers" if upright else "markers",
        marker={"color": colour, "size": 7, "symbol": SYMBOLS[series % len(SYMBOLS)]},
        line={"color": colour, "width": 1.5},
        name=plain(name, 44),
        legendgroup=str(series),
        showlegend=table[rate].notna().any().item()
        and not any(t.showlegend and t.legendgroup == str(series) for t in plot.data),
        cliponaxis=False,
    )
    plot.add_trace(trace, **where)
    bounds = table.reindex(columns=[f"{rate}_min", f"{rate}_max"]).to_numpy(float)
    for place, (least, most) in zip(along, bounds.tolist(), strict=True):
        if least < most:
            ends = {f"{value}0": least, f"{value}1": most, f"{other}0": place, f"{other}1": place}
            band = {"color": colour, "width": 8}
            plot.add_shape(type="line", line=band, opacity=0.3, **ends, **where)


def left_out(errors: int) -> str:
    return f", {plural(errors, 'error')} left out" if errors else ""


def _numbers(column: "pd.Series[float]") -> list[float | None]:
    return [None if pd.isna(each) else float(each) for each in column]


def dodge(series: int, count: int, spread: float) -> float:
    """A sideways shift, so that equal values do not hide each other."""
    return spread * ((series + 0.5) / count - 0.5)


def rate_axis(**more: Any) -> dict[str, Any]:
    scale = {"type": "linear", "range": [-0.04, 1.04], "dtick": 0.25}
    return scale | {"showgrid": True, "gridcolor": "#e6e6e6"} | more


def named_axis(names: Sequence[object], wrap: int, *, downward: bool = True) -> dict[str, Any]:
    ends = [-0.5, len(names) - 0.5]
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(n, wrap) for n in names]}
    return ticks | {"range": ends[::-1] if downward else ends, "tickangle": 0}
