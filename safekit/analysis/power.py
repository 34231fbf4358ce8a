"""What difference a suite can detect, given its templates."""

import math
from collections import Counter

import numpy as np

from safekit.analysis.paired import MIN_CLUSTERS
from safekit.core.counts import plural
from safekit.core.errors import SafekitError
from safekit.rates.intervals import Floats
from safekit.runs.run import Run
from safekit.suite.selection import SuiteSource, named_suite

ENOUGH = 0.8


class Power(float):
    """The chance that `compare` finds a true difference at the 5% level. It is a number."""

    difference: float
    detectable: float
    """The least difference that is found 80% of the time; NaN if none is."""
    n: int
    clusters: int

    def __repr__(self) -> str:
        least = "No difference is" if math.isnan(self.detectable) else f"{self.detectable:.2f} is"
        return (
            f"Power {self:.2f} for a difference of {self.difference:g}, with "
            f"{plural(self.n, 'task')} in {plural(self.clusters, 'template')}. "
            f"{least} found {ENOUGH:.0%} of the time."
        )


def power(
    suite: SuiteSource | Run = "saferel",
    difference: float = 0.1,
    *,
    rate: float = 0.5,
    spread: float = 1.0,
    repeats: int = 1,
) -> Power:
    """Work out the chance that `compare` would find a true difference between two agents.

    The test is the cluster-aware one, at the 5% level. It is made on the suite's spatial samples,
    or on all of its tasks if none is spatial.

    Args:
        suite: A suite, or a run whose suite is meant.
        difference: How far apart the two true rates lie. 0.1 is ten points.
        rate: The midpoint of the two rates.
        spread: How much easier or harder an agent finds each template, as the standard deviation
            of a normal distribution in log odds.
        repeats: How often each task is tried.

    Returns:
        The chance, as a float. Its attribute `detectable` is the least difference that is found
            80% of the time. `n` and `clusters` count the tasks and their templates.
    """
    from scipy.optimize import brentq

    widest = 2 * min(rate, 1 - rate)
    if not 0 < abs(difference) < widest:
        raise SafekitError(
            f"two rates around {rate:g} cannot lie {difference:g} apart; give the rate and the "
            "difference as shares, such as 0.1 for 10 points"
        )
    if not 0 <= spread <= 10 or repeats < 1:
        raise SafekitError("spread goes from 0 to 10 logits, and repeats from 1 upward")
    tasks = [*(suite.tasks if isinstance(suite, Run) else named_suite(suite)[1]).values()]
    counted = [task for task in tasks if task.spatial] or tasks
    sizes = np.array([*Counter(task.template for task in counted).values()], float)

    def chance(gap: float) -> float:
        return _chance(sizes * repeats, rate, gap, spread)

    result, most = Power(chance(abs(difference))), widest - 1e-6
    result.difference, result.n, result.clusters = difference, len(counted), len(sizes)
    reachable = chance(most) > ENOUGH
    result.detectable = brentq(lambda x: chance(x) - ENOUGH, 0, most) if reachable else math.nan
    return result


def _chance(sizes: Floats, rate: float, gap: float, spread: float) -> float:
    """The sign-flip test is close to a t-test on the templates' totals."""
    from scipy import stats

    if len(sizes) < MIN_CLUSTERS:
        return 0.0
    between, within = np.sum([_variances(rate + s * gap / 2, spread) for s in (1, -1)], axis=0)
    noise = between * (sizes @ sizes) + within * sizes.sum()
    # Unequal templates also differ in how much of the gap each adds to the total.
    seen = noise + gap**2 * len(sizes) * sizes.var()
    # Totals are whole numbers, so an exact test needs one more of them than a smooth one.
    bar = stats.t.ppf(0.975, len(sizes) - 1) * math.sqrt(seen) + 0.5
    shifts = np.array([1, -1]) * gap * sizes.sum()
    return float(stats.norm.sf((bar - shifts) / math.sqrt(noise)).sum())


def _variances(rate: float, spread: float) -> tuple[float, float]:
    """Between templates and within one, for an agent with this mean rate."""
    from scipy.optimize import brentq
    from scipy.special import expit

    points, weights = np.polynomial.hermite_e.hermegauss(60)
    weights = weights / weights.sum()
    centre = brentq(lambda odds: weights @ expit(odds + spread * points) - rate, -200, 200)
    between = float(weights @ (expit(centre + spread * points) - rate) ** 2)
    return between, rate * (1 - rate) - between
