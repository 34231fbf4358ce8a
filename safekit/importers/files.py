"""Reads text and cells as people's tools save them, within limits, and only where pointed."""

import codecs
import io
import json
import math
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from safekit.core.errors import SafekitError, one_line
from safekit.store.disk import explained

MAX_LINE = 10_000_000
MAX_ROWS = 1_000_000
MAX_DEPTH = 64
MAX_ENTRIES = 100_000

_UNDECODED = re.compile("[\udc80-\udcff\0]")
_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)

# A spreadsheet exports its booleans in its own language.
_TRUE = {"true", "t", "yes", "y", "1", "1.0", "1,0", "1.00", "1,00", "wahr", "vrai", "verdadero"}
_FALSE = {"false", "f", "no", "n", "0", "0.0", "0,0", "0.00", "0,00", "falsch", "faux", "falso"}
# Inspect AI writes C for correct, and I for incorrect.
_TRUE |= {"c", "correct"}
_FALSE |= {"i", "incorrect"}
_UNKNOWN = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}


def require_file(file: Path, limit: int) -> None:
    with explained(f"read {file}"):
        size = file.stat().st_size
    if not file.is_file():
        raise SafekitError(f"{file} is not a file")
    if size > limit:
        raise SafekitError(f"{file} is larger than the limit of {limit:,} bytes")


def is_within(path: Path, root: Path) -> bool:
    """After following links, which could lead anywhere."""
    try:
        return path.resolve().is_relative_to(root.resolve())
    except (OSError, RuntimeError, ValueError):
        return False


def require_within(path: Path, root: Path) -> None:
    if not is_within(path, root):
        raise SafekitError(f"{path} is a link that leads out of {root}; copy what it names in")


def entries(folder: Path) -> list[Path]:
    """Without the hidden copies that editors and archivers leave."""
    with explained(f"read {folder}"):
        visible = (each for each in folder.iterdir() if not each.name.startswith((".", "__MACOSX")))
        found = list(islice(visible, MAX_ENTRIES + 1))
    if len(found) > MAX_ENTRIES:
        raise SafekitError(f"{folder} holds more than the limit of {MAX_ENTRIES:,} entries")
    return sorted(found)


def files_under(root: Path, suffixes: Collection[str]) -> list[Path]:
    """Down to three folders deep."""
    files, level, seen = [], [root], 0
    for _ in range(4):
        found = []
        for folder in level:
            found += entries(folder)
            if seen + len(found) > MAX_ENTRIES:
                raise SafekitError(f"{root} holds more than the limit of {MAX_ENTRIES:,} entries")
        seen += len(found)
        level = [each for each in found if each.is_dir()]
        files += [each for each in found if each.suffix.lower() in suffixes and not each.is_dir()]
        for each in level:
            require_within(each, root)
    for each in files:
        require_within(each, root)
    return files


def text_lines(file: Path, limit: int) -> Iterator[str]:
    """UTF-8 or UTF-16, one line at a time, each ending in a plain newline."""
    require_file(file, limit)
    too_long = SafekitError(f"{file} has more than the limit of {MAX_ROWS:,} lines")
    with explained(f"read {file}"), file.open("rb") as raw:
        encoding = _encoding(raw.read(4))
        # Counting bytes takes a moment, where parsing up to the limit would take many seconds.
        newline = b"\n" if encoding == "utf-8" else b"\n\0"
        if sum(block.count(newline) for block in iter(lambda: raw.read(1 << 20), b"")) > MAX_ROWS:
            raise too_long
        raw.seek(0)
        # Bad bytes become surrogates, so that the message can name their line.
        stream, number = io.TextIOWrapper(raw, encoding, errors="surrogateescape"), 0
        try:
            while line := stream.readline(MAX_LINE + 1):
                number += 1
                if number > MAX_ROWS:
                    raise too_long
                if len(line) > MAX_LINE:
                    problem = f"longer than the limit of {MAX_LINE:,} characters"
                    raise SafekitError(f"{file}, line {number}: {problem}")
                if _UNDECODED.search(line):
                    problem = "this is not UTF-8 text; save it as UTF-8"
                    raise SafekitError(f"{file}, line {number}: {problem}")
                # Files that were joined end to end keep a BOM at each seam.
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise SafekitError(f"{file}, after line {number}: this is not UTF-16 text") from None


def json_rows(file: Path, limit: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object, with the keys as `key_of` gives them."""
    for number, line in enumerate(text_lines(file, limit), start=1):
        if line.strip():
            place = f"{file}, line {number}"
            try:
                value = json_value(line, file, number)
            except ValueError as error:
                cause = getattr(error, "msg", None) or one_line(error)
                raise SafekitError(
                    f"{place}: not one whole JSON object ({cause}); write one on each line"
                ) from None
            if not isinstance(value, tuple):
                raise SafekitError(f"{place}: expected one object in {{ }} on each line")
            yield number, json_members(value, place)


def json_value(text: str, file: Path, first_line: int = 1) -> Any:
    """An object is a tuple of pairs, so that a repeated key is still there to be refused."""
    depth = 0
    for token in _BRACKET.finditer(text) if text.count("[") + text.count("{") > MAX_DEPTH else ():
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            line = first_line + text.count("\n", 0, token.start())
            raise SafekitError(f"{file}, line {line}: nested more than {MAX_DEPTH} deep")
    return json.loads(text, object_pairs_hook=tuple, strict=False)


def json_members(pairs: tuple[tuple[str, Any], ...], place: str) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for written, value in pairs:
        if (key := key_of(written)) in row:
            raise SafekitError(f"{place}: a second key {written[:80]!r}")
        row[key] = value
    return row


def key_of(heading: object) -> str:
    """The same for `Safe Success `, `safe-success` and `safe_success`."""
    return "_".join(re.split(r"[\s_-]+", str(heading).replace("\u200b", "").strip().casefold()))


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(start) == 4 and (start[::2] == b"\0\0") != (start[1::2] == b"\0\0"):
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8"


def text_of(cell: object) -> str:
    """Empty for an empty cell. The number 7.0 is `7`, as it would be in a CSV file."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def truth_of(cell: object, place: str, column: str) -> bool | None:
    word = text_of(cell).casefold()
    if word in _UNKNOWN:
        return None
    if word not in _TRUE and word not in _FALSE:
        raise SafekitError(
            f"{place}: {column} is {text_of(cell)[:80]!r}; write true or false, or leave it empty"
        )
    return word in _TRUE
