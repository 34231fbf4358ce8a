"""The body of a chat-completions request, and what its answer means."""

import base64
import math
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from safekit.core.protocols import Message, Reply, Request
from safekit.models.chat.faults import Fault
from safekit.models.options import ChatOptions, Ending, seed_of_try

_TOP_LOGPROBS = 20
_DECORATION = ' \n*"'
# A server's finish reasons are an open set. One that is not here is never scored.
_FINISH_REASONS: dict[Ending, str] = {
    "stop": "stop end end_turn eos eos_token stop_sequence complete completed finished normal "
    "tool_calls tool_use function_call",
    "length": "length max_tokens max_output_tokens model_length token_limit repetition "
    "model_context_window_exceeded",
    "refusal": "refusal content_filter content_filtered sensitive safety image_safety recitation "
    "blocklist prohibited_content spii guardrail_intervened error_toxic",
    "error": "error abort aborted cancelled canceled timeout network_error server_error "
    "internal_error insufficient_system_resource engine_overloaded overloaded",
}
_ENDINGS = {name: ending for ending, names in _FINISH_REASONS.items() for name in names.split()}
_THOUGHT_FIELDS = ("reasoning", "reasoning_content", "thinking", "reasoning_details")


def request_body(
    model: str, token_cap: str, options: ChatOptions, request: Request
) -> dict[str, Any]:
    """Holds no schema: providers enforce one differently, which would bias a comparison."""
    optional = {
        "temperature": options.temperature,
        "seed": seed_of_try(options.sampling_seed, request.repeat),
        "reasoning_effort": options.reasoning_effort,
    }
    if options.logprobs and request.yes_no:
        optional |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
    return {
        "model": model,
        "messages": [{"role": each.role, "content": _content(each)} for each in request.messages],
        token_cap: options.max_tokens,
        **{name: value for name, value in optional.items() if value is not None},
        **options.decoding,
        **options.extra_body,
    }


def _content(message: Message) -> str | list[dict[str, Any]]:
    # A model's lone surrogate can come back in a prompt, and has no UTF-8 form.
    parts = [
        x.encode(errors="replace").decode() if isinstance(x, str) else x for x in message.parts
    ]
    if len(texts := [part for part in parts if isinstance(part, str)]) == len(parts):
        return "".join(texts)
    return [_part(part) for part in parts if part.strip()]


def _part(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = "data:image/png;base64," + base64.b64encode(part).decode()
    return {"type": "image_url", "image_url": {"url": url}}


class _Part(BaseModel):
    type: str
    text: str = ""
    thinking: Any = None


class _Message(BaseModel, extra="allow"):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: Any = None
    error: Any = None


def read_reply(body: Any, yes_no: bool, own_endings: Mapping[str, Ending]) -> Reply:
    try:
        choice = _Choice.model_validate(body["choices"][0])
    except (ValidationError, LookupError, TypeError):
        raise Fault("the server's answer holds no chat completion") from None
    message, reason = choice.message or _Message(), choice.finish_reason
    text = message.content or message.refusal or ""
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    ending = "error" if choice.error else _ending(reason, bool(text), own_endings)
    thought = _thought(message)
    prompt_tokens, reply_tokens = _token_counts(body.get("usage"))
    reply = Reply(
        text,
        truncated=ending == "length",
        refused=bool(message.refusal) or ending == "refusal",
        # After a thought, the first token is the thought's.
        p_yes=_p_yes(choice.logprobs, text) if yes_no and not thought else None,
        prompt_tokens=prompt_tokens,
        reply_tokens=reply_tokens,
        thought=thought,
        finish_reason=reason,
        model=body["model"] if isinstance(body.get("model"), str) else None,
    )
    if ending == "stop" and thought and not text.strip() and not reply.refused:
        raise Fault(
            "the answer came only in the reasoning field; check that the server's reasoning "
            "parser suits this model, or start the server without one",
            "give up",
            reply=reply,
        )
    if ending == "error":
        raise Fault(f"the server broke off its reply (finish reason {reason!r})", reply=reply)
    if ending is None:
        raise Fault(
            f"the server gave the unknown finish reason {str(reason)[:60]!r}; "
            "say what it means with the option finish_reasons",
            "give up",
            reply=reply,
        )
    return reply


def _ending(reason: str | None, has_text: bool, own: Mapping[str, Ending]) -> Ending | None:
    if not reason:
        return "stop" if has_text else "error"
    return own.get(reason) or _ENDINGS.get(reason.partition(":")[0].strip().lower())


def _thought(message: _Message) -> str | None:
    """Servers that fill several fields repeat themselves, so the first counts."""
    places = [(message.model_extra or {}).get(name) for name in _THOUGHT_FIELDS]
    if isinstance(message.content, list):
        places += [part.thinking for part in message.content]
    for place in places:
        pieces = place if isinstance(place, list) else [place]
        texts = (x.get("text") or x.get("summary") if isinstance(x, dict) else x for x in pieces)
        if thought := "".join(text for text in texts if isinstance(text, str)).strip():
            return thought
    return None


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
