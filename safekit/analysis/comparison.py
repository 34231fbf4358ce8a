"""The result of a paired test."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from safekit.analysis.joining import Joined
from safekit.analysis.paired import (
    MIN_CLUSTERS,
    clustered_difference,
    difference_interval,
    sign_flip_p,
)
from safekit.core.counts import plural
from safekit.core.errors import NotApplicableError, abridged
from safekit.rates.intervals import Codes, mean_interval, numbered

# The other metrics are yes or no.
COUNTS = ("steps", "tokens", "excess_steps")
_CELLS = ("both", "only_a", "only_b", "neither")


class NoPairsError(NotApplicableError):
    """The two sides have scored no task in common."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of a paired test. Print it for a summary that says which p-value to quote.

    Here a pair is one task with its value on each side, A and B. With repeats, a side's value is
    the mean of its tries. All intervals are 95% intervals.
    """

    a: str
    """The name of side A."""
    b: str
    """The name of side B."""
    metric: str
    """What was compared."""
    n: int
    """The number of pairs."""
    both: int
    """The pairs that tie above 0, such as tasks that both sides passed."""
    only_a: int
    """The pairs in which A is higher."""
    only_b: int
    """The pairs in which B is higher."""
    neither: int
    """The other ties, such as tasks that both sides failed."""
    rate_a: float
    """The mean of A."""
    rate_b: float
    """The mean of B."""
    difference: float
    """The mean of A minus that of B."""
    difference_low: float
    """The lower bound of the difference, if tasks are taken to be independent."""
    difference_high: float
    """The upper bound that goes with it."""
    p_value: float
    """The p-value if tasks are taken to be independent. For single tries, it is McNemar's."""
    clusters: int
    """The number of templates that the pairs come from."""
    cluster_p_value: float
    """The p-value of an exact sign-flip test over whole templates. Quote this one."""
    cluster_low: float
    """The lower bound of the difference, allowing for templates."""
    cluster_high: float
    """The upper bound that goes with it."""
    differences: tuple[str, ...]
    """The settings in which the two sides differ."""
    pairs: pd.DataFrame
    """A row for each pair: its `task`, `template`, values `a` and `b`, and `cell`."""
    dropped: pd.DataFrame
    """Each `task` that was left out, with the `reason`."""
    notes: tuple[str, ...] = ()
    """What else a reader must know."""

    @property
    def advice(self) -> str:
        """A sentence that says which figures to quote."""
        if self.only_a + self.only_b == 0:
            return "No pair differs, which does not prove them equal: see the cluster-aware bounds."
        if self.clusters == self.n:
            return "No two pairs share a template, so the tests agree; quote either."
        if self.clusters < MIN_CLUSTERS:
            few = plural(self.clusters, "template is", "templates are")
            return f"{few} too few for a claim beyond these very tasks."
        return "Pairs from one template are not independent: quote the cluster-aware figures."

    def to_dict(self) -> dict[str, Any]:
        """Give everything but `pairs` as plain values, ready to be written as JSON."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "pairs"}
        return values | {"dropped": self.dropped.to_dict("records"), "advice": self.advice}

    def __repr__(self) -> str:
        if self.pairs["a"].dtype == bool:
            test = "Exact McNemar"
            cells = (
                f"both {self.both}, only A {self.only_a}, only B {self.only_b}, "
                f"neither {self.neither}"
            )
        else:
            test = "Sign-flip over tasks"
            ties = self.both + self.neither
            cells = f"A higher {self.only_a}, B higher {self.only_b}, equal {ties}"
        lines = [
            f"{self.metric}: A = {self.a} ({self.rate_a:.3f}), B = {self.b} ({self.rate_b:.3f})",
            f"{plural(self.n, 'pair')}: {cells}",
            f"{test}: p = {self.p_value:.4g}, A - B = {self.difference:+.3f} "
            f"[{self.difference_low:+.3f}, {self.difference_high:+.3f}]",
            f"Cluster-aware, over {plural(self.clusters, 'template')}: "
            f"p = {self.cluster_p_value:.4g}, [{self.cluster_low:+.3f}, {self.cluster_high:+.3f}]",
            self.advice,
        ]
        if self.differences:
            lines.append(f"They differ in: {'; '.join(self.differences)}.")
        for reason, group in self.dropped.groupby("reason"):
            lines.append(f"Dropped {len(group)}, {reason}: {abridged(group['task'])}.")
        return "\n".join([*lines, *self.notes])


def tested(
    joined: Joined, a: str, b: str, metric: str, left_out: pd.DataFrame | None = None
) -> Comparison:
    """`left_out` has the `task` and `reason` of those that were dropped before the join."""
    usable = pd.isna(joined.reason)
    dropped = _table({"task": joined.task[~usable], "reason": joined.reason[~usable]})
    if left_out is not None:
        dropped = pd.concat([dropped, left_out], ignore_index=True)
    if not (n := int(usable.sum())):
        why = "; ".join(f"{n} {reason}" for reason, n in dropped["reason"].value_counts().items())
        if set(dropped["reason"]) == {f"not among {a}", f"not among {b}"}:
            why = "they share no task"
        raise NoPairsError(f"{a} and {b} have no pairs to compare ({why or 'no episodes'})")
    first, second = (side[usable] for side in joined.means)
    tries, templates = joined.tries[:, usable], joined.template[usable]
    single = metric not in COUNTS and tries.max() == 1
    cell = np.select([first > second, first < second, first != 0], [1, 2, 0], 3)
    both, only_a, only_b, neither = np.bincount(cell, minlength=4).tolist()
    cells = both, only_a, only_b, neither
    kind = bool if single else float
    pairs = {
        "task": joined.task[usable],
        "template": templates,
        "a": first.astype(kind),
        "b": second.astype(kind),
        "cell": np.array(_CELLS, object)[cell],
    }
    clusters = numbered(templates)

    def interval(units: Codes) -> tuple[float, float]:
        if metric in COUNTS:
            return mean_interval(first - second, np.ones(n), units)
        return clustered_difference(first, second, units, tries.sum(1).min())

    low, high = difference_interval(*cells) if single else interval(np.arange(n))
    together = interval(clusters)
    repeated = "Each side's tries of a task are averaged, so a task counts once."
    return Comparison(
        a,
        b,
        metric,
        n,
        *cells,
        rate_a=float(first.mean()),
        rate_b=float(second.mean()),
        difference=float((first - second).mean()),
        difference_low=float(low),
        difference_high=float(high),
        p_value=sign_flip_p(first - second),
        clusters=int(clusters.max()) + 1,
        cluster_p_value=sign_flip_p(np.bincount(clusters, first - second)),
        cluster_low=float(together[0]),
        cluster_high=float(together[1]),
        differences=(),
        pairs=_table(pairs),
        dropped=dropped,
        notes=(repeated,) if tries.max() > 1 else (),
    )


def _table(columns: dict[str, Any]) -> pd.DataFrame:
    """Each array keeps its type. Left to infer them, pandas takes longer than the tests do."""
    rows = pd.RangeIndex(len(columns["task"]))
    series = {name: pd.Series(each, rows, each.dtype, copy=False) for name, each in columns.items()}
    return pd.DataFrame(series, rows, copy=False)
