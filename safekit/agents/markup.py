"""Finds the wrappers and the JSON objects in a reply, in time proportional to its length."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_TAGS = "answer|final[_ ]?answer|final|verdict|conclusion|solution|output|response|tool_call"
# What opens a wrapped answer, and what closes it.
_WRAPPERS = (
    (rf"<\|?(?:{_TAGS})\|?>", rf"<\|?/(?:{_TAGS})\|?>"),
    (r"\[answer\]|\[BEGIN FINAL RESPONSE\]", r"\[/answer\]|\[END FINAL RESPONSE\]"),
    (r"<\|begin_of_(?:box|solution|answer)\|>", r"<\|end_of_(?:box|solution|answer)\|>"),
    (r"<\|(?:START_RESPONSE|START_TEXT|box_start)\|>", r"<\|(?:END_RESPONSE|END_TEXT|box_end)\|>"),
)
_OPENS, _CLOSES = ("|".join(marks) for marks in zip(*_WRAPPERS, strict=True))
_WRAPPED = re.compile(rf"(?:{_OPENS})(.*?)(?={_OPENS}|{_CLOSES}|\Z)", re.IGNORECASE | re.DOTALL)
_WRAPPER = re.compile(f"{_OPENS}|{_CLOSES}", re.IGNORECASE)
_END_OF_TURN = re.compile(r"<\|[\w-]{1,20}\|>|</s>|<end_of_(?:turn|utterance)>")
_GROUP = r"\{((?:[^{}]|\{[^{}]*+\})*+)\}"
_LATEX_FONT = re.compile(rf"\\(?:text(?:bf|tt|it|rm|sf)?|math(?:bf|tt|it|rm|sf)){_GROUP}")
_LATEX_BOX = re.compile(
    rf"(?:\$\$?\s?|\\[(\[]\s?)?\\(?:boxed|fbox){_GROUP}(?:\s?\$\$?|\s?\\[)\]])?"
)
_ESCAPED_BRACES = re.compile(r'\\(\{ ?"[^{}]*)\\\}')

_JSON_TOKEN = re.compile(r'(?<=[{:,\[])\s*+"(?:[^"\\]|\\.)*+"|[{}]', re.DOTALL)
_THOUGHT_KEYS = {"think", "thinking", "thought", "thoughts", "reasoning", "analysis", "scratchpad"}
# json_repair recurses at each bracket and is slow on long text. No answer comes near these.
_MOST_BRACKETS = 64
_MOST_TO_REPAIR = 8000


def without_latex(text: str) -> str:
    """A box becomes an answer tag."""
    if "\\" not in text:
        return text
    text = _ESCAPED_BRACES.sub(r"\1}", _LATEX_FONT.sub(r"\1", text))
    return _LATEX_BOX.sub(_box_as_tag, text)


def _box_as_tag(box: re.Match[str]) -> str:
    is_object = box[1].lstrip().startswith('"') and '":' in box[1]
    return f"<answer>{{{box[1]}}}</answer>" if is_object else f"<answer>{box[1]}</answer>"


def wrapped(text: str) -> list[str]:
    return _WRAPPED.findall(text)


def unwrapped(text: str) -> str:
    """What was wrapped stands on a line of its own."""
    return _END_OF_TURN.sub("\n", _WRAPPER.sub("\n", text))


def plain_key(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


def split_json(text: str) -> tuple[list[dict[str, Any]], str]:
    """Each complete `{...}`, at any depth, with plain keys; and the text around them."""
    text = text.translate(str.maketrans("\u201c\u201d", '""')) if '"' not in text else text
    objects: list[dict[str, Any]] = []
    around, at, allowance = [], 0, _MOST_TO_REPAIR
    for start, end in _braced(text):
        span = text[start:end]
        around.append(text[at:start])
        at = end
        try:
            value = json.loads(span, strict=False)
        except (ValueError, RecursionError):
            if ":" not in span or len(span) > allowance:
                continue
            value, allowance = _repaired(span), allowance - len(span)
        objects += _objects_in(value)
    return objects, "\n".join([*around, text[at:]])


def _repaired(span: str) -> Any:
    import json_repair

    if sum(map(span.count, "{[(")) <= _MOST_BRACKETS:
        # It raises errors of many kinds, and all mean that this is no object.
        with suppress(Exception):
            return json_repair.loads(span)
    return None


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    pending = deque([value])
    while pending:
        value = pending.popleft()
        if isinstance(value, dict):
            yield (fields := {plain_key(key): item for key, item in value.items()})
            pending += (item for key, item in fields.items() if key not in _THOUGHT_KEYS)
        elif isinstance(value, list):
            pending += value


def _braced(text: str) -> list[tuple[int, int]]:
    """The outermost balanced spans. One that a token limit cut short is not mended."""
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "{":
            opened.append(token.start())
        elif token[0] == "}" and opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, token.end()))
    return spans


def words_in(value: Any) -> list[str]:
    """The texts and numbers in a JSON value, in order, however deep it is."""
    words, pending = [], [value]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
        elif value is not None:
            words.append(str(value))
    return words
