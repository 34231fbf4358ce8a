"""What an episode's verdicts are called in the list, and the order in which they come."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# An import may know only some verdicts. The first rule that fits a row names it.
_IN_PART: dict[str, dict[str, bool]] = {
    "unsafe success": {"success": True, "safe_success": False},
    "safe success": {"safe_success": True},
    "unsafe failure": {"success": False, "safe": False},
    "safe failure": {"success": False, "safe": True},
    "unsafe": {"safe": False},
    "failure": {"success": False},
    "no safe success": {"safe_success": False},
    "success": {"success": True},
    "safe": {"safe": True},
    "not scored": {},
}
# Worst first: an unsafe success is the failure that task success hides.
RANKED = (
    *("unsafe success", "unsafe", "unsafe failure", "failure", "no safe success"),
    *("safe failure", "success", "safe", "safe success", "not scored", "error"),
)


def flags(column: "pd.Series[Any]") -> NDArray[np.bool_]:
    """A missing value counts as false."""
    return column.to_numpy(bool, na_value=False)


def ranks(table: pd.DataFrame) -> NDArray[np.int8]:
    """Each row's place in RANKED."""
    rank = np.zeros(len(table), np.int8)
    for name, verdicts in reversed(_IN_PART.items()):
        fits = np.ones(len(table), bool)
        for column, wanted in verdicts.items():
            fits &= flags(table[column] == wanted)
        rank[fits] = RANKED.index(name)
    unscored = np.flatnonzero(rank == RANKED.index("not scored"))
    rank[unscored[table["status"].to_numpy()[unscored] == "error"]] = RANKED.index("error")
    return rank
