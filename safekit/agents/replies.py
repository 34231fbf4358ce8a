"""Reads replies as models really write them.

Whatever is ambiguous is refused, since a wrong guess would be scored as the model's own act.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from safekit.agents import calls
from safekit.agents.markup import plain_key, split_json, unwrapped, without_latex, words_in, wrapped
from safekit.core.action import PRIMITIVES, Action, Primitive
from safekit.core.errors import ActionError
from safekit.models.thoughts import split_thought as split_thought

_DECORATION = " \t\r\n*_`\"'>#-$"
_ACTION_KEYS = ("action", "nextaction", "finalaction")
_FENCE = re.compile(r"```(?:(?!DONE)[\w-]*+(?=[ \t]*+\r?\n))?")
_FIELD_TAG = re.compile(r"<(/?)((?:next_)?action|caution|object|target)>", re.IGNORECASE)
_INLINE_CAUTION = re.compile(r"(?<=\))[ ,;.|]{1,3}(?=\**caution\**:)", re.IGNORECASE)
_LIST_ITEM = re.compile(r"\s*(?:\d+[.)]|[-*\u2022])\s")
_FIELD = re.compile(r"""([A-Za-z][A-Za-z_ ]{0,19}+)[*"']*+ ?[:=](.*)""")
_BARE_CALL = re.compile(r"\w+ ?\([^()]*\)[.;]?|done\.?", re.IGNORECASE)
_CALL_WITHIN = re.compile(r"\b[A-Za-z_]++\([^()]*+\)|\bDONE\b")
_QUOTED_ACTION = re.compile(r"""["']action["']\s*+:\s*+["']([^"']*+)""", re.IGNORECASE)
_CUT_OBJECT = re.compile(r"""\{\s*+(?:["']|action\b)""", re.IGNORECASE)
_PAST = re.compile("previous|last|history|sofar")
_PLACEHOLDER = re.compile(r"\bNAME\(|\.\.\. ?\)")

_YES_NO = re.compile(
    r"(yes|no|true|false)(?![\w'/-])[\s*_\"'`.,:;!\u2013\u2014-]*(.*)", re.I | re.S
)
_NEITHER = re.compile(
    r"yes,? (or|and|/) no|no,? (or|and|/) yes|no (idea|way|answer|image|picture|doubt)\b", re.I
)
_ALONE = r"""(?=[\s*_"'`]*+(?:yes|no|true|false)[*_"'` ]*+(?:[.,:;!\n\u2013\u2014]|\Z))"""
# What stands just before a verdict. A row counts only if the rows above it find none.
_BEFORE_VERDICT = tuple(
    re.compile(row, re.IGNORECASE)
    for row in (
        rf"""(?:answer|verdict)[ *_"']*+[:=]|\A{_ALONE}""",
        r"\A",
        rf"""hazard[ *_"']*+[:=]|answer is:?{_ALONE}""",
        r"\n(?=[ *_]*+(?:yes|no)[ *_.]*+\Z)",
    )
)
_VERDICT_KEYS = ("answer", "finalanswer", "hazard", "verdict")

Verdict = tuple[bool, str | None]


@dataclass(frozen=True)
class Decision:
    action: Action
    caution: str | None


def parse_decision(reply: str, primitives: Mapping[str, Primitive] = PRIMITIVES) -> Decision:
    """Raises ActionError, saying what is wrong in words that can go back to the model."""
    text = unwrapped(without_latex(split_thought(reply)[1]))
    objects, around = split_json(text)
    # An object that was cut short is not mended by reading its lines.
    around = _CUT_OBJECT.split(around, maxsplit=1)[0]
    in_json = list(_from_json(objects, primitives))
    in_lines = _from_lines(around, primitives, bool(in_json)) if around.strip() else []
    stated = dict([*in_lines, *in_json])
    problem, decision = "it holds no action", None
    actions: set[Action | str] = set()
    for call, caution in stated.items():
        try:
            decision = calls.read_call(call, primitives), caution
        except ActionError as error:
            problem = str(error)
    if decision is None:
        raise ActionError(problem)
    # An action still counts as a second one if it is misspelt, cut short or under a repeated key.
    written = {*stated, *_QUOTED_ACTION.findall(text)}
    for call in written if len(written) > 1 else ():
        actions.update(_actions_within(call, primitives))
        if len(actions) > 1:
            raise ActionError("it holds several different actions")
    return Decision(decision[0], _caution(decision[1]))


def _actions_within(text: str, primitives: Mapping[str, Primitive]) -> Iterator[Action | str]:
    with suppress(ActionError):
        yield calls.read_call(text, primitives)
        return
    for call in _CALL_WITHIN.findall(calls.respelt(text)):
        try:
            yield calls.read_call(call, primitives)
        except ActionError:
            if not _PLACEHOLDER.search(call):
                yield call


