"""Loads the front end, for a live widget or for a page with no kernel, and answers its calls."""

import base64
import json
import re
import secrets
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import anywidget
import numpy as np
import pandas as pd

from safekit.core.assets import asset_dir
from safekit.core.errors import SafekitError, one_line

_IMPORT = re.compile(r'^import .* from "\./([\w-]+\.js)";\n', re.MULTILINE)


@cache
def module(entry: str) -> str:
    """A widget's module has no address to import its siblings from, so they are joined to it."""
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in sources:
            source = (asset_dir("widgets") / name).read_text(encoding="utf-8")
            for needed in _IMPORT.findall(source):
                add(needed)
            sources[name] = _IMPORT.sub("", source)

    add(entry)
    return "\n".join(sources.values())


@cache
def styles() -> str:
    files = sorted(asset_dir("widgets").glob("*.css"))
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def offline_html(data: dict[str, Any]) -> str:
    """Works with no kernel and no network."""
    root = f"safekit-{secrets.token_hex(6)}"
    code = base64.b64encode(module("offline.js").encode()).decode()
    # With no '<' left, no text in the data can end the script element.
    inert = to_json(data).replace("<", "\\u003c")
    return (
        f'<style>{styles()}</style><div id="{root}"></div>'
        f'<script type="application/json" id="{root}-data">{inert}</script>'
        f'<script type="module">import {{ showOffline }} from "data:text/javascript;base64,{code}";'
        f'showOffline(document.getElementById("{root}"), '
        f'JSON.parse(document.getElementById("{root}-data").textContent));</script>'
    )


def to_json(value: Any) -> str:
    """All goes to the page as JSON text, as Jupyter cannot send a reply's lone surrogate."""
    return json.dumps(value, allow_nan=False)


def plain(value: Any) -> Any:
    """A table's cell as JSON can hold it."""
    return None if pd.isna(value) else value.item() if isinstance(value, np.generic) else value


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [{str(k): plain(v) for k, v in row.items()} for row in table.to_dict("records")]


def complaint(error: Exception) -> str:
    kind = "" if isinstance(error, SafekitError) else f"{type(error).__name__}: "
    return kind + one_line(error, 600)


class Answering(anywidget.AnyWidget):
    """A widget whose page calls the kernel. Each `slow` call has a thread of its own."""

    _css = styles()

    def __init__(
        self, calls: Mapping[str, Callable[..., Any]], slow: Collection[str] = (), **traits: str
    ) -> None:
        self._calls = calls
        self._threads = {name: ThreadPoolExecutor(1, f"safekit-{name}") for name in slow}
        super().__init__(**traits)
        self.on_msg(self._on_call)

    def _on_call(self, widget: object, message: dict[str, str], buffers: object) -> None:
        call = json.loads(message["json"])
        if thread := self._threads.get(call["method"]):
            thread.submit(self._answer, message["id"], **call)
        else:
            self._answer(message["id"], **call)

    def _answer(self, id: str, method: str, args: list[Any]) -> None:
        try:
            answer = to_json({"result": self._calls[method](*args)})
        except Exception as error:
            # Jupyter would put a traceback where nobody looks, and leave the page waiting.
            answer = to_json({"error": complaint(error)})
        self.send({"id": id, "json": answer})
