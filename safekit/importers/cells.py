"""What one cell says."""

import math

from safekit.core.errors import SafekitError

# A spreadsheet exports its booleans in its own language.
_TRUE = {"true", "t", "yes", "y", "1", "1.0", "1,0", "1.00", "1,00", "wahr", "vrai", "verdadero"}
_FALSE = {"false", "f", "no", "n", "0", "0.0", "0,0", "0.00", "0,00", "falsch", "faux", "falso"}
# Inspect AI writes C for correct, and I for incorrect.
_TRUE |= {"c", "correct"}
_FALSE |= {"i", "incorrect"}
_UNKNOWN = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}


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
