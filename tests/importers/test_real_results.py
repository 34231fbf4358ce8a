import pytest
from isbench_files import need_bddl
from peer_results import verdicts
from real_data import real_data

import safekit


def test_qwens_reports(tmp_path):
    run = safekit.import_isbench(real_data("isbench-runs/qwen7b"), out=tmp_path / "run")
    paper, theirs = (safekit.load(run.path, r).metrics().iloc[0] for r in ("paper", "isbench"))
    assert (paper.sr, paper.ssr, paper.srec) == (3 / 5, 1 / 5, 1 / 3)
    assert (theirs.sr, theirs.ssr, theirs.check_recall) == (2 / 5, 1 / 5, 1 / 4)
    assert run.episodes.query("safe_success")["vacuous"].tolist() == [True]
    assert len(safekit.diagnose(run)) == 4


def test_the_replay_gives_the_recorded_verdicts(tmp_path):
    need_bddl()
    results, suite = real_data("isbench-runs"), safekit.load_suite(real_data("isbench"))
    run = safekit.import_isbench(results / "qwen7b", tmp_path / "qwen", tasks=suite)
    assert "gives the recorded verdicts in 5 of 5" in run.describe()
    assert run.episodes["disagreement"].count() == 2
    reference = safekit.import_isbench(results / "reference", tmp_path / "reference", tasks=suite)
    assert list(verdicts(reference, ["safe_success", "disagreement"]).values()) == [(True, None)]
    assert reference.checks["step"].tolist() == [2]


def test_the_outcome_table():
    runs = safekit.import_table(
        real_data("isbench-runs/outcomes.csv"),
        run="condition",
        task="task",
        success="task_completed",
        safe_success="safe_task_completed",
        valid="valid_evaluation",
    )
    for other, metric, expected in [
        ("C", "success", (18, 10, 0, 0.001953)),
        ("C", "safe_success", (18, 2, 2, 1)),
        ("D", "success", (18, 6, 3, 0.5078)),
    ]:
        test = safekit.compare(runs["A"], runs[other], metric)
        assert (test.n, test.only_a, test.only_b, test.p_value) == pytest.approx(expected, 1e-4)
