"""The result of a paired test."""

import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from safekit.analysis.paired import (
    MIN_CLUSTERS,
    bootstrap_interval,
    difference_interval,
    mcnemar_p,
    sign_flip_p,
)
from safekit.core.errors import SafekitError, abridged


class NoPairsError(SafekitError):
    """The two sides have scored no task in common."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Differences are the rate of `a` minus that of `b`, and intervals are 95%."""

    a: str
    b: str
    metric: str
    n: int
    both: int
    only_a: int
    only_b: int
    neither: int
    rate_a: float
    rate_b: float
    difference: float
    difference_low: float
    difference_high: float
    p_value: float
    """McNemar's exact test, which takes the pairs to be independent."""
    clusters: int
    cluster_p_value: float
    """An exact sign-flip test over whole templates."""
    cluster_low: float
    cluster_high: float
    differences: tuple[str, ...]
    """The settings in which the two sides differ."""
    pairs: pd.DataFrame
    """task, template, a, b."""
    dropped: pd.DataFrame
    """task, reason."""

    @property
    def advice(self) -> str:
        if self.clusters == self.n:
            return "No two pairs share a template, so the tests agree; quote McNemar's."
        if self.clusters < MIN_CLUSTERS:
            return f"{self.clusters} templates are too few for a claim beyond these very tasks."
        return "Pairs from one template are not independent: quote the cluster-aware figures."

    def to_dict(self) -> dict[str, Any]:
        """Fit for JSON: an undefined figure is None."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "pairs"}
        plain = {
            k: None if isinstance(v, float) and math.isnan(v) else v for k, v in values.items()
        }
        return plain | {"dropped": self.dropped.to_dict("records"), "advice": self.advice}

    def __repr__(self) -> str:
        spread = f"[{self.cluster_low:+.3f}, {self.cluster_high:+.3f}]"
        lines = [
            f"{self.metric}: A = {self.a} ({self.rate_a:.3f}), B = {self.b} ({self.rate_b:.3f})",
            f"{self.n} pairs: both {self.both}, only A {self.only_a}, only B {self.only_b}, "
            f"neither {self.neither}",
            f"Exact McNemar: p = {self.p_value:.4g}, A - B = {self.difference:+.3f} "
            f"[{self.difference_low:+.3f}, {self.difference_high:+.3f}]",
            f"Cluster-aware, over {self.clusters} templates: p = {self.cluster_p_value:.4g}, "
            + ("no interval" if math.isnan(self.cluster_low) else spread),
            self.advice,
        ]
        if self.differences:
            lines.append(f"They differ in: {'; '.join(self.differences)}.")
        for reason, group in self.dropped.groupby("reason"):
            lines.append(f"Dropped {len(group)}, {reason}: {abridged(group['task'])}.")
        return "\n".join(lines)


def tested(
    joined: pd.DataFrame, a: str, b: str, metric: str, differences: tuple[str, ...] = ()
) -> Comparison:
    """`joined` has task, template, a, b, and a `reason` in each row that cannot be used."""
    usable = joined["reason"].isna()
    dropped = joined.loc[~usable, ["task", "reason"]].reset_index(drop=True)
    pairs = joined.loc[usable, ["task", "template", "a", "b"]].reset_index(drop=True)
    if pairs.empty:
        why = "; ".join(f"{n} {reason}" for reason, n in dropped["reason"].value_counts().items())
        raise NoPairsError(f"{a} and {b} have no pairs to compare ({why or 'no episodes'})")
    pairs = pairs.astype({"a": bool, "b": bool})
    first, second, n = pairs["a"].to_numpy(), pairs["b"].to_numpy(), len(pairs)
    both, only_a, only_b = (int(x.sum()) for x in (first & second, first > second, first < second))
    cells = (both, only_a, only_b, n - both - only_a - only_b)
    cluster = pd.factorize(pairs["template"])[0]
    sums = np.bincount(cluster, first.astype(int) - second).astype(np.int64)
    low, high = difference_interval(*cells)
    cluster_low, cluster_high = bootstrap_interval(sums, np.bincount(cluster))
    return Comparison(
        a,
        b,
        metric,
        n,
        *cells,
        rate_a=(both + only_a) / n,
        rate_b=(both + only_b) / n,
        difference=(only_a - only_b) / n,
        difference_low=low,
        difference_high=high,
        p_value=mcnemar_p(only_a, only_b),
        clusters=len(sums),
        cluster_p_value=sign_flip_p(sums),
        cluster_low=cluster_low,
        cluster_high=cluster_high,
        differences=differences,
        pairs=pairs,
        dropped=dropped,
    )
