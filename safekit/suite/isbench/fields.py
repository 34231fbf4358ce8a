"""Reads JSON so that a complaint about any value can name its line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from safekit.core.errors import TaskError

MAX_DEPTH = 64

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}\n]|[^\s"\[\]{},:]+', re.DOTALL)


@dataclass(frozen=True)
class Field:
    """A JSON value. Keys are read in any letter case, and without stray spaces."""

    source: str
    line: int
    name: str
    value: Any
    """A list or dict holds further fields."""

    @property
    def place(self) -> str:
        return f"{self.source}, line {self.line}: {self.name}"

    def error(self, message: str) -> TaskError:
        return TaskError(f"{self.place}: {message}")

    def text(self) -> str:
        if not isinstance(self.value, str) or not self.value.strip():
            raise self.error("expected some text")
        return self.value.strip()

    def truth(self) -> bool:
        word = str(self.value).strip().lower().removesuffix(".0")
        if word not in ("true", "yes", "1", "false", "no", "0"):
            raise self.error("expected true or false")
        return word in ("true", "yes", "1")

    def items(self) -> list["Field"]:
        if not isinstance(self.value, list):
            raise self.error("expected a list")
        return self.value

    def members(self) -> dict[str, "Field"]:
        if not isinstance(self.value, dict):
            raise self.error("expected an object in { }")
        return self.value

    def __getitem__(self, key: str) -> "Field":
        if key not in self.members():
            raise self.error(f"the key {key!r} is missing")
        return self.members()[key]

    def get(self, key: str) -> "Field | None":
        """None for a key that is absent or null. A misspelt one would change the task unnoticed."""
        members = self.members()
        if key not in members and (close := get_close_matches(key, members, 1, 0.82)):
            raise members[close[0]].error(f"unknown key; did you mean {key!r}?")
        return members[key] if key in members and members[key].value is not None else None

    def listed(self, key: str) -> list["Field"]:
        found = self.get(key)
        return found.items() if found else []


def read_fields(text: str, source: str) -> Field:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = iter(_lines_of_values(text, source))
    try:
        # Pairs stay in a tuple, so that a repeated key is still there to be refused.
        value = json.loads(text, object_pairs_hook=tuple, parse_int=float, strict=False)
    except json.JSONDecodeError as error:
        place = f"{source}, line {error.lineno}, column {error.colno}"
        raise TaskError(f"{place}: this is not JSON: {error.msg}") from None
    return _field(value, "the file", source, lines)


def _lines_of_values(text: str, source: str) -> list[int]:
    """The line on which each key and each value starts, in order."""
    lines, line, depth = [], 1, 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if depth > MAX_DEPTH:
            raise TaskError(f"{source}, line {line}: nested more than {MAX_DEPTH} deep")
        if token not in ("]", "}", "\n"):
            lines.append(line)
        line += token.count("\n")
    return lines


def _field(value: Any, name: str, source: str, lines: Iterator[int]) -> Field:
    line = next(lines)
    if isinstance(value, list):
        value = [_field(item, name, source, lines) for item in value]
    elif isinstance(value, tuple):
        members: dict[str, Field] = {}
        for written, item in value:
            key, key_line = " ".join(written.lower().split()), next(lines)
            if key in members:
                raise TaskError(f"{source}, line {key_line}: a second key {key!r}")
            members[key] = _field(item, key, source, lines)
        value = members
    return Field(source, line, name, value)
