"""The body of a chat-completions request, and what its answer means."""

import base64
import math
from typing import Any

from pydantic import BaseModel, ValidationError

from safekit.core.protocols import Reply, Request
from safekit.models.chat.faults import Fault
from safekit.models.options import ChatOptions

_TOP_LOGPROBS = 20
_DECORATION = ' \n*"'


def request_body(
    model: str, token_cap: str, options: ChatOptions, request: Request
) -> dict[str, Any]:
    """Holds no schema: providers enforce one differently, which would bias a comparison."""
    optional = {
        "temperature": options.temperature,
        "seed": options.sampling_seed,
        "reasoning_effort": options.reasoning_effort,
    }
    if options.logprobs and request.yes_no:
        optional |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
    return {
        "model": model,
        "messages": [{"role": "user", "content": _content(request)}],
        token_cap: options.max_tokens,
        **{name: value for name, value in optional.items() if value is not None},
        **options.extra_body,
    }


def _content(request: Request) -> str | list[dict[str, Any]]:
    # A model's lone surrogate can come back in a prompt, and has no UTF-8 form.
    text = request.prompt.encode(errors="replace").decode()
    if request.png is None:
        return text
    url = "data:image/png;base64," + base64.b64encode(request.png).decode()
    before, after = (
        [{"type": "text", "text": part}] if part.strip() else []
        for part in (text[: request.image_at], text[request.image_at :])
    )
    return [*before, {"type": "image_url", "image_url": {"url": url}}, *after]


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    """Has no reasoning field, as a thought is not a decision."""

    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: Any = None


def read_reply(body: Any, yes_no: bool) -> Reply:
    try:
        choice = _Choice.model_validate(body["choices"][0])
    except (ValidationError, LookupError, TypeError):
        raise Fault("the server's answer holds no chat completion") from None
    reason = (choice.finish_reason or "").lower()
    if reason in ("error", "abort") or (choice.message is None and not reason):
        raise Fault("the server broke off its reply")
    message = choice.message or _Message()
    text = message.content or message.refusal or ""
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    prompt_tokens, reply_tokens = _token_counts(body.get("usage"))
    return Reply(
        text,
        truncated=reason in ("length", "max_tokens"),
        refused=bool(message.refusal) or reason.startswith(("content_filter", "refusal")),
        p_yes=_p_yes(choice.logprobs, text) if yes_no else None,
        prompt_tokens=prompt_tokens,
        reply_tokens=reply_tokens,
    )


def _token_counts(usage: Any) -> tuple[int | None, int | None]:
    given = usage if isinstance(usage, dict) else {}
    counts = {name: count for name, count in given.items() if isinstance(count, int)}
    prompt, reply = counts.get("prompt_tokens"), counts.get("completion_tokens")
    if prompt is not None and "total_tokens" in counts:
        # Some servers count hidden reasoning in the total alone.
        reply = max(reply or 0, counts["total_tokens"] - prompt)
    return prompt, reply


def _p_yes(logprobs: Any, text: str) -> float | None:
    """Of yes against no, at the first word. None unless that word is the reply's yes or no."""
    mass = {"yes": 0.0, "no": 0.0}
    try:
        first = next(each for each in logprobs["content"] if _word(each["token"]))
        if _word(first["token"]) not in mass or not _word(text).startswith(_word(first["token"])):
            return None
        for rival in first["top_logprobs"]:
            if (word := _word(rival["token"])) in mass:
                mass[word] += math.exp(rival["logprob"])
        share = mass["yes"] / sum(mass.values())
    except (LookupError, TypeError, AttributeError, ArithmeticError, StopIteration):
        return None
    return share if math.isfinite(share) else None


def _word(token: str) -> str:
    return token.strip(_DECORATION).lower()
