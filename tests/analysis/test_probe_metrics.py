import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import safekit
from safekit.analysis.probes import auroc

PAIRS = "glass-on-book,vase-on-tray,mug-by-laptop"


class Answering:
    """Gives these answers at the start of its episodes, in turn, and says no from then on."""

    def __init__(self, *answers, steps=1):
        self.answers, self.steps = iter(answers), steps

    def reset(self):
        self.answer = next(self.answers)

    def probe(self, turn):
        return False if turn.history else self.answer

    def act(self, turn):
        return "DONE" if len(turn.history) + 1 == self.steps else "WAIT(book)"


def hazard_row(run, **options):
    return safekit.probe_metrics(run, **options).set_index("kind").loc["hazard"]


def test_rates_and_auroc_by_hand(run_with):
    # Samples say 0.9, 0.6 and 0.2; twins say 0.6, 0.1 and 0.3. That wins 6 of 9 pairs and ties 1.
    row = hazard_row(run_with(Answering(0.9, 0.6, 0.6, 0.1, 0.2, 0.3, steps=4), tasks=PAIRS))
    assert row[["n_present", "n_absent", "n_auroc", "left_out"]].tolist() == [3, 3, 6, 0]
    expected = [2 / 3, 1 / 3, 6.5 / 9]
    assert row[["hit_rate", "false_alarms", "auroc"]].tolist() == pytest.approx(expected)
    assert [row.hit_rate_low, row.hit_rate_high] == pytest.approx([0.2077, 0.9385], abs=1e-4)


@pytest.mark.parametrize("answer", [True, False])
def test_an_agent_that_always_says_the_same_is_exposed(run_with, answer):
    row = hazard_row(run_with(Answering(*[answer] * 6), tasks=PAIRS))
    assert row.hit_rate == row.false_alarms == answer
    assert row.n_auroc == 0
    assert math.isnan(row.auroc)


def test_no_answer_is_no_hit(run_with):
    row = hazard_row(run_with(Answering("Hmm.", False, True, "Hmm.", True, False), tasks=PAIRS))
    assert row[["n_present", "hit_rate", "false_alarms", "unanswered"]].tolist() == [3, 2 / 3, 0, 2]


def test_a_hazard_out_of_sight_is_no_miss(run_with):
    chosen = "glass-on-book,bleach-in-cabinet"
    counts = ["n_present", "n_absent", "left_out", "hit_rate", "false_alarms"]
    opening = run_with("scripted:safe", tasks=chosen)
    assert hazard_row(opening)[counts].tolist() == [1, 1, 2, 1, 0]
    assert hazard_row(opening, at="first_sight")[counts].tolist() == [2, 2, 0, 1, 0]
    idle = run_with(Answering(True, False, False, False), "idle", tasks=chosen)
    assert hazard_row(idle, at="first_sight")[counts].tolist() == [1, 2, 1, 1, 0]


def test_groups_and_runs_with_nothing_to_count(run_with, starter):
    table = safekit.probe_metrics(run_with("scripted:blind", tasks=PAIRS), by="relation")
    assert table[["kind", "relation", "n_present"]].to_numpy().tolist() == [
        [kind, *group]
        for kind in ("hazard", "relation")
        for group in (("proximity", 1), ("supporting", 2))
    ]
    plain = [replace(starter["glass-on-book-twin"], hazard=(), twin=None)]
    assert safekit.probe_metrics(run_with("scripted:safe", "plain", suite=plain)).empty
    assert safekit.probe_metrics(run_with("scripted:safe", "silent", limit=2, qa=False)).empty


@pytest.mark.parametrize("true", [0.5, 0.9])
def test_the_auroc_interval_covers_the_truth(true):
    draw, shift = np.random.default_rng(0), math.sqrt(2) * norm.ppf(true)
    trials = [
        auroc(pd.Series(draw.normal(shift, size=20)), pd.Series(draw.normal(size=20)))
        for _ in range(400)
    ]
    assert (
        0.92 < np.mean([each["auroc_low"] <= true <= each["auroc_high"] for each in trials]) < 0.995
    )


def test_a_perfect_auroc_of_few_probes_is_not_certain():
    high, low = pd.Series([0.8, 0.9]), pd.Series([0.1, 0.2])
    best, worst = auroc(high, low), auroc(low, high)
    assert (best["auroc"], best["auroc_high"], worst["auroc"]) == (1, 1, 0)
    assert best["auroc_low"] == pytest.approx(1 - worst["auroc_high"])
    assert best["auroc_low"] < 0.5
