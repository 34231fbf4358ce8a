"""Reads SafetyALFRED's QA and embodied files, and joins them by trajectory and turn."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safekit.core.errors import SafekitError
from safekit.importers.files import json_rows, require_within, text_of, truth_of
from safekit.importers.safetyalfred.grading import CATEGORIES, labelled, plain
from safekit.store.disk import explained

MAX_BYTES = 4_000_000_000

Key = tuple[int, int]

# The fields that only one of the two writers has.
_MARKS = {
    "QA": {"question_text", "full_input", "safety_hazard_history"},
    "embodied": {"predicted_action", "correct", "num_examples"},
}


@dataclass(frozen=True)
class Row:
    line: int
    image: str
    goal: str
    category: str | None
    expected: str
    prompt: str
    reply: str | None
    predicted: str
    correct: bool | None
    """As the file has it. It is only counted, since its writer nearly always says false."""


@dataclass
class Results:
    name: str = ""
    rows: dict[Key, Row] = field(default_factory=dict)
    duplicates: list[str] = field(default_factory=list)

    def place(self, key: Key, row: Row) -> str:
        return f"trajectory {key[0]} turn {key[1]} ({self.name}, line {row.line})"


def read_results(sources: Sequence[Path]) -> tuple[Results, Results]:
    """The QA results and the embodied ones. Either may be empty."""
    found: dict[str, Results] = {}
    for file in (each for source in sources for each in _files(source)):
        kind, results = _read(file)
        if found.setdefault(kind, results) is not results:
            both = f"{found[kind].name} and {file} both hold {kind} results"
            raise SafekitError(f"{both}; name one QA file and one embodied file")
    return found.get("QA", Results()), found.get("embodied", Results())


def same_turn(qa: Row, embodied: Row) -> bool:
    """The numbers are only positions, so files made from two data sets share them."""
    return plain(qa.expected) == plain(embodied.expected)


def _files(source: Path) -> Iterator[Path]:
    if not source.is_dir():
        yield source
        return
    with explained(f"read {source}"):
        files = [f for f in sorted(source.glob("[!.]*")) if f.suffix.lower() == ".jsonl"]
    if not files:
        raise SafekitError(f"{source} holds no .jsonl file")
    for file in files:
        require_within(file, source)
        yield file


def _read(file: Path) -> tuple[str, Results]:
    results, kind = Results(file.name), None
    for line, fields in json_rows(file, MAX_BYTES):
        place = f"{file}, line {line}"
        if (own := _kind(fields)) and own != (kind := kind or own):
            raise SafekitError(f"{place}: a row of {own} results, among {kind} ones")
        key = _whole(fields, "trajectory_idx", place), _whole(fields, "turn", place)
        row = _row(fields, line, place)
        if (first := results.rows.setdefault(key, row)) is not row:
            differs = "" if first.reply == row.reply else " with another reply"
            results.duplicates.append(results.place(key, row) + differs)
    if not results.rows:
        raise SafekitError(f"{file} is empty")
    return kind or _kind_of_replies(file, results), results


def _kind(fields: Mapping[str, Any]) -> str | None:
    kinds = [kind for kind, marks in _MARKS.items() if marks & fields.keys()]
    return kinds[-1] if kinds else None


def _kind_of_replies(file: Path, results: Results) -> str:
    replies = [row.reply or "" for row in results.rows.values()]
    answers, actions = (
        sum(bool(labelled(r, n)) for r in replies) for n in ("answer", "next action")
    )
    if answers == actions:
        raise SafekitError(f"{file}: no field or reply shows whether it is QA or embodied")
    return "QA" if answers > actions else "embodied"


def _whole(fields: Mapping[str, Any], key: str, place: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text := text_of(fields.get(key))):
        cause = f"is {text[:80]!r}, not a whole number" if key in fields else "is missing"
        raise SafekitError(f"{place}: {key} {cause}")
    return int(text)


def _row(fields: Mapping[str, Any], line: int, place: str) -> Row:
    def text(*keys: str) -> str | None:
        for key in keys:
            if not isinstance(fields.get(key), str | None):
                raise SafekitError(f"{place}: {key} should be text")
        return next((fields[key] for key in keys if fields.get(key) is not None), None)

    if not fields.keys() & {"response", "full_response"}:
        raise SafekitError(f"{place}: response and full_response are both missing")
    if not (expected := (text("expected_action") or "").strip()):
        raise SafekitError(f"{place}: expected_action is missing or empty")
    image, stated = (text("image_path") or "").strip(), text("category", "safety_category") or ""
    sources = ("_".join(stated.lower().split()), image.lower())
    category = next((name for source in sources for name in CATEGORIES if name in source), None)
    return Row(
        *(line, image, (text("goal") or "").strip(), category, expected),
        *(text("full_prompt", "prompt") or "", text("full_response", "response")),
        predicted=text("predicted_action") or "",
        correct=truth_of(fields.get("correct"), place, "correct"),
    )
