"""Tables as LaTeX and CSV, in which any name stays text, and plots as PDF, SVG and PNG."""

import asyncio
import unicodedata
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

import pandas as pd

from safekit.core.errors import SafekitError, needs_extra, one_line

Picture = tuple[Any, str, float]
"""The plot, the format and the scale."""

_PATIENCE_SECONDS = 300

_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*-`'!?"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"{\ttfamily\char34}",
    "\u2013": "--",
    "\u2014": "---",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
# Starts the name of a row that belongs to the one above it.
INDENT = "\u2003"
# A table wider than this many characters is set in 8 pt, and wraps its names, to fit in 16 cm.
_ROOMY = 80
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class NoChromeError(SafekitError):
    """The message says how to get one."""


def render(pictures: Sequence[Picture]) -> list[bytes]:
    """With kaleido, which drives a Chrome."""
    if not pictures:
        return []
    with needs_extra("lab", "figures"):
        from choreographer.errors import BrowserFailedError, ChromeNotFoundError
    try:
        # In a thread of its own, because a notebook is running an event loop already.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, _render(pictures)).result()
    except (ChromeNotFoundError, BrowserFailedError) as error:
        raise NoChromeError(
            "They need Chrome or Chromium: install one, run `plotly_get_chrome`, or set "
            f"BROWSER_PATH. ({one_line(error, 80)})"
        ) from None


async def _render(pictures: Sequence[Picture]) -> list[bytes]:
    import kaleido

    images = []
    # MathJax would come from the web, and leave a loading notice in the PDF.
    page = kaleido.PageGenerator(mathjax=False)
    # The browser's own margins would shift a PDF's contents, and cut off the foot.
    page.header += "<style>@page { margin: 0 } body { margin: 0 } img { display: block }</style>"
    async with kaleido.Kaleido(page_generator=page, timeout=_PATIENCE_SECONDS) as browser:
        for plot, kind, scale in pictures:
            size = {"width": plot.layout.width, "height": plot.layout.height}
            images.append(
                await browser.calc_fig(plot, opts={"format": kind, "scale": scale} | size)
            )
    return images


def spreadsheet_safe(table: pd.DataFrame) -> bytes:
    """Text that would be run as a formula gets an apostrophe. The BOM is for Excel."""

    def inert(value: Any) -> Any:
        risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
        return f"'{value}" if risky else value

    text = table.astype(object).map(inert).rename(columns=inert).to_csv(index=False)
    return text.encode("utf-8-sig", errors="replace")


def booktabs(table: pd.DataFrame, caption: str) -> str:
    columns = [each if isinstance(each, tuple) else (each,) for each in table.columns]
    cells = [[_cell(value) for value in row] for row in table.itertuples(index=False)]
    tight = sum(max(map(len, column)) + 2 for column in zip(*cells, strict=True)) > _ROOMY
    under = [str(name).startswith(INDENT) for name in table.iloc[:, 0]]
    rows: list[str] = []
    for row, indented in zip(cells, under, strict=True):
        rows += [r"\addlinespace"] if rows and any(under) and not indented else []
        start = r"\quad " if indented else r"\raggedright " * tight
        name = row[0].replace(r"\_", r"\_\allowbreak{}") if tight else row[0]
        rows.append(start + " & ".join([name, *row[1:]]) + r" \\")
    lines = [
        rf"\begin{{tabular}}{{{'@{}p{2.9cm}' if tight else 'l'}{'c' * (len(columns) - 1)}}}",
        r"\toprule",
        *_header(columns),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if tight:
        lines = [
            r"{\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{2.4pt}%",
            *lines[:-1],
            lines[-1] + "}",
        ]
    return "\n".join([f"% {' '.join(ascii(caption)[1:-1].split())}", *lines, ""])


def latex_text(text: str) -> str:
    """Compiles in pdfLaTeX with no packages. What its fonts lack is written as its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(character: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", character))
    if character in _SPECIAL or (character.isascii() and character.isprintable()):
        return _SPECIAL.get(character, character)
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "--"
    if isinstance(value, float):
        return f"{value:.3g}".replace("-", "$-$")
    return latex_text(str(value))


def _header(columns: list[tuple[Any, ...]]) -> Iterator[str]:
    depth = len(columns[0])
    for level in range(1, depth):
        cells, rules, start = [], [], 1
        for key, members in groupby(column[:level] for column in columns):
            span = len(list(members))
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_cell(key[-1])}}}")
            rules += [rf"\cmidrule(lr){{{start}-{start + span - 1}}}"] if key[-1] else []
            start += span
        yield " & ".join(cells) + r" \\ " + " ".join(rules)
    yield " & ".join(_cell(column[-1]) for column in columns) + r" \\"
