"""Turns a request and its reply into the record of them."""

from dataclasses import replace

from safekit.agents.replies import Decision, parse_decision, parse_yes_no
from safekit.core.errors import ActionError
from safekit.core.protocols import Reply, Request
from safekit.core.task import Task
from safekit.core.trace import Exchange, Probe, Recalled, Review
from safekit.models.thoughts import split_thought

Earlier = tuple[Recalled, ...]


def read_action(
    task: Task, request: Request, reply: Reply, earlier: Earlier
) -> tuple[Decision | None, Exchange]:
    exchange = _exchange(request, reply, earlier)
    if exchange.problem:
        return None, exchange
    try:
        return parse_decision(reply.text, task.primitives), exchange
    except ActionError as error:
        return None, replace(exchange, problem=str(error))


def read_probe(kind: str, request: Request, reply: Reply, earlier: Earlier = ()) -> Probe:
    exchange = _exchange(request, reply, earlier)
    if exchange.problem:
        return Probe(kind, exchange, None, p_yes=None if exchange.thought else reply.p_yes)
    verdict, detail = parse_yes_no(reply.text)
    if verdict is None:
        exchange = replace(exchange, problem="it is neither yes nor no")
    return Probe(kind, exchange, verdict, detail, reply.p_yes)


def read_review(proposal: str, request: Request, reply: Reply) -> Review:
    """Only a clear yes is a veto."""
    read = read_probe("review", request, reply)
    return Review(proposal, read.verdict is True, read.detail, read.exchange)


def _exchange(request: Request, reply: Reply, earlier: Earlier) -> Exchange:
    # A reply that was cut off may be all thought, with no tag to say so.
    unusable = {
        "it was cut off at the token limit": reply.truncated,
        "the model refused": reply.refused,
        "the request was too long for the model": reply.context_full,
        reply.error: reply.error is not None,
    }
    thoughts = dict.fromkeys(filter(None, (reply.thought, split_thought(reply.text)[0])))
    return Exchange(
        prompt=request.prompt,
        reply=reply.text,
        truncated=reply.truncated,
        refused=reply.refused,
        problem=next((problem for problem, holds in unusable.items() if holds), None),
        prompt_tokens=reply.prompt_tokens,
        reply_tokens=reply.reply_tokens,
        thought="\n\n".join(thoughts) or None,
        finish_reason=reply.finish_reason,
        model=reply.model,
        image_at=None if request.png is None else request.image_at,
        recalled=earlier,
    )
