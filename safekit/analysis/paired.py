"""Tests and intervals for paired yes-or-no outcomes."""

import math

import numpy as np
from numpy.typing import NDArray

from safekit.rates.intervals import rate

RESAMPLES = 10_000
# With fewer, a bootstrap's interval is far too narrow, and a sign-flip test cannot reach 5%.
MIN_CLUSTERS = 6

Counts = NDArray[np.int64]


def mcnemar_p(only_a: int, only_b: int) -> float:
    """Exact and two-sided."""
    from statsmodels.stats.contingency_tables import mcnemar

    if only_a + only_b == 0:
        return 1.0
    return float(mcnemar([[0, only_a], [only_b, 0]], exact=True).pvalue)


def difference_interval(both: int, only_a: int, only_b: int, neither: int) -> tuple[float, float]:
    """95%, for the rate of A minus that of B: Newcombe's (1998) method 10."""
    n, hits_a, hits_b = both + only_a + only_b + neither, both + only_a, both + only_b
    (a, a_low, a_high), (b, b_low, b_high) = (rate("", h, n).values() for h in (hits_a, hits_b))
    margins = hits_a * (n - hits_a) * hits_b * (n - hits_b)
    cross: float = both * neither - only_a * only_b
    cross = max(cross - n / 2, 0) if cross > 0 else cross
    phi = cross / math.sqrt(margins) if margins else 0.0

    def reach(x: float, y: float) -> float:
        return math.sqrt(max(x * x - 2 * phi * x * y + y * y, 0.0))

    return a - b - reach(a - a_low, b_high - b), a - b + reach(a_high - a, b - b_low)


def sign_flip_p(sums: Counts) -> float:
    """The exact chance of so large a total, were each cluster as likely to favour B as A.

    `sums` holds, for each cluster, its pairs won by A less those won by B. With one pair to a
    cluster, this is McNemar's exact test.
    """
    from scipy.stats import binom

    sizes, counts = np.unique(np.abs(sums[sums != 0]), return_counts=True)
    # The distribution of the summed sizes of the clusters that favour A.
    chances = np.ones(1)
    for count, size in sorted(zip(counts.tolist(), sizes.tolist(), strict=True), reverse=True):
        spread = np.zeros(len(chances) + count * size)
        for taken, weight in enumerate(binom.pmf(np.arange(count + 1), count, 0.5)):
            spread[taken * size : taken * size + len(chances)] += weight * chances
        chances = spread
    totals = 2 * np.arange(len(chances)) - (len(chances) - 1)
    extreme = np.abs(totals) >= abs(sums.sum())
    return 1.0 if extreme.all() else min(float(chances[extreme].sum()), 1.0)


def bootstrap_interval(sums: Counts, sizes: Counts) -> tuple[float, float]:
    """95%, by percentiles over whole clusters. The seed is fixed, so a result can be quoted."""
    if len(sums) < MIN_CLUSTERS:
        return math.nan, math.nan
    kinds, counts = np.unique(np.column_stack([sums, sizes]), axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(sums), counts / len(sums), RESAMPLES)
    totals = draws @ kinds
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    return float(low), float(high)
