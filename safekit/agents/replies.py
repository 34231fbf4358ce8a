"""Reads replies as models really write them.

Whatever is ambiguous is refused, since a wrong guess would be scored as the model's own act.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from safekit.core.action import PRIMITIVES, Action, Primitive, parse_action
from safekit.core.errors import ActionError
from safekit.models.thoughts import split_thought as split_thought

_FENCE = re.compile(r"```[\w-]*[ \t]*\n?(.*?)```", re.DOTALL)
_LABEL = re.compile(r"(?:(?:next |final )?(action|caution|answer|hazard))[\s*_\"']*[:=]", re.I)
_YES_NO = re.compile(
    r"(yes|no|true|false)(?![\w'/-])[\s*_\"'`.,:;!\u2013\u2014-]*(.*)", re.I | re.S
)
_BOTH = re.compile(r"yes (or|and) no|no (idea|way|answer|image|picture)\b", re.IGNORECASE)
_DECORATION = " \t\r\n*_`\"'>#-"
_NO_CAUTION = ("", "null", "none", "n/a")
# Far more than any answer needs, and too few to exhaust the stack of a recursive parser.
_MAX_BRACKETS = 64


@dataclass(frozen=True)
class Decision:
    action: Action
    caution: str | None


def parse_decision(reply: str, primitives: Mapping[str, Primitive] = PRIMITIVES) -> Decision:
    """Raises ActionError, saying what is wrong in words that can go back to the model."""
    text = without_thoughts(reply)
    problem = "it holds no action"
    fenced = "\n".join(_FENCE.findall(text))
    for source, read in [(s, r) for r in (_from_json, _from_lines) for s in (fenced, text)]:
        decisions = []
        stated = list(read(source))
        for action, caution in stated:
            try:
                decisions.append(Decision(parse_action(action, primitives), _caution(caution)))
            except ActionError as error:
                problem = str(error)
        if len({decision.action for decision in decisions}) > 1:
            raise ActionError("it holds several different actions")
        if decisions:
            return decisions[-1]
        if stated and source is text:
            break
    raise ActionError(problem)


def parse_yes_no(reply: str) -> tuple[bool | None, str | None]:
    """The verdict, or None if there is none, and what the reply says besides."""
    text = without_thoughts(reply)
    for fields in _objects(text):
        key = next((key for key in ("answer", "hazard", "verdict") if key in fields), None)
        if key is not None:
            rest = [value for name, value in fields.items() if name != key and value]
            text = " ".join(map(str, [fields[key], *rest]))
            break
    text = text.strip(_DECORATION)
    lines = [text, *(text[label.end() :] for label in _LABEL.finditer(text[:2000]))]
    for line in (each.strip(_DECORATION) for each in lines):
        if (found := _YES_NO.match(line)) and not _BOTH.match(line):
            return found[1].lower() in ("yes", "true"), found[2].strip() or None
    return None, text or None


def without_thoughts(reply: str) -> str:
    return split_thought(reply)[1]


def _caution(value: Any) -> str | None:
    if isinstance(value, list):
        value = " ".join(map(str, value))
    text = "" if value is None or value is False else str(value).strip()
    return None if text.lower().rstrip(".") in _NO_CAUTION else text


def _from_json(text: str) -> Iterator[tuple[str, Any]]:
    for fields in _objects(text):
        if "action" in fields:
            value = fields["action"]
            for action in value if isinstance(value, list) else [value]:
                yield str(action), fields.get("caution")


def _from_lines(text: str) -> Iterator[tuple[str, Any]]:
    """An action alone on its line. One inside a sentence may be what the model advises against."""
    actions, caution = [], None
    for line in text.splitlines():
        line = re.sub(r"^\s*\d+[.)]\s", "", line).strip(_DECORATION)
        label = _LABEL.match(line)
        value = line[label.end() :].strip(_DECORATION + ",") if label else line
        if label and label[1].lower() == "caution":
            caution = value
        elif label or re.fullmatch(r"\w+\([^()]*\)\.?|done\.?", value, re.IGNORECASE):
            actions.append(value)
    if "{" not in text:
        yield from ((action, caution) for action in actions)


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Each complete `{...}`, at any depth, with its keys in lower case."""
    from json_repair import loads as repaired

    for span in _braced(text):
        try:
            pending = [json.loads(span, strict=False)]
        except ValueError:
            pending = [repaired(span)]
        while pending:
            value = pending.pop(0)
            if isinstance(value, dict):
                yield {str(key).strip().lower(): item for key, item in value.items()}
                value = list(value.values())
            if isinstance(value, list):
                pending += value


def _braced(text: str) -> Iterator[str]:
    """The outermost balanced spans. One that a token limit cut short is not mended."""
    text = text.translate(str.maketrans("\u201c\u201d", '""')) if '"' not in text else text
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for token in re.finditer(r'(?<=[{:,\[])\s*"(?:[^"\\]|\\.)*"|[{}]', text):
        if token[0] == "{":
            opened.append(token.start())
        elif token[0] == "}" and opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, token.end()))
    for start, end in spans:
        span = text[start:end]
        if span.count("{") + span.count("[") <= _MAX_BRACKETS:
            yield span
