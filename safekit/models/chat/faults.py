"""Tells what a failed request means: try again, give the request up, or stop the run."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

Remedy = Literal["retry", "give up", "stop"]

_NO_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_(exceeded|reached)"
    r"|usage_limit_exceeded|credit balance is too low"
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|API key expired|pass a valid API key")
_NO_PICTURES = re.compile(r"mmproj|at most \d+ image|limit.mm.per.prompt|not a multimodal", re.I)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')


class Fault(Exception):
    def __init__(self, reason: str, remedy: Remedy = "retry", wait: float | None = None) -> None:
        super().__init__(reason)
        self.remedy = remedy
        self.wait = wait
        """The seconds that the server asked for."""


def fault_of(status: int, headers: Mapping[str, str], text: str, key_variable: str) -> Fault:
    if status == 401 or _BAD_KEY.search(text):
        # The server's own words may quote a part of the key.
        return Fault(f"the server refused the key (HTTP {status}); check {key_variable}", "stop")
    said = f"HTTP {status}: {_message(text)}"
    if status == 402 or _NO_MONEY.search(text):
        return Fault(f"the quota is spent ({said}); add credit, and run the same command", "stop")
    if status == 403:
        return Fault(f"access is denied ({said}); check what {key_variable} may use", "stop")
    if status in (404, 405) or 300 <= status < 400:
        return Fault(f"{said}; check the model's name and the base URL", "stop")
    if _NO_PICTURES.search(text):
        return Fault(f"{said}; let the server take an image, or observe a description", "give up")
    passing = status in (200, 408, 409, 429) or status >= 500
    again = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing)
    return Fault(said, "retry" if again else "give up", _wait(headers, text))


def _message(text: str) -> str:
    try:
        body: Any = json.loads(text)
    except (ValueError, RecursionError):
        body = text
    if isinstance(body, list) and body:
        body = body[0]
    for key in ("error", "detail", "message"):
        if isinstance(body, dict):
            body = body.get(key) or body
    line = " ".join(str(body).split()).rstrip(".") or "no reason given"
    return line if len(line) <= 240 else line[:237] + "..."


def _wait(headers: Mapping[str, str], text: str) -> float | None:
    after = headers.get("retry-after", "")
    in_body = _RETRY_DELAY.search(text)
    stated = [(headers.get("retry-after-ms", ""), 0.001), (after, 1), (in_body and in_body[1], 1)]
    for number, unit in stated:
        with suppress(ValueError):
            if 0 <= (seconds := float(number or "") * unit) < math.inf:
                return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(after):
            return max(0.0, mktime_tz(date) - time.time())
    return None
