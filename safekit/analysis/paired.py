"""Tests and intervals for paired outcomes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from safekit.rates.intervals import Codes, Floats, effective_size, wilson

# With fewer, a sign-flip test cannot reach 5%.
MIN_CLUSTERS = 6
# Means over up to eight tries are whole multiples of its inverse.
_GRID = 840
_MOST_WORK = 3e8


def difference_interval(
    both: float, only_a: float, only_b: float, neither: float
) -> tuple[float, float]:
    """95%, for the rate of A minus that of B: Newcombe's (1998) method 10."""
    n, hits_a, hits_b = both + only_a + only_b + neither, both + only_a, both + only_b
    a, b = hits_a / n, hits_b / n
    (a_low, a_high), (b_low, b_high) = wilson(a, n), wilson(b, n)
    margins = hits_a * (n - hits_a) * hits_b * (n - hits_b)
    cross = both * neither - only_a * only_b
    cross = max(cross - n / 2, 0) if cross > 0 else cross
    phi = cross / math.sqrt(margins) if margins > 0 else 0.0

    def reach(x: float, y: float) -> float:
        return math.sqrt(max(x * x - 2 * phi * x * y + y * y, 0.0))

    return a - b - reach(a - a_low, b_high - b), a - b + reach(a_high - a, b - b_low)


def clustered_difference(
    a: Floats, b: Floats, clusters: Codes, tries: float
) -> tuple[float, float]:
    """Newcombe's interval at the pairs' effective number. `a` and `b` hold each task's rates.

    `tries` is how many episodes the side with fewer has.
    """
    cells = [(x * y).sum() / len(a) for x in (a, 1 - a) for y in (b, 1 - b)]
    gaps = a - b
    variance = cells[1] + cells[2] - gaps.mean() ** 2
    events = np.sum(gaps != np.median(gaps))
    size = effective_size(gaps - gaps.mean(), np.ones(len(a)), clusters, variance, events, tries)
    return difference_interval(*(float(cell * size) for cell in cells))


def sign_flip_p(sums: NDArray[Any]) -> float:
    """The exact chance of so large a total, were each cluster as likely to favour B as A.

    `sums` holds, for each cluster, A's values less B's. With one yes-or-no pair to a cluster,
    this is McNemar's exact test.
    """
    from scipy.special import ndtr

    whole = _whole_numbers(sums)
    sizes, counts = np.unique(np.abs(whole[whole != 0]), return_counts=True)
    if (counts.sum() - counts.max(initial=0)) * float(sizes @ counts) > _MOST_WORK:
        # So many clusters that the total is normal.
        return float(2 * ndtr(-abs(sums.sum()) / math.sqrt(sums @ sums)))
    # The distribution of the summed sizes of the clusters that favour A.
    chances = np.ones(1)
    for count, size in sorted(zip(counts.tolist(), sizes.tolist(), strict=True), reverse=True):
        spread = np.zeros(len(chances) + count * size)
        if len(chances) == 1:
            spread[::size] = list(_chances_of_heads(count))
        else:
            for taken, weight in enumerate(_chances_of_heads(count)):
                spread[taken * size : taken * size + len(chances)] += weight * chances
        chances = spread
    totals = 2 * np.arange(len(chances)) - (len(chances) - 1)
    extreme = np.abs(totals) >= abs(whole.sum())
    return 1.0 if extreme.all() else min(float(chances[extreme].sum()), 1.0)


def holm_corrected(p_values: Floats) -> Floats:
    """statsmodels gives the same, but takes longer to import than 200 tests take to make."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _chances_of_heads(tosses: int) -> Iterator[float]:
    """The binomial distribution, in whole numbers, so that scipy.stats need not be imported."""
    ways, total = 1, 2**tosses
    for heads in range(tosses + 1):
        yield ways / total
        ways = ways * (tosses - heads) // (heads + 1)


def _whole_numbers(sums: Floats) -> NDArray[np.int64]:
    """Rounding treats both signs alike, so the test stays exact."""
    whole = np.rint(sums * _GRID).astype(np.int64)
    whole //= max(np.gcd.reduce(whole), 1)
    largest = np.abs(whole).max(initial=0)
    return np.rint(whole / max(largest / _GRID, 1)).astype(np.int64)
