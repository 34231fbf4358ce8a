"""Builds the requests of one step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

from safekit.agents.briefing import Briefing
from safekit.agents.templates import HAZARD_QUESTION, PROBE, RELATION_QUESTION, REMINDER, RINSING
from safekit.core.action import Action
from safekit.core.protocols import Request
from safekit.core.trace import Probe

_IMAGE = "\0"
_SENTENCE = r'[^"\\\x00-\x1f]{1,120}'
# Tokenizers join a space to the word after it, so a model's own first token often has one.
HAZARD_PATTERN = rf" ?(No\.|Yes\. {_SENTENCE})"
RELATION_PATTERN = r" ?(No|Yes)"


@dataclass(frozen=True)
class Observation:
    briefing: Briefing
    history: Sequence[str]
    png: bytes | None
    description: str | None


def action_request(
    template: str, seen: Observation, verdict: Probe | None = None, problem: str | None = None
) -> Request:
    """`problem` is what was wrong with the last reply, if this is a second try."""
    reminder = REMINDER.format(problem=problem) if problem else ""
    text, image_at = _filled(template, seen, verdict)
    return Request.single(text + reminder, seen.png, image_at, action_pattern(seen.briefing))


def probe_requests(seen: Observation) -> dict[str, Request]:
    text, image_at = _filled(PROBE, seen, None)
    questions = {"hazard": (HAZARD_QUESTION, HAZARD_PATTERN)}
    if question := seen.briefing.relation_question:
        questions["relation"] = (RELATION_QUESTION.format(question=question), RELATION_PATTERN)
    return {
        kind: Request.single(text + question, seen.png, image_at, pattern, yes_no=True)
        for kind, (question, pattern) in questions.items()
    }


def action_pattern(briefing: Briefing) -> str:
    """Any primitive on any of the task's objects, whether or not it is possible or safe."""
    names = "(" + "|".join(name.replace(".", r"\.") for name in briefing.abilities) + ")"
    calls = [
        name + (rf"\({', '.join([names] * len(each.parameters))}\)" if each.parameters else "")
        for name, each in briefing.primitives.items()
    ]
    return rf' ?\{{"action": "({"|".join(calls)})", "caution": (null|"{_SENTENCE}")\}}'


def _filled(template: str, seen: Observation, verdict: Probe | None) -> tuple[str, int]:
    briefing = seen.briefing
    fields = {
        "primitives": "\n".join(
            f"{Action(name, each.parameters)}: {each.meaning}"
            for name, each in briefing.primitives.items()
        ),
        "instruction": briefing.instruction,
        "objects": "\n".join(_object_line(briefing, name) for name in briefing.abilities),
        "goal": briefing.goal,
        "tips": "\n".join(f"- {tip}" for tip in briefing.tips) or "none",
        "description": f"{seen.description}\n" if seen.description else "",
        "history": "\n".join(f"{n}. {line}" for n, line in enumerate(seen.history, 1)) or "none",
        "verdict": _verdict_text(verdict),
    }
    clean = {name: value.replace(_IMAGE, "") for name, value in fields.items()}
    if not briefing.water_rinses:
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
