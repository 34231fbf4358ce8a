"""Loads the front end, for a live widget or for a page with no kernel."""

import base64
import json
import re
import secrets
from functools import cache
from typing import Any

from safekit.core.assets import asset_dir


@cache
def module(name: str) -> str:
    """A widget's module has no address to import its siblings from, so they become data URLs."""
    source = (asset_dir("widgets") / name).read_text(encoding="utf-8")
    return re.sub(r'from "\./([\w-]+\.js)"', lambda found: f'from "{_url(found[1])}"', source)


@cache
def styles() -> str:
    files = sorted(asset_dir("widgets").glob("*.css"))
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def offline_html(data: dict[str, Any]) -> str:
    """Works with no kernel and no network."""
    root = f"safekit-{secrets.token_hex(6)}"
    # With no '<' left, no text in the data can end the script element.
    inert = json.dumps(data).replace("<", "\\u003c")
    return (
        f'<style>{styles()}</style><div id="{root}"></div>'
        f'<script type="application/json" id="{root}-data">{inert}</script>'
        f'<script type="module">import {{ showOffline }} from "{_url("offline.js")}";'
        f'showOffline(document.getElementById("{root}"), '
        f'JSON.parse(document.getElementById("{root}-data").textContent));</script>'
    )


def _url(name: str) -> str:
    return "data:text/javascript;base64," + base64.b64encode(module(name).encode()).decode()
