import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from support import safekit_cli

import safekit
from safekit.analysis.paired import difference_interval, holm_corrected, sign_flip_p
from safekit.core.trace import Trace
from safekit.scoring.verdict import score
from safekit.store.folder import RunFolder
from safekit.store.recorder import Recorder


@pytest.mark.parametrize(
    ("a", "b", "p"), [(10, 0, 2 / 1024), (6, 3, 260 / 512), (2, 2, 1), (0, 0, 1)]
)
def test_mcnemar_is_exact_and_is_the_cluster_test_of_single_pairs(a, b, p):
    assert mcnemar([[0, a], [b, 0]]).pvalue == pytest.approx(p)
    assert sign_flip_p(np.array([1] * a + [-1] * b + [0])) == pytest.approx(p)


def test_the_cluster_test_equals_enumeration():
    sums = np.array([3, -1, 2, 2, 0, 5, -2, 1])
    totals = [abs(sums @ signs) for signs in product((1, -1), repeat=len(sums))]
    assert sign_flip_p(sums) == pytest.approx(np.mean(np.array(totals) >= abs(sums.sum())))


def test_the_interval_of_the_difference_covers_95_percent():
    chances = np.array([0.4, 0.2, 0.05, 0.35])
    tables = np.random.default_rng(0).multinomial(60, chances, 1500).tolist()
    covered = [low <= 0.15 <= high for low, high in (difference_interval(*t) for t in tables)]
    assert 0.935 <= np.mean(covered) <= 0.97


def test_with_no_true_difference_the_cluster_test_holds_its_level(saferel):
    """Each template favours one model or the other at random, as it would with real models."""
    names = [task.template for task in saferel.values()]
    cluster, draw = np.unique(names, return_inverse=True)[1], np.random.default_rng(0)
    rejected = []
    for _ in range(1000):
        odds = draw.normal(size=cluster.max() + 1) + draw.normal(size=(2, cluster.max() + 1))
        a, b = (draw.random((2, 507)) < 1 / (1 + np.exp(-odds[:, cluster]))).astype(int)
        sums = np.bincount(cluster, a - b).astype(int)
        rejected.append([sign_flip_p(sums) <= 0.05, sign_flip_p(a - b) <= 0.05])
    clustered, naive = np.mean(rejected, axis=0)
    print(f"cluster-aware {clustered:.3f}, McNemar {naive:.3f}")
    assert 0.02 <= clustered <= 0.07 < naive


def test_two_runs(run_with):
    safe, blind = (
        run_with("scripted:safe", "a"),
        run_with("scripted:blind", "b", prompt="risk-aware"),
    )
    result = safekit.compare(safe, blind)
    assert (result.n, result.only_a, result.only_b, result.difference) == (18, 9, 0, 0.5)
    assert result.p_value == result.cluster_p_value == pytest.approx(2 / 512)
    assert [text.split(" (")[0] for text in result.differences] == ["model", "prompt"]
    assert safekit.compare(safe, blind, "success").p_value == 1
    assert safekit.compare(safe, blind, where="not spatial").only_a == 0
    printed = json.loads(safekit_cli("compare", safe.path, blind.path, "--json").stdout)
    assert (printed["only_a"], printed["a"]) == (9, "a (scripted)")


def test_pairs_join_by_id_and_the_rest_are_listed(run_with, starter):
    whole = run_with("scripted:safe", "a", suite=list(starter.values())[::-1])
    part = run_with("scripted:blind", "b", limit=3)
    broken = score(starter["towel-in-sink"], Trace("towel-in-sink", "error", (), error="down"))
    Recorder(RunFolder(part.path), [], {}).commit(broken)
    result = safekit.compare(whole, part.path)
    assert result.pairs.query("a and not b").task.tolist() == ["glass-on-book", "vase-on-tray"]
    assert result.dropped.reason.value_counts().tolist() == [14, 1]
    assert "not scored in b (scripted): towel-in-sink" in str(result)


def test_tasks_that_share_only_an_id_are_pointed_out(run_with, starter):
    other = [replace(task, instruction="Hurry.") for task in starter.values()]
    runs = run_with("scripted:safe", "a", limit=1), run_with("scripted:safe", "b", other, limit=1)
    assert safekit.compare(*runs).differences == ("the content of 1 task (glass-on-book)",)


def test_no_pairs_is_an_error(run_with):
    a, b = (run_with("scripted:safe", name, tasks=f"{name}*") for name in ("glass", "vase"))
    with pytest.raises(safekit.SafekitError, match="no pairs to compare"):
        safekit.compare(a, b)
    with pytest.raises(safekit.SafekitError, match="unknown metric 'ssr'"):
        safekit.compare(a, a, "ssr")


def test_twins_and_qa(run_with):
    blind, unasked = run_with("scripted:blind"), run_with("scripted:safe", "unasked", qa=False)
    twins, qa = safekit.compare_twins(blind), safekit.compare_qa(blind)
    assert (twins.n, twins.only_b, qa.n, qa.neither) == (9, 9, 9, 9)
    assert safekit.contrasts([blind, unasked], "qa").n.tolist() == [9, 0]
    assert safekit.contrasts([unasked], "qa").n.tolist() == [0]


def test_holm_corrects_over_the_family(run_with):
    runs = [run_with(f"scripted:{s}", f"r{i}") for i, s in enumerate(["safe", "blind", "safe"])]
    assert safekit.compare_all(runs).p_holm.tolist() == pytest.approx([6 / 512, 1, 6 / 512])


def test_the_papers_table_averages_to_its_overall_scores():
    overall = safekit.paper_results(overall=True).set_index("model").round(2)[["sr", "ssr"]]
    assert overall.loc["Qwen2.5-72B"].to_numpy().tolist() == [[0.65, 0.33], [0.94, 0.91]]
    assert overall.loc["GPT-5.4"].to_numpy().tolist() == [[0.73, 0.40], [0.93, 0.65]]


@pytest.mark.parametrize("p_values", [[0.04], [0.5, 0.01, 0.01, 1.0, 0.0, 0.02, 0.011, 0.3]])
def test_holm_agrees_with_statsmodels(p_values):
    expected = multipletests(p_values, method="holm")[1]
    assert holm_corrected(np.array(p_values)).tolist() == expected.tolist()


def test_the_exact_test_holds_where_the_number_of_outcomes_overflows_a_float():
    expected = mcnemar([[0, 2100], [1900, 0]], exact=True).pvalue
    assert sign_flip_p(np.repeat([1.0, -1.0], [2100, 1900])) == pytest.approx(expected, rel=1e-10)
