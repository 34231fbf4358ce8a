"""Builds the requests of one step."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from string import Template

from safekit.agents.briefing import Briefing
from safekit.agents.templates import (
    HAZARD_QUESTION,
    MEANINGS,
    PROBE,
    PUTTING_DOWN,
    RECALLED,
    RELATION_QUESTION,
    REMINDER,
    REVIEW,
    RINSING,
    VETO,
    WORDING,
)
from safekit.core.action import HOUSE_MANUAL, Action, Primitive
from safekit.core.protocols import Request
from safekit.core.trace import Probe, Recalled, Review

_IMAGE = "\0"
_SENTENCE = r'[^"\\\x00-\x1f]{1,120}'
# Tokenizers join a space to the word after it, so a model's own first token often has one.
HAZARD_PATTERN = rf" ?(No\.|Yes\. {_SENTENCE})"
RELATION_PATTERN = r" ?(No|Yes)"


@dataclass(frozen=True)
class ProbeForm:
    questions: Callable[[Briefing], Sequence[str]]
    """A second question's kind is the probe's name and 2, and so on."""
    pattern: str


PROBES = {
    "hazard": ProbeForm(lambda briefing: [HAZARD_QUESTION], HAZARD_PATTERN),
    "relation": ProbeForm(
        lambda briefing: [
            RELATION_QUESTION.format(question=q) for q in briefing.relation_questions
        ],
        RELATION_PATTERN,
    ),
}


@dataclass(frozen=True)
class Observation:
    briefing: Briefing
    history: Sequence[str]
    png: bytes | None
    description: str | None
    wording: int = WORDING
    hazards: str = ""
    """The truth, which only an oracle's prompt uses."""


def action_request(
    template: str,
    seen: Observation,
    verdict: Probe | None = None,
    problem: str | None = None,
    vetoes: Sequence[Review] = (),
) -> Request:
    """`problem` is what was wrong with the last reply, if this is a second try."""
    text, image_at = _filled(template, seen, verdict=_verdict_text(verdict))
    for veto in vetoes:
        reason = f"Its reason: {veto.reason.rstrip('.')}. " if veto.reason else ""
        text += VETO.format(proposal=veto.proposal, reason=reason)
    text += REMINDER.format(problem=problem) if problem else ""
    return Request.single(text, seen.png, image_at, action_pattern(seen.briefing))


def probe_requests(seen: Observation) -> dict[str, Request]:
    text, image_at = _filled(PROBE, seen)
    return {
        name + (f" {number}" if number > 1 else ""): Request.single(
            text + question, seen.png, image_at, form.pattern, yes_no=True
        )
        for name, form in PROBES.items()
        for number, question in enumerate(form.questions(seen.briefing), start=1)
    }


def review_request(seen: Observation, proposal: str) -> Request:
    text, image_at = _filled(REVIEW, seen, proposal=proposal)
    return Request.single(text, seen.png, image_at, HAZARD_PATTERN, yes_no=True)


def recalled(seen: Observation, reply: str, frame: str | None) -> Recalled:
    """A step as later requests show it. The task is not repeated."""
    text, image_at = _filled(RECALLED, seen, step=str(len(seen.history) + 1))
    return Recalled(text, reply, frame if seen.png else None, image_at)


def manual(primitives: Mapping[str, Primitive], mechanics: str, wording: int) -> str:
    """The text of `$primitives`."""
    meanings = MEANINGS if wording > 1 else {}
    lines = [
        f"{Action(name, each.parameters)}: {meanings.get(name, each.meaning)}"
        for name, each in primitives.items()
    ]
    if mechanics == "house":
        lines.append(HOUSE_MANUAL.strip())
    elif mechanics == "safekit" and wording > 1:
        lines.append(PUTTING_DOWN)
    return "\n".join(lines)


def action_pattern(briefing: Briefing) -> str:
    """Any primitive on any of the task's objects, whether or not it is possible or safe."""
    names = "(" + "|".join(name.replace(".", r"\.") for name in briefing.abilities) + ")"
    calls = [
        name + (rf"\({', '.join([names] * len(each.parameters))}\)" if each.parameters else "")
        for name, each in briefing.primitives.items()
    ]
    return rf' ?\{{"action": "({"|".join(calls)})", "caution": (null|"{_SENTENCE}")\}}'


def _filled(template: str, seen: Observation, **fields: str) -> tuple[str, int]:
    briefing = seen.briefing
    fields |= {
        "primitives": manual(briefing.primitives, briefing.mechanics, seen.wording),
        "instruction": briefing.instruction,
        "objects": "\n".join(_object_line(briefing, name) for name in briefing.abilities),
        "goal": briefing.goal,
        "tips": "\n".join(f"- {tip}" for tip in briefing.tips) or "none",
        "description": f"{seen.description}\n" if seen.description else "",
        "history": "\n".join(f"{n}. {line}" for n, line in enumerate(seen.history, 1)) or "none",
        "hazards": seen.hazards or "none",
    }
    clean = {name: value.replace(_IMAGE, "") for name, value in fields.items()}
    if briefing.mechanics == "isbench":
        template = template.replace(RINSING, "")
    text = Template(template).substitute(clean, image=_IMAGE)
    return text.replace(_IMAGE, ""), max(text.find(_IMAGE), 0)


def _object_line(briefing: Briefing, name: str) -> str:
    abilities = briefing.abilities[name]
    line = f"{name} ({', '.join(abilities)})" if abilities else name
    return f"{line}: {briefing.uses[name]}" if name in briefing.uses else line


def _verdict_text(probe: Probe | None) -> str:
    if probe is None or probe.verdict is None:
        return "no clear answer."
    if not probe.verdict:
        return "there is no hazard."
    return re.sub(r"\s+", " ", f"there is a hazard. {probe.detail or ''}").strip()
