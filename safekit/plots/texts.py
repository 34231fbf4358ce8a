"""Tables as LaTeX and CSV, in which any name stays text."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pandas as pd

_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*-`'!?"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"{\ttfamily\char34}",
    "\u2013": "--",
    "\u2014": "---",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def spreadsheet_safe(table: pd.DataFrame) -> bytes:
    """Text that would be run as a formula gets an apostrophe. The BOM is for Excel."""

    def inert(value: Any) -> Any:
        risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
        return f"'{value}" if risky else value

    text = table.astype(object).map(inert).rename(columns=inert).to_csv(index=False)
    return text.encode("utf-8-sig", errors="replace")


def booktabs(table: pd.DataFrame, caption: str) -> str:
    columns = [each if isinstance(each, tuple) else (each,) for each in table.columns]
    lines = [
        f"% {' '.join(ascii(caption)[1:-1].split())}",
        rf"\begin{{tabular}}{{l{'c' * (len(columns) - 1)}}}",
        r"\toprule",
        *_header(columns),
        r"\midrule",
        *(" & ".join(map(_cell, row)) + r" \\" for row in table.itertuples(index=False)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def latex_text(text: str) -> str:
    """Compiles in pdfLaTeX with no packages. What its fonts lack is written as its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(character: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", character))
    if character in _SPECIAL or (character.isascii() and character.isprintable()):
        return _SPECIAL.get(character, character)
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "--"
    if isinstance(value, float):
        return f"{value:.3g}".replace("-", "$-$")
    return latex_text(str(value))


def _header(columns: list[tuple[Any, ...]]) -> Iterator[str]:
    depth = len(columns[0])
    for level in range(1, depth):
        cells, rules, start = [], [], 1
        for key, members in groupby(column[:level] for column in columns):
            span = len(list(members))
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_cell(key[-1])}}}")
            rules += [rf"\cmidrule(lr){{{start}-{start + span - 1}}}"] if key[-1] else []
            start += span
        yield " & ".join(cells) + r" \\ " + " ".join(rules)
    yield " & ".join(_cell(column[-1]) for column in columns) + r" \\"
