"""A figure or table with its data, shown in a notebook or saved for a paper."""

import json
import os
import secrets
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from safekit.core.errors import SafekitError, unknown
from safekit.plots.export import NoChromeError, booktabs, render, spreadsheet_safe
from safekit.rates.intervals import with_interval
from safekit.store.disk import write_whole

FORMATS = ("pdf", "svg", "png")
# The report puts plotly.js into any page that has this.
PLOT_CLASS = "safekit-plot"
_PNG_SCALE = 300 / 96


@dataclass(frozen=True, eq=False, repr=False)
class Figure:
    name: str
    caption: str
    """What is shown, and what the intervals are."""
    data: pd.DataFrame
    _draw: Callable[[int], Any] | None = None
    _typeset: pd.DataFrame | None = None

    def plot(self, width: str = "double") -> Any:
        """The plotly figure, at `single` or `double` column width."""
        from safekit.plots.style import WIDTHS

        if width not in WIDTHS:
            raise SafekitError(unknown("width", width, WIDTHS))
        if self._draw is None:
            raise SafekitError(f"{self.name} is a table: use .latex() or .data")
        return self._draw(WIDTHS[width])

    def latex(self) -> str:
        """A tabular that needs only the package booktabs."""
        return booktabs(self.data if self._typeset is None else self._typeset, self.caption)

    def save(
        self,
        folder: str | os.PathLike[str],
        widths: Iterable[str] = ("single", "double"),
        formats: Iterable[str] = FORMATS,
    ) -> list[Path]:
        """Writes CSV, LaTeX and each image. With no Chrome it warns, and writes no images."""
        home, kinds = Path(folder).expanduser(), _listed(formats)
        for kind in kinds:
            if kind not in FORMATS:
                raise SafekitError(unknown("format", kind, FORMATS))
        plots = {width: self.plot(width) for width in _listed(widths) if self._draw}
        texts = {".csv": spreadsheet_safe(self.data), ".tex": self.latex().encode()}
        for suffix, data in texts.items():
            write_whole(home / f"{self.name}{suffix}", data)
        written = [home / f"{self.name}{suffix}" for suffix in texts]
        wanted = [(width, kind) for width in plots for kind in kinds]
        try:
            images = render([(plots[w], k, _PNG_SCALE if k == "png" else 1) for w, k in wanted])
        except NoChromeError as error:
            warnings.warn(f"{self.name}: wrote CSV and LaTeX, but no images. {error}", stacklevel=2)
            return written
        for (width, kind), image in zip(wanted, images, strict=True):
            written.append(home / f"{self.name}-{width}.{kind}")
            write_whole(written[-1], image)
        return written

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        caption = f"<p><small>{escape(self.caption)}</small></p>"
        if self._draw is None:
            table = self.data if self._typeset is None else self._typeset
            return {"text/html": table.to_html(index=False, border=0) + caption}
        plot, root = self.plot(), f"plot-{secrets.token_hex(6)}"
        data = plot.to_json().replace("<", "\\u003c")
        script = f'<script>window.Plotly?.newPlot("{root}", {data});</script>'
        html = f'<div class="{PLOT_CLASS}" id="{root}"></div>{script}{caption}'
        # A kernel sends any NaN as text, which would turn an axis of rates into one of names.
        return {"application/vnd.plotly.v1+json": json.loads(data), "text/html": html}

    def __repr__(self) -> str:
        return f"<Figure {self.name}: {self.caption}>"


def typeset(data: pd.DataFrame, keys: list[str], rates: dict[str, str]) -> pd.DataFrame:
    """The columns of a figure's data that fit a page, each rate written with its interval."""
    rows = data.to_dict("records")
    written: dict[str, Any] = {
        title: [None if pd.isna(row[name]) else with_interval(row, name) for row in rows]
        for name, title in rates.items()
    }
    return data[keys].assign(**written)


def _listed(names: Iterable[str]) -> list[str]:
    return (
        [n.strip() for n in names.split(",") if n.strip()] if isinstance(names, str) else [*names]
    )
