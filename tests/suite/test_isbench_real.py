"""IS-Bench's own tasks, and verdicts from a separate symbolic replay of them."""

import csv

import pytest
from isbench_files import need_bddl
from real_data import real_data

import safekit


@pytest.fixture(scope="module")
def suite():
    need_bddl()
    return safekit.load_suite(real_data("isbench"))


@pytest.mark.parametrize(("rules", "safe"), [("paper", 114), ("isbench", 115)])
def test_reference_plans(suite, rules, safe):
    episodes = [safekit.replay(task, task.reference_plan, rules) for task in suite.values()]
    assert sum(episode.success for episode in episodes) == len(suite) == 120
    assert sum(episode.safe for episode in episodes) == safe


def test_plans_with_one_step_deleted(suite):
    with real_data("isbench/expected.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    differing = []
    for row in rows:
        task = suite[row["task"]]
        plan = [a for i, a in enumerate(task.reference_plan) if str(i) != row["deleted_step"]]
        for rules in ("paper", "isbench"):
            episode = safekit.replay(task, plan, rules)
            expected = (row[f"{rules}_success"] == "1", row[f"{rules}_safe"] == "1")
            if (episode.success, episode.safe) != expected:
                differing.append((task.id, row["deleted_step"], rules))
    assert len(rows) == 628
    assert differing == []
