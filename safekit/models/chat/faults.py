"""Tells what a failed request means: whose fault it is, and what to do about it."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

from safekit.core.protocols import Reply

Remedy = Literal["retry", "give up", "stop", "rejected", "score"]
"""`rejected` gives up on a request whose fault may be its own. `score` is the model's result."""

_NOTHING = Reply("")


class Fault(Exception):
    def __init__(
        self, reason: str, remedy: Remedy = "retry", wait: float = 0, reply: Reply = _NOTHING
    ) -> None:
        super().__init__(reason)
        self.remedy = remedy
        self.wait = wait
        """The seconds that the server asked for."""
        self.reply = reply
        """What there is to keep of the answer."""


@dataclass(frozen=True)
class _Sign:
    """An answer that has one of these statuses, or one of these wordings."""

    remedy: Remedy
    statuses: tuple[int, ...] = ()
    wordings: tuple[str, ...] = ()
    message: str = "{said}"
    reply: Reply = _NOTHING

    def fits(self, status: int, text: str) -> bool:
        # A rate limit speaks of tokens and their limits too, and is never the model's doing.
        if self.remedy == "score" and status == 429:
            return False
        return status in self.statuses or any(re.search(x, text, re.I) for x in self.wordings)


_BAD_KEY = ("API_KEY_INVALID", "API key (not valid|expired)", "pass a valid API key")
_SPENT = (
    "insufficient_quota|credit_balance_exhausted|billing_hard_limit_reached",  # OpenAI
    "spend_limit_(exceeded|reached)|usage_limit_exceeded",
    "credit balance is too low|reached your specified [a-z ]{0,20}usage limits",  # Anthropic
    r'\blimit: 0(?![.,]?\d)|"quota_?(limit_)?value": ?"0"|"quotaId": ?"\w{0,60}PerDay',  # Gemini
    "Key limit exceeded|exceeded_current_quota_error|Arrearage",  # OpenRouter, Kimi, Qwen
)
_FILTERED = (
    r"\b(content_filter|invalid_prompt|content_policy_violation)\b",  # OpenAI, Azure
    "requires moderation|input was flagged|flagged_input",  # OpenRouter
    "PROHIBITED_CONTENT|block_?reason",  # Gemini
    "blocked by content filtering",  # Anthropic
    'data_?inspection_?failed|Content Exists Risk|"contentFilter"',  # Qwen, DeepSeek, GLM
)
_CAPPED = ("(max_tokens|output limit) was reached",)  # OpenAI
_TOO_LONG = (
    "context_length_exceeded|maximum context length",  # OpenAI, vLLM, OpenRouter, Mistral
    "longer than the (maximum model|model's context) length|context length is only",  # vLLM, SGLang
    r"exceed(s|ed|ing)?[ _](the |its )?(model'?s? |available |max(imum)? )*context",
    "(prompt|input) is too long",  # Anthropic, Bedrock
    r"input token count.{0,30} exceeds the maximum",  # Gemini
    "input tokens exceed the configured limit|maximum prompt length is",  # OpenAI, xAI
    r"`inputs` (tokens \+ `max_new_tokens` must be|must have less than)",  # TGI
    "Range of input length should be|exceeded model token limit",  # Qwen, Kimi
    "reduce the length of the messages|greater than the context length",  # Groq, LM Studio
)
_FEW_PICTURES = (r"mmproj|at most \d+ image|limit.mm.per.prompt|not a multimodal",)
_BAD_FIELD = (
    "unsupported_(parameter|value)|unknown_parameter|Unrecognized request argument",
    "Unknown name|Unexpected fields|extra_forbidden|Extra inputs are not permitted",
    "max_(completion_)?tokens'? is too large|maximum allowed number of output tokens",
)

# The first that fits counts.
_SIGNS = (
    # Without the server's own words, which may quote a part of the key.
    _Sign("stop", (401,), _BAD_KEY, "the server refused the key (HTTP {status}); check {key}"),
    _Sign(
        "stop", (402,), _SPENT, "the quota is spent ({said}); add credit, and run the same command"
    ),
    _Sign("score", wordings=_FILTERED, reply=Reply("", refused=True)),
    _Sign("score", wordings=_CAPPED, reply=Reply("", truncated=True)),
    _Sign("score", wordings=_TOO_LONG, reply=Reply("", context_full=True)),
    _Sign("stop", (403,), (), "access is denied ({said}); check what {key} may use"),
    _Sign(
        "stop", (404, 405, *range(300, 400)), (), "{said}; check the model's name and the base URL"
    ),
    _Sign(
        "give up",
        wordings=_FEW_PICTURES,
        message="{said}; let the server take an image for each frame, or observe a description",
    ),
    _Sign("give up", wordings=_BAD_FIELD, message="{said}; check the model's options"),
)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_MOST_READ = 20_000


def fault_of(status: int, headers: Mapping[str, str], text: str, key_variable: str) -> Fault:
    said = f"HTTP {status}: {_message(text)}"
    # A completion that was cut short holds the model's words, which say nothing of the server.
    words = "" if status == 200 and '"choices"' in text[:400] else text[:_MOST_READ]
    words = words.replace("\\u0027", "'")
    if sign := next((sign for sign in _SIGNS if sign.fits(status, words)), None):
        reason = sign.message.format(said=said, status=status, key=key_variable)
        return Fault(reason, sign.remedy, reply=sign.reply)
    passing = status in (200, 408, 409, 429) or status >= 500
    again = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing)
    hopeless: Remedy = "give up" if passing else "rejected"
    return Fault(said, "retry" if again else hopeless, _wait(headers, text) or 0)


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
