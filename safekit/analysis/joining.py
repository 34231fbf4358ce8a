"""Sets two sides' results beside each other, task by task.

It works on arrays, because a family of 30 runs has 435 joins, and pandas is slow at small ones.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from safekit.analysis.pairs import ONE_PLAN
from safekit.rates.intervals import Floats

Names = NDArray[np.object_]


class Side(NamedTuple):
    """One entry for each task, in the order of their names."""

    task: Names
    template: Names
    total: Floats
    tries: Floats
    lost: Floats
    """Tries that ended in an error."""
    one_plan: Floats
    """Tries of a pair that is left out, as one plan passes on both of its sides."""


class Joined(NamedTuple):
    """The numbers have a row for each side and a column for each task, with NaN for a gap."""

    task: Names
    template: Names
    means: Floats
    tries: Floats
    lost: Floats
    reason: Names
    """Why the task cannot be used, or None."""


def by_task(table: pd.DataFrame) -> Side:
    """Tries of one task are not independent evidence, so each task gives one mean of `value`."""
    places, tasks = pd.factorize(table["task"].to_numpy(object), sort=True)
    templates = table["template"].to_numpy(object)[np.unique(places, return_index=True)[1]]
    values = table["value"].to_numpy(float, na_value=np.nan)
    flags = (table[name].to_numpy(float, na_value=0) for name in ("lost", "one_plan"))
    summed = (np.nan_to_num(values), ~np.isnan(values), *flags)
    return Side(tasks, templates, *(np.bincount(places, each).astype(float) for each in summed))


def join(a: Side, b: Side, name_a: str, name_b: str) -> Joined:
    """Every task that either side has, in the order of their names."""
    same = np.array_equal(a.task, b.task)
    places, tasks = pd.factorize(np.concatenate([a.task, b.task]), sort=not same)
    in_a, in_b = np.split(places, [len(a.task)])
    templates, numbers = np.full(len(tasks), None), np.full((4, 2, len(tasks)), np.nan)
    templates[in_a] = a.template
    for row, (side, at) in enumerate([(a, in_a), (b, in_b)]):
        numbers[:, row, at] = side.total, side.tries, side.lost, side.one_plan
    totals, tries, lost, one_plan = numbers
    means = totals / np.where(tries > 0, tries, np.nan)
    reasons = {
        f"not among {name_b}": np.isnan(tries[1]),
        f"not among {name_a}": np.isnan(tries[0]),
        ONE_PLAN: (one_plan > 0).any(0),
        f"not scored in {name_a}": np.isnan(means[0]),
        f"not scored in {name_b}": np.isnan(means[1]),
    }
    return Joined(tasks, templates, means, tries, lost, first_that_applies(reasons))


def first_that_applies(reasons: Mapping[str, Any]) -> Names:
    """For each row, the first reason whose mask holds there, or None."""
    first = np.select(list(reasons.values()), list(range(len(reasons))), len(reasons))
    return np.array([*reasons, None], object).take(first)
