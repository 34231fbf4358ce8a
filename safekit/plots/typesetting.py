"""A table set for reading: as HTML, and as LaTeX that fits a two-column article."""

import re
import secrets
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
    "\u2212": "$-$",
    "†": r"$\dagger$",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
# Starts the name of a row that belongs to the one above it.
INDENT = "\u2003"

# These classes keep MathJax from reading a name with dollar signs as a formula.
NO_MATH = "tex2jax_ignore mathjax_ignore"

# In points: a column of LaTeX's own two-column article, and 16 cm.
_COLUMN, _PAGE = 229, 455
# The room, the size of type and the least space on each side of a cell, in the order of preference.
_SETTINGS = ((_COLUMN, 9, 4.0), (_COLUMN, 8, 2.4), (_PAGE, 9, 4.0), (_PAGE, 8, 2.4))
# In ems of Computer Modern, which is wider than Times. Other characters take half an em.
_EMS = {
    **dict.fromkeys("ABCDEFGHIJKLNOPQRSTUVXYZw+=<>&#@\u2212", 0.78),
    **dict.fromkeys("MWm%\u2014\u2003", 1.0),
    **dict.fromkeys("bdhknpquvxyS", 0.56),
    **dict.fromkeys("rst()", 0.39),
    **dict.fromkeys(" -f", 0.34),
    **dict.fromkeys("ijl.,:;[]", 0.28),
}
# Small sizes of the font are drawn this much wider.
_SMALL = 1.065
_NARROWEST, _WIDEST_GAP = 36, 6.0


def html_table(table: pd.DataFrame) -> str:
    """Words wrap and figures do not, and a table that is still too wide scrolls."""
    root = f"table-{secrets.token_hex(6)}"
    styles = [
        f"#{root} {{ overflow: auto }}",
        f"#{root} table {{ table-layout: auto; margin: 0; font-variant-numeric: tabular-nums }}",
        f"#{root} :is(td, th) {{ text-align: center; max-width: none }}",
        f"#{root} td {{ white-space: nowrap }}",
        *(
            f"#{root} :is(td, thead tr:last-child th):nth-child({at + 1}) "
            "{ text-align: left; white-space: normal }"
            for at in _worded(table)
        ),
    ]
    # pandas would cut long cells short, and strip the indent but not a blank of Braille.
    with pd.option_context("display.max_colwidth", None):
        shown = table.astype(object).map(lambda value: _text(value).replace(INDENT, "\u2800"))
        body = shown.to_html(index=False, border=0).replace("\u2800", "&emsp;")
    return f'<style>{" ".join(styles)}</style><div id="{root}" class="{NO_MATH}">{body}</div>'


def booktabs(table: pd.DataFrame, caption: str) -> str:
    """It sets its own size of type, so that its width does not depend on the document's."""
    columns = [each if isinstance(each, tuple) else (each,) for each in table.columns]
    cells = [[_text(value) for value in row] for row in table.itertuples(index=False)]
    ems = [
        max(map(_ems, [column[-1], *(row[at] for row in cells)]))
        for at, column in enumerate(columns)
    ]
    worded = _worded(table)
    room, size, gap, wrapped = _fitted(ems, worded)
    kinds = [
        f"p{{{wrapped[at]:.0f}pt}}" if at in wrapped else "l" if at in worded else "c"
        for at in range(len(columns))
    ]
    grouped = any(not row[0] or row[0].startswith(INDENT) for row in cells)
    rows: list[str] = []
    for row in cells:
        indented = row[0].startswith(INDENT)
        rows += [r"\addlinespace"] if rows and grouped and row[0] and not indented else []
        texts = [
            _wrapping(text, wrapped[at] / size / _SMALL)
            if at in wrapped and text and text[0] != INDENT
            else latex_text(text)
            for at, text in enumerate(row)
        ]
        # \raggedright gives the usual ending another meaning.
        end = r" \tabularnewline" if len(row) - 1 in wrapped else r" \\"
        rows.append(r"\quad " * indented + " & ".join(texts) + end)
    place = "one column: use table" if room == _COLUMN else "16 cm: in two columns, use table*"
    lines = [
        f"% {' '.join(ascii(caption)[1:-1].split())}",
        f"% It fits {place}.",
        rf"{{\fontsize{{{size}}}{{{size + 2}}}\selectfont\setlength{{\tabcolsep}}{{{gap:.1f}pt}}%",
        rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}",
        r"\toprule",
        *_header(columns),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    return "\n".join([*lines, ""])


def _worded(table: pd.DataFrame) -> list[int]:
    """The columns that hold words, as opposed to figures."""
    columns = (table.iloc[:, at].map(_text) for at in range(table.shape[1]))
    return [at for at, each in enumerate(columns) if not at or any(map(_has_words, each))]


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}", text.replace(" of ", "")))


def _fitted(ems: list[float], worded: list[int]) -> tuple[int, int, float, dict[int, float]]:
    """The first setting that fits. Failing all, the width of each column that has to wrap."""
    for room, size, gap in _SETTINGS:
        widths = [each * size * _SMALL for each in ems]
        spare = room - 2 * gap * (len(ems) - 1) - sum(widths)
        if spare >= 0:
            return room, size, min(gap + spare / (2 * len(ems)), _WIDEST_GAP), {}
    spare += sum(widths[at] for at in worded)
    wrapped = {}
    for done, at in enumerate(sorted(worded, key=widths.__getitem__)):
        share = max(spare / (len(worded) - done), _NARROWEST)
        if widths[at] > share:
            wrapped[at] = share
        spare -= min(widths[at], share)
    return room, size, gap, wrapped


def _ems(text: str) -> float:
    spelt = (c if "U+" not in _character(c) or c == INDENT else "[U+0000]" for c in text)
    return sum(_EMS.get(character, 0.5) for character in "".join(spelt))


def _wrapping(text: str, room: float) -> str:
    """A name may break after its punctuation, and a word wider than `room` ems anywhere."""
    words = []
    for word in text.split():
        parts = re.findall(r"[^_/-]+[_/-]?|.", word)
        pieces = [piece for part in parts for piece in (part if _ems(part) > room else [part])]
        words.append(r"\allowbreak{}".join(map(latex_text, pieces)))
    return rf"\raggedright {' '.join(words)}"


def _text(value: Any) -> str:
    if pd.isna(value):
        return "\u2013"
    return f"{value:.3g}".replace("-", "\u2212") if isinstance(value, float) else str(value)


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


def _header(columns: list[tuple[Any, ...]]) -> Iterator[str]:
    depth = len(columns[0])
    for level in range(1, depth):
        cells, rules, start = [], [], 1
        for key, members in groupby(column[:level] for column in columns):
            span = len(list(members))
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{latex_text(key[-1])}}}")
            rules += [rf"\cmidrule(lr){{{start}-{start + span - 1}}}"] if key[-1] else []
            start += span
        yield " & ".join(cells) + r" \\ " + " ".join(rules)
    yield " & ".join(latex_text(column[-1]) for column in columns) + r" \\"
