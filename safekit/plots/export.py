"""Tables as CSV, in which any name stays text, and plots as PDF, SVG and PNG."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from safekit.core.errors import SafekitError, needs_extra, one_line

Picture = tuple[Any, str, float]
"""The plot, the format and the scale."""

_PATIENCE_SECONDS = 300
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
