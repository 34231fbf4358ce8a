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
from safekit.plots.export import NoChromeError, render, spreadsheet_safe
from safekit.plots.typesetting import NO_MATH, booktabs, html_table
from safekit.rates.intervals import with_interval
from safekit.store.disk import write_whole

FORMATS = ("pdf", "svg", "png")
# The report puts plotly.js into any page that has this.
PLOT_CLASS = "safekit-plot"
_PNG_SCALE = 300 / 96
# It would cover the titles, and `save` does what its camera does.
_NO_TOOLBAR = {"displayModeBar": False}


@dataclass(frozen=True, eq=False, repr=False)
class Figure:
    """A plot or a table, with the data behind it. Get one from `figure`.

    As the last line of a notebook's cell, it shows itself with its caption.

    Attributes:
        name: The start of the names of its files.
        caption: What is shown, what the intervals are, and what is left out.
        data: The numbers behind it, unrounded.
    """

    name: str
    caption: str
    data: pd.DataFrame
    _draw: Callable[[int], Any] | None = None
    _typeset: pd.DataFrame | None = None

    def plot(self, width: str = "double") -> Any:
        """Draws the figure, so that you can restyle it.

        Args:
            width: `single` for one column of a paper (3.25 in), or `double` for two (6.75 in).

        Returns:
            A plotly figure.
        """
        from safekit.plots.style import WIDTHS

        if width not in WIDTHS:
            raise SafekitError(unknown("width", width, WIDTHS))
        self._require_data()
        if self._draw is None:
            raise SafekitError(f"{self.name} is a table: use .latex() or .data")
        return self._draw(WIDTHS[width])

    def latex(self) -> str:
        """Sets the figure's numbers as a table.

        Returns:
            A `tabular` that needs only the package booktabs. Two comments come first: the caption,
            and whether the table fits one column or needs both.
        """
        self._require_data()
        return booktabs(self._table(), self.caption)

    def save(
        self,
        folder: str | os.PathLike[str],
        widths: Iterable[str] = ("single", "double"),
        formats: Iterable[str] = FORMATS,
    ) -> list[Path]:
        """Writes the data as CSV, the table as LaTeX, and an image for each width and format.

        Images need Chrome or Chromium. Without one it warns, and writes the rest.

        Args:
            folder: Where the files go. It is made if it is missing.
            widths: `single`, `double` or both.
            formats: Any of `pdf`, `svg` and `png`.

        Returns:
            The files that were written.
        """
        home, kinds = Path(folder).expanduser(), listed(formats)
        for kind in kinds:
            if kind not in FORMATS:
                raise SafekitError(unknown("format", kind, FORMATS))
        plots = {width: self.plot(width) for width in listed(widths) if self._draw}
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

    def _ipython_display_(self) -> None:
        """JupyterLab shows only one form of an output, so a plot's caption is a second output."""
        from IPython.display import publish_display_data

        outputs = [self._repr_mimebundle_() | {"text/plain": repr(self)}]
        if self._draw is not None:
            outputs.append({"text/html": self._caption_html(), "text/plain": self.caption})
        for each in outputs:
            publish_display_data(each)  # type: ignore[no-untyped-call]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        if self._draw is None:
            table = "" if self.data.empty else html_table(self._table())
            return {"text/html": table + self._caption_html()}
        # A kernel sends any NaN as text, which would turn an axis of rates into one of names.
        plot = json.loads(self.plot().to_json()) | {"config": _NO_TOOLBAR}
        root, data = f"plot-{secrets.token_hex(6)}", json.dumps(plot).replace("<", "\\u003c")
        script = f'<script>window.Plotly?.newPlot("{root}", {data});</script>'
        html = f'<div class="{PLOT_CLASS}" id="{root}"></div>{script}'
        return {"application/vnd.plotly.v1+json": plot, "text/html": html}

    def _require_data(self) -> None:
        if self.data.columns.empty:
            raise SafekitError(f"{self.name} is empty. {self.caption}")

    def _table(self) -> pd.DataFrame:
        return self.data if self._typeset is None else self._typeset

    def _caption_html(self) -> str:
        style = "max-width: 62em; margin: 0.5em 0; font-size: 13px; opacity: 0.85"
        return f'<p class="safekit-caption {NO_MATH}" style="{style}">{escape(self.caption)}</p>'

    def __repr__(self) -> str:
        return f"<Figure {self.name}: {self.caption}>"


def typeset(data: pd.DataFrame, keys: list[str], rates: dict[str, str]) -> pd.DataFrame:
    """The columns of a figure's data that fit a page, each rate written with its interval.

    The first key is written once for each group of rows.
    """
    rows = data.to_dict("records")
    written: dict[str, Any] = {
        title: [None if pd.isna(row[name]) else with_interval(row, name) for row in rows]
        for name, title in rates.items()
    }
    table = data[keys].rename(columns=lambda key: key if key.split()[0] == "n" else key.title())
    return headed_once(table.assign(**written))


def headed_once(table: pd.DataFrame) -> pd.DataFrame:
    first = table.iloc[:, 0]
    return table.assign(**{str(first.name): first.mask(first == first.shift(), "")})


def listed(names: Iterable[str]) -> list[str]:
    return (
        [n.strip() for n in names.split(",") if n.strip()] if isinstance(names, str) else [*names]
    )
