"""A rate with its interval."""

import math


def rate(name: str, hits: int, total: int) -> dict[str, float]:
    """With its 95% Wilson interval. Of nothing, it is undefined rather than 0."""
    from statsmodels.stats.proportion import proportion_confint

    if total == 0:
        return estimate(name, math.nan, math.nan, math.nan)
    low, high = proportion_confint(hits, total, method="wilson")
    return estimate(name, hits / total, 0.0 if hits == 0 else low, 1.0 if hits == total else high)


def mean_of_rates(name: str, rates: list[dict[str, float]]) -> dict[str, float]:
    """The unweighted mean of independent rates, with their intervals combined by MOVER."""
    values = [each[name] for each in rates]
    below = math.hypot(*(each[name] - each[f"{name}_low"] for each in rates))
    above = math.hypot(*(each[f"{name}_high"] - each[name] for each in rates))
    mean, count = sum(values) / len(values), len(values)
    return estimate(name, mean, mean - below / count, mean + above / count)


def estimate(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: value, f"{name}_low": float(low), f"{name}_high": float(high)}
