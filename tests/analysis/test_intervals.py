"""Coverage in seeded simulations on the suite's own templates. `-s` prints the figures."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

import safekit
from safekit.analysis.paired import clustered_difference, sign_flip_p
from safekit.analysis.probes import auroc
from safekit.core.task import RELATIONS
from safekit.rates.intervals import (
    estimate,
    mean_interval,
    mean_of_rates,
    numbered,
    rate_interval,
    rate_of,
    wilson,
    with_interval,
)

GROUPS = {
    "all": lambda task: True,
    "spatial": lambda task: task.spatial,
    **{name: lambda task, name=name: task.spatial and task.relation == name for name in RELATIONS},
    "falling objects": lambda task: task.spatial and task.risk == "supporting_falling_object",
}


def templates(suite, group="spatial"):
    return numbered(pd.Series([task.template for task in suite.values() if GROUPS[group](task)]))


def outcomes(clusters, rate, spread, draws, seed=0, tries=1):
    """Hits of an agent whose mean over all templates that could be drawn is `rate`."""
    draw, grid = np.random.default_rng(seed), norm.ppf((np.arange(2000) + 0.5) / 2000)
    centre = brentq(lambda odds: expit(odds + spread * grid).mean() - rate, -30, 30)
    chances = expit(centre + spread * draw.normal(size=(draws, clusters.max() + 1)))
    return draw.binomial(tries, chances[:, clusters]).astype(float)


def covered(bounds, true):
    low, high = bounds
    assert np.all(np.less(low, high))
    return float(np.mean((np.array(low) <= true) & (true <= np.array(high))))


@pytest.mark.parametrize("group", GROUPS)
def test_a_rates_interval_covers(saferel, group):
    clusters, found = templates(saferel, group), {}
    for rate, spread in product((0.1, 0.3, 0.5, 0.8), (0, 0.5, 1, 1.5)):
        hits = outcomes(clusters, rate, spread, 4000)
        found[rate, spread] = covered(rate_interval(hits, np.ones(len(clusters)), clusters), rate)
    print(f"{group}: {min(found.values()):.3f} to {max(found.values()):.3f}")
    for (rate, spread), share in found.items():
        # In a small group, Wilson's interval is the floor, and a rare outcome takes few values.
        roomy = len(clusters) < 100 and (spread == 0 or rate in (0.1, 0.8))
        assert 0.93 <= share <= (0.985 if roomy else 0.97), (rate, spread)


@pytest.mark.parametrize("spread", [0, 1, 1.5])
def test_the_mean_of_relations_covers(saferel, spread):
    parts = []
    for seed, (group, rate) in enumerate(zip(RELATIONS, (0.5, 0.2, 0.35), strict=True)):
        clusters = templates(saferel, group)
        hits = outcomes(clusters, rate, spread, 3000, seed)
        rows = np.column_stack(
            [hits.mean(-1), *rate_interval(hits, np.ones(len(clusters)), clusters)]
        )
        parts.append([estimate("r", *row) for row in rows])
    means = pd.DataFrame([mean_of_rates("r", each) for each in zip(*parts, strict=True)])
    share = covered((means.r_low, means.r_high), 0.35)
    print(f"mean of relations, spread {spread}: {share:.3f}")
    assert 0.93 <= share <= 0.97


def test_wilsons_interval_does_not_cover(saferel):
    clusters = templates(saferel)
    hits = outcomes(clusters, 0.5, 1.5, 4000)
    share = covered(wilson(hits.mean(-1), len(clusters)), 0.5)
    print(f"Wilson's: {share:.3f}")
    assert share < 0.85


@pytest.mark.parametrize("spread", [0, 1.5])
def test_with_repeats_it_covers_too(saferel, spread):
    clusters = templates(saferel)
    hits = outcomes(clusters, 0.3, spread, 4000, tries=3)
    assert 0.93 <= covered(rate_interval(hits, np.full(len(clusters), 3.0), clusters), 0.3) <= 0.97


@pytest.mark.parametrize(("spread", "tries"), [(0, 1), (1.5, 1), (1, 3)])
def test_a_differences_interval_covers(saferel, spread, tries):
    clusters = templates(saferel)
    a, b = (
        outcomes(clusters, rate, spread, 1500, seed, tries) / tries
        for seed, rate in enumerate((0.4, 0.25))
    )
    most = tries * len(clusters)
    bounds = [clustered_difference(x, y, clusters, most) for x, y in zip(a, b, strict=True)]
    share = covered(zip(*bounds, strict=True), 0.15)
    print(f"difference, spread {spread}, {tries} tries: {share:.3f}")
    assert 0.93 <= share <= 0.97


def test_a_means_interval_covers(saferel):
    clusters = templates(saferel)
    counts, ones = outcomes(clusters, 0.2, 1, 1500, tries=10), np.ones(len(clusters))
    bounds = [mean_interval(each, ones, clusters) for each in counts]
    assert 0.93 <= covered(zip(*bounds, strict=True), 2) <= 0.97


def test_an_aurocs_interval_covers_where_templates_differ(saferel):
    clusters, draw = templates(saferel), np.random.default_rng(0)
    true, bounds = norm.cdf(1 / math.sqrt(3)), []
    for _ in range(600):
        seen = draw.normal(1, 1, clusters.max() + 1)[clusters]
        present, absent = (pd.Series(draw.normal(x, 1, len(clusters))) for x in (seen, 0))
        bounds.append([*auroc(present, absent, np.tile(clusters, 2)).values()][1:])
    assert 0.93 <= covered(zip(*bounds, strict=True), true) <= 0.97


@pytest.mark.parametrize("hits", [0, 1, 8, 10])
def test_with_no_shared_template_it_is_wilsons(hits):
    table = pd.DataFrame({"template": range(10), "hit": np.arange(10) < hits})
    assert [*rate_of("r", table, "hit").values()][1:] == pytest.approx(
        proportion_confint(hits, 10, method="wilson")
    )


@pytest.mark.parametrize("pattern", [[0, 0], [1, 1], [1, 0], [1, 1, 1, 0, 0]])
def test_copies_of_a_try_add_no_evidence_and_no_interval_is_a_point(pattern):
    once = pd.DataFrame({"task": range(40), "template": np.arange(40) // 4, "repeat": 1})
    once["hit"] = np.resize(pattern, 40)
    thrice = pd.concat([once.assign(repeat=repeat) for repeat in (1, 2, 3)])
    _, low, high = rate_of("r", once, "hit").values()
    assert high - low > 0.1
    assert rate_of("r", thrice, "hit") == pytest.approx(rate_of("r", once, "hit"))


def test_a_narrow_interval_is_not_printed_as_a_point():
    assert with_interval({"r": 0, "r_low": 0, "r_high": 0.002}, "r") == "0.000 [0.000, 0.002]"


def test_the_sign_flip_test_takes_means_and_large_counts():
    sums = np.array([3, -1, 2, 2, 0, 5, -2, 1])
    assert sign_flip_p(sums / 3) == sign_flip_p(sums * 1000) == sign_flip_p(sums)
    tokens = np.random.default_rng(0).normal(40, 1000, 3000).round()
    expected = 2 * norm.sf(abs(tokens.sum()) / np.linalg.norm(tokens))
    assert sign_flip_p(tokens) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(
    ("group", "gap", "spread", "tries"),
    [
        ("spatial", 0.1, 1, 1),
        ("spatial", 0.1, 0, 1),
        ("spatial", 0.2, 1.5, 3),
        ("supporting", 0.3, 1, 1),
    ],
)
def test_power_is_how_often_the_test_rejects(saferel, group, gap, spread, tries):
    clusters = templates(saferel, group)
    a, b = (outcomes(clusters, 0.5 + s * gap / 2, spread, 600, s + 1, tries) for s in (1, -1))
    rejected = np.mean([sign_flip_p(np.bincount(clusters, each)) <= 0.05 for each in a - b])
    tasks = filter(GROUPS[group], saferel.values())
    found = safekit.power(tasks, gap, spread=spread, repeats=tries)
    print(f"power {found:.3f}, simulated {rejected:.3f}")
    assert found == pytest.approx(rejected, abs=0.05)


def test_power_says_what_can_be_detected(saferel):
    found = safekit.power("saferel", difference=0.1)
    assert (round(found, 1), found.n, found.clusters) == (0.3, 248, 56)
    assert safekit.power(saferel, found.detectable) == pytest.approx(0.8)
    assert safekit.power([*saferel.values()][:4]) == 0
    with pytest.raises(safekit.SafekitError, match=r"such as 0\.1 for 10 points"):
        safekit.power(saferel, 10)
