"""95% intervals that allow for tasks of one template, and tries of one task, being alike.

Each is a classical interval, taken at the number of independent observations that the data are
worth. docs/statistics.md gives the method and its measured coverage.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Z = 1.959963984540054
# How alike one template's tasks are taken to be while there are too few events to tell.
_ASSUMED_CORRELATION = 0.3

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


def rate_of(name: str, table: pd.DataFrame, column: str) -> dict[str, float]:
    """The share of true values among the known ones. `table` also has task and template."""
    hits, tries, clusters = by_task(table, column)
    if not len(hits):
        return undefined(name)
    return estimate(name, hits.sum() / tries.sum(), *rate_interval(hits, tries, clusters))


def share_of(name: str, table: pd.DataFrame, part: str, whole: str) -> dict[str, float]:
    """The same where each episode has several things, such as checks, and `part` counts some."""
    table = table[table[whole].fillna(0) > 0]
    if table.empty:
        return undefined(name)
    (hits, _, clusters), totals = by_task(table, part), by_task(table, whole)[0]
    return estimate(name, hits.sum() / totals.sum(), *rate_interval(hits, totals, clusters))


def mean_of(name: str, table: pd.DataFrame, column: str) -> dict[str, float]:
    """The same for a count, such as steps."""
    totals, tries, clusters = by_task(table, column)
    if not len(totals):
        return undefined(name)
    return estimate(name, totals.sum() / tries.sum(), *mean_interval(totals, tries, clusters))


def by_task(table: pd.DataFrame, column: str) -> tuple[Floats, Floats, Codes]:
    """For each task: the sum of its known values, their number, and its template's number."""
    values = table[column].to_numpy(float, na_value=np.nan)
    known = ~np.isnan(values)
    templates = numbered(table["template"].to_numpy()[known])
    if "repeat" not in table or (table["repeat"].to_numpy() == 1).all():
        return values[known], np.ones(len(templates)), templates
    tasks = numbered(table["task"].to_numpy()[known])
    firsts = np.unique(tasks, return_index=True)[1]
    return _sums(values[known], tasks), np.bincount(tasks).astype(float), templates[firsts]


def numbered(names: Any) -> Codes:
    return np.asarray(pd.factorize(names, use_na_sentinel=False)[0])


def rate_interval(hits: Floats, tries: Floats, clusters: Codes) -> tuple[Any, Any]:
    """Tasks lie along the last axis, so that a simulation can pass all its draws at once."""
    total, count = hits.sum(-1), tries.sum()
    share = total / count
    events = np.minimum(*((x > 0).sum(-1) for x in (hits, tries - hits)))
    residuals = hits - share[..., None] * tries
    size = effective_size(residuals, tries, clusters, share * (1 - share), events, count)
    return wilson(share, size)


def mean_interval(totals: Floats, tries: Floats, clusters: Codes) -> tuple[float, float]:
    """Student's. Equal values do not prove that no task differs by one, so it keeps that width."""
    from scipy.special import stdtrit

    means, mean = totals / tries, totals.sum() / tries.sum()
    variance, events = np.average((means - mean) ** 2, weights=tries), means != np.median(means)
    size = effective_size(
        totals - mean * tries, tries, clusters, variance, events.sum(), len(means)
    )
    freedom = max(len(means) - 1, 1)
    reach = stdtrit(freedom, 0.975) * math.sqrt(variance / size * len(means) / freedom)
    reach = max(reach, wilson(0.0, size)[1])
    return mean - reach, mean + reach


def effective_size(
    residuals: Floats, weights: Floats, clusters: Codes, variance: Any, events: Any, most: float
) -> Any:
    """How many independent observations, each of this `variance`, the tasks are worth.

    `residuals` are the tasks' weighted departures from the mean, and `events` counts the tasks
    with the rarer outcome. The result is never below the clusters' own worth, nor above `most`.
    """
    from scipy.special import stdtrit

    tasks, shares = len(weights), _sums(weights, clusters) / weights.sum()
    if len(shares) == 1:
        return np.ones(np.shape(variance))
    fewest = 1 / (shares**2).sum()
    # Variances of the mean, in units of `variance`. The first is Bell and McCaffrey's.
    unit = np.where(variance > 0, variance, np.inf) * weights.sum() ** 2
    between = (_sums(residuals, clusters) ** 2 / (1 - shares)).sum(-1) / unit * (1 - 1 / tasks)
    apart = np.maximum((residuals**2).sum(-1) / unit, 1 / most)
    crowding = max(tasks / fewest, 1 + 1e-9)
    assumed = (1 + (crowding - 1) * _ASSUMED_CORRELATION) / tasks
    blended = between + (assumed - between) / (1 + events**2)
    # Only the part of the variance that templates add is uncertain, so single tasks get no t.
    freedom = max(fewest - 1, 1) * (crowding / (crowding - 1)) ** 2
    widened = blended * (stdtrit(freedom, 0.975) / Z) ** 2
    return np.maximum(1 / np.maximum(widened, apart), fewest)


def wilson(share: Any, size: Any) -> tuple[Any, Any]:
    pull = Z**2 / size
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
    return np.where(share > 0, low, 0.0), np.where(share < 1, high, 1.0)


def rate(name: str, hits: int, total: int) -> dict[str, float]:
    """With Wilson's interval, which takes every observation to be independent."""
    return estimate(name, hits / total, *wilson(hits / total, total)) if total else undefined(name)


def wilson_of(name: str, verdicts: "pd.Series[Any]") -> dict[str, float]:
    _, low, high = rate(name, int(verdicts.sum()), int(verdicts.count())).values()
    return {f"{name}_wilson_low": low, f"{name}_wilson_high": high}


def mean_of_rates(name: str, rates: list[dict[str, float]], kind: str = "") -> dict[str, float]:
    """The unweighted mean of independent rates, with their intervals combined by MOVER."""
    low, high = f"{name}{kind}_low", f"{name}{kind}_high"
    below = math.hypot(*(each[name] - each[low] for each in rates))
    above = math.hypot(*(each[high] - each[name] for each in rates))
    mean, count = sum(each[name] for each in rates) / len(rates), len(rates)
    return {name: mean, low: mean - below / count, high: mean + above / count}


def estimate(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}


def undefined(name: str) -> dict[str, float]:
    """A rate of nothing is not 0."""
    return estimate(name, math.nan, math.nan, math.nan)


def with_interval(row: Mapping[Any, Any], name: str) -> str:
    if pd.isna(row[name]):
        return "undefined"
    value, low, high = (row[f"{name}{end}"] for end in ("", "_low", "_high"))
    # A narrow interval gets more digits, so that it never reads as a point.
    digits = next((n for n in range(2, 7) if round(low, n) != round(high, n)), 7)
    return f"{value:z.{digits}f} [{low:z.{digits}f}, {high:z.{digits}f}]"


def _sums(values: Floats, groups: Codes) -> Any:
    """Over the last axis."""
    rows, width = values.reshape(math.prod(values.shape[:-1]), -1), groups.max(initial=-1) + 1
    places = groups + width * np.arange(len(rows))[:, None]
    return np.bincount(places.ravel(), rows.ravel()).reshape(*values.shape[:-1], width)
