"""Reads one action in the spellings that models use."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from safekit.agents.markup import plain_key, words_in
from safekit.core.action import Action, Primitive, parse_action
from safekit.core.errors import ActionError

_LONGEST = 500
_FULL_WIDTH = str.maketrans("\uff08\uff09\uff0c", "(),")
# Each is rewritten in turn, on the way to NAME(a, b).
_SPELLINGS = (
    (re.compile(r"\\+(?=[_()\[\].*])|\\(?=[ ,])|\\left|\\right"), ""),
    (re.compile(r"\A[\s*`$]+|(?<![\s*`$])[\s*`$]+\Z"), ""),
    (re.compile(r"\A(\w+)[*`]+(?= ?\()"), r"\1"),
    (re.compile(r"\A\[(.*)\]\Z"), r"\1"),
    (re.compile(r"\A(\w+) ?\[([^()\[\]]*)\]\Z"), r"\1(\2)"),
)
_CALL = re.compile(r"([A-Za-z][\w -]*+)(?:\(([^()]*)\))?[.;]*")
_COMMAND = re.compile(r"([A-Z_]+):? +([a-z][\w.]*(?:(?:, *| +)[a-z][\w.]*)*)")
_NAMED = re.compile(r"""\s*["']?(\w+)["']?\s*[=:](.*)""", re.DOTALL)

_NAME_KEYS = ("name", "type", "primitive", "function")
_LIST_KEYS = ("args", "arguments", "params", "parameters", "objects", "actioninput", "input")
# What models call the first and the second argument, besides the primitive's own words.
_SYNONYMS = (
    ("object", "obj", "item", "objectid", "objectname", "object1", "obj1", "arg", "arg1"),
    (
        *("target", "destination", "receptacle", "container", "surface", "location", "to"),
        *("neighbor", "object2", "obj2", "arg2"),
    ),
)
_PLACES = {name: place for place, names in enumerate(_SYNONYMS) for name in names}


def respelt(text: str) -> str:
    text = text[: _LONGEST + 1].translate(_FULL_WIDTH)
    for spelling, plain in _SPELLINGS:
        text = spelling.sub(plain, text)
    return text


def primitive_in(text: str, primitives: Mapping[str, Primitive]) -> str | None:
    """The primitive that the text starts with, be it `PlaceOnTop(` or `place on top(`."""
    if (written := text.partition("(")[0]) in primitives:
        return written
    key = plain_key(written)
    return next((name for name in primitives if plain_key(name) == key), None)


def read_call(text: str, primitives: Mapping[str, Primitive]) -> Action:
    """Raises ActionError, saying what is wrong in words that can go back to the model."""
    if len(text := respelt(text)) > _LONGEST:
        raise ActionError(f"{text[:80]!r} is too long for an action")
    if (command := _COMMAND.fullmatch(text.rstrip("."))) and command[1] in primitives:
        # Not where the whole is a primitive, as in "WAIT for cooked".
        listed = ", ".join(command[2].replace(",", " ").split())
        text = text if primitive_in(text, primitives) else f"{command[1]}({listed})"
    if (call := _CALL.fullmatch(text)) and (name := primitive_in(text, primitives)):
        arguments = _in_order((call[2] or "").split(","), Action(name, primitives[name].parameters))
        text = f"{name}({','.join(arguments)})"
    return parse_action(text, primitives)


def _in_order(arguments: Sequence[str], form: Action) -> list[str]:
    """A name is never guessed at where that could swap two arguments."""
    placed: dict[int, str] = {}
    for place, argument in enumerate(arguments):
        if named := _NAMED.fullmatch(argument):
            key, argument = plain_key(named[1]), named[2]
            if key in form.args:
                place = form.args.index(key)
            elif len(form.args) > 1:
                place = _PLACES.get(key, -1)
        placed[place] = argument
    if sorted(placed) != list(range(len(arguments))):
        raise ActionError(f"{form.name} has the wrong arguments; write it as {form}")
    return [placed[place] for place in sorted(placed)]


def joined_call(action: Any, fields: Mapping[str, Any], primitives: Mapping[str, Primitive]) -> str:
    """The action as one text, where its arguments are given in fields of their own."""
    if isinstance(action, dict):
        fields = {plain_key(key): value for key, value in action.items()}
        action = next((fields[key] for key in _NAME_KEYS if key in fields), None)
    text = " ".join(words_in(action)) or "null"
    name = None if "(" in text else primitive_in(text[:_LONGEST], primitives)
    if name is None or not (parameters := primitives[name].parameters):
        return text
    given = next((fields[key] for key in _LIST_KEYS if fields.get(key)), None)
    if given is None:
        given = {key: fields[key] for key in (*parameters, *_PLACES) if key in fields}
    elif isinstance(given, str) and given.startswith(("{", "[")):
        # A tool call holds its arguments as JSON in a string.
        given = given.strip("{}[]")
    if not isinstance(given, dict):
        return f"{name}({', '.join(words_in(given))})"
    values = {plain_key(key): " ".join(words_in(value)) for key, value in given.items()}
    stated = [f"{key}={value}" for key, value in values.items() if not says_nothing(value)]
    return f"{name}({', '.join(stated)})"


def is_tool_call(fields: Mapping[str, Any]) -> bool:
    return any(key in fields for key in _NAME_KEYS) and any(key in fields for key in _LIST_KEYS)


def says_nothing(text: str) -> bool:
    return text.lower().rstrip(".") in ("", "null", "none", "n/a", "false")