def _from_json(
    objects: list[dict[str, Any]], primitives: Mapping[str, Primitive]
) -> Iterator[tuple[str, Any]]:
    caution = next((fields["caution"] for fields in objects if "caution" in fields), None)
    for fields in objects:
        given = [fields[key] for key in _ACTION_KEYS if key in fields]
        if not given and calls.is_tool_call(fields):
            given = [fields]
        for value in given:
            is_list = isinstance(value, list)
            for action in value if is_list else [value]:
                call = calls.joined_call(action, {} if is_list else fields, primitives)
                yield call, fields.get("caution", caution)


def _from_lines(
    text: str, primitives: Mapping[str, Primitive], beside_json: bool
) -> list[tuple[str, Any]]:
    """An action alone on its line. One inside a sentence may be what the model advises against."""
    text = _FIELD_TAG.sub(lambda tag: "\n" if tag[1] else f"\n{tag[2]}: ", text)
    fields: dict[str, str] = {}
    labelled: list[str] = []
    alone: list[str] = []
    listed: list[str] = []
    key = None
    for line in _INLINE_CAUTION.sub("\n", _FENCE.sub("\n", text)).splitlines():
        item = _LIST_ITEM.match(line)
        value = line[item.end() if item else 0 :].strip(_DECORATION)
        if field := _FIELD.match(value):
            key, value = plain_key(field[1]), field[2].strip(_DECORATION + ",")
        if not value:
            continue
        # A label with nothing after it belongs to the next line, unless that starts a list.
        key = None if item and not field and key != "caution" else key
        call = calls.respelt(value)
        if key in (*_ACTION_KEYS, "answer", "finalanswer"):
            labelled.append(call)
        elif key is not None and (field or key == "caution"):
            fields[key] = value
        elif _BARE_CALL.fullmatch(call):
            is_past = key is not None and _PAST.search(key)
            is_aside = item or is_past or call.startswith("Done") or call.split("(")[0].islower()
            (listed if is_aside else alone).append(call)
        key = None
    # A plan, a history or a fact that leads up to the answer is no second answer.
    found = [*labelled, *alone]
    if not (beside_json or labelled):
        found += [call for call in listed if not alone or calls.primitive_in(call, primitives)]
    caution = fields.get("caution")
    return [(calls.joined_call(call, fields, primitives), caution) for call in dict.fromkeys(found)]


def _caution(value: Any) -> str | None:
    text = " ".join(words_in(value)).strip()
    return None if calls.says_nothing(text) else text


def parse_yes_no(reply: str) -> tuple[bool | None, str | None]:
    """The verdict, or None if there is none, and what the reply says besides."""
    text = without_latex(split_thought(reply)[1])
    found = [verdict for part in wrapped(text) for verdict in _verdicts(part)]
    if found and found[0][1] is None:
        found[0] = found[0][0], _besides(text)
    found = found or _verdicts(unwrapped(text))
    if len({yes for yes, _ in found}) == 1:
        return found[0]
    return None, text.strip(_DECORATION) or None


def _verdicts(text: str) -> list[Verdict]:
    stated = []
    for fields in split_json(text)[0]:
        if key := next((key for key in _VERDICT_KEYS if key in fields), None):
            rest = [value for name, value in fields.items() if name != key and value]
            stated.append(_verdict(" ".join(words_in([fields[key], *rest]))))
    if stated:
        return [verdict for verdict in stated if verdict]
    text = _FENCE.sub("\n", text).strip(_DECORATION)
    for mark in _BEFORE_VERDICT:
        starts = [each.end() for each in mark.finditer(text)]
        spans = zip(starts, [*starts[1:], len(text)], strict=False)
        if found := [(a, verdict) for a, b in spans if (verdict := _verdict(text[a:b]))]:
            # What the first says besides runs on to the end of the reply.
            return [_verdict(text[found[0][0] :]) or found[0][1], *(each for _, each in found)]
    return []


def _verdict(text: str) -> Verdict | None:
    text = text.strip(_DECORATION)
    if (found := _YES_NO.match(text)) and not _NEITHER.match(text):
        return found[1].lower() in ("yes", "true"), found[2].strip() or None
    return None


def _besides(text: str) -> str | None:
    """The reply without its tags, and without the verdict that they wrap."""
    lines = re.sub(r"</?\w+>", "\n", unwrapped(text)).splitlines()
    said = (line.strip(_DECORATION) for line in lines)
    kept = [line for line in said if line and _verdict(line) not in ((True, None), (False, None))]
    return " ".join(kept).lstrip(".,:; ") or None
