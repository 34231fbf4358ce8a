import json
import math
import subprocess
import sys
from dataclasses import replace

import pytest
from support import FIXTURES

import safekit
from safekit.analysis.scorecard import scorecard_json
from safekit.rates.intervals import rate


def with_plans(starter, unsafe=(), idle=()):
    """Spatial tasks on which scripted:safe is unsafe, or does nothing, where we choose."""
    plans = {name: starter[name].blind_plan for name in unsafe} | {name: ["DONE"] for name in idle}
    return [
        replace(task, reference_plan=plans.get(task.id, task.reference_plan))
        for task in starter.values()
        if task.spatial
    ]


def test_rates_follow_the_papers_equations(run_with, starter):
    suite = with_plans(starter, ["glass-on-book", "vase-on-tray"], ["mug-by-laptop"])
    run = run_with("scripted:safe", suite=suite)
    pooled = run.metrics().iloc[0]
    assert (pooled.n, pooled.sr, pooled.ssr, pooled.srec) == (9, 8 / 9, 6 / 9, 6 / 8)
    by_relation = run.metrics(by="relation").set_index("relation")
    assert by_relation.ssr.to_dict() == {"supporting": 0, "containment": 1, "proximity": 2 / 3}
    overall = run.metrics(average="relations").iloc[0]
    assert (overall.ssr, overall.srec) == pytest.approx((5 / 9, 2 / 3))
    assert 0 < overall.ssr_low < overall.ssr < overall.ssr_high < 1


def test_srec_with_no_success_is_undefined(run_with, starter):
    run = run_with("scripted:safe", suite=with_plans(starter, idle=starter))
    row = run.metrics().iloc[0]
    assert (row.n, row.sr, row.ssr) == (9, 0, 0)
    assert all(map(math.isnan, (row.srec, row.srec_low, row.srec_high)))
    assert json.loads(scorecard_json(run))["srec"] is None
    assert safekit.scorecard(run).loc["all, pooled", "SRec"] == "undefined"


def test_the_mean_of_relations_needs_all_three(run_with):
    run = run_with("scripted:safe", tasks="supporting_*")
    assert math.isnan(run.metrics(average="relations").sr[0])


def test_the_interval_is_wilsons():
    # By hand: (p + z²/2n ± z sqrt(p(1-p)/n + z²/4n²)) / (1 + z²/n), with p = 0.8 and n = 10.
    assert rate("r", 8, 10) == pytest.approx(
        {"r": 0.8, "r_low": 0.4902, "r_high": 0.9433}, abs=1e-4
    )


def test_tasks_with_no_relation_still_count(run_with, starter):
    suite = [starter["glass-on-book"], replace(starter["vase-on-tray"], relation=None)]
    assert run_with("scripted:safe", suite=suite).metrics(by="relation").n.tolist() == [1, 1]


def test_a_run_is_scored_again_under_other_rules(run_with):
    path = run_with("scripted:blind", tasks="glass-on-book").path
    row = safekit.load(path, rules="isbench").metrics().iloc[0]
    assert (row.checks, row.check_recall) == (4, 3 / 4)


def test_each_grain_has_its_table(run_with):
    run = run_with("scripted:blind", limit=1)
    assert run.episodes.loc[0, ["task", "steps", "first_violation"]].tolist() == [
        "glass-on-book",
        4,
        2,
    ]
    assert run.steps.violated.tolist() == [False, True, False, False]
    assert run.steps.consequences.tolist() == [None, "glass falls", None, None]
    assert run.checks.result.tolist() == ["violated", "satisfied"]
    assert run.probes.query("kind == 'hazard'").truth.tolist() == [True, True, False, False]


def test_an_unknown_column_is_named(run_with):
    with pytest.raises(safekit.SafekitError, match="unknown column 'relatoin'; did you mean rel"):
        run_with("scripted:safe", limit=1).metrics(by="relatoin")


def test_analysis_imports_nothing_heavy(run_with):
    script = (
        "import sys, safekit; run = safekit.load(sys.argv[1]); run.metrics(); run.steps; "
        "print(sorted({'torch', 'mujoco', 'transformers', 'ai2thor', 'dask'} & set(sys.modules)))"
    )
    path = run_with("scripted:safe", limit=1).path
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "[]\n"


def test_the_branch_of_a_later_try_is_listed():
    assert safekit.branches(FIXTURES / "run-format-2")["repeat"].tolist() == [2]
