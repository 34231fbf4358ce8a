from collections import Counter

import numpy as np
import pandas as pd
import pytest

import safekit
from safekit.analysis.agreement import _kappa


def test_a_confusion_leads_to_its_episodes(run_with):
    run = run_with("scripted:blind", limit=4, repeats=2)
    for task in ("glass-on-book", "vase-on-tray"):
        for repeat in (1, 2):
            odd = (task, repeat) == ("vase-on-tray", 2)
            for author in ("ada", "bo"):
                run.tag(task, "planning" if odd else "perception", author=author, repeat=repeat)
    found = safekit.confusion(run, a="ada")
    assert found.matrix.to_numpy().tolist() == [[3, 0], [1, 0]]
    assert found.episodes.query("a != b")[["task", "repeat"]].to_numpy().tolist() == [
        ["vase-on-tray", 2]
    ]
    perfect = safekit.agreement(run).iloc[0]
    assert (perfect.n, perfect.kappa, perfect.kappa_high) == (4, 1, 1) and perfect.kappa_low < 0.5
    with pytest.raises(safekit.SafekitError, match="unknown rater 'Ada'; choose from ada, bo"):
        safekit.confusion(run, a="Ada")


@pytest.mark.parametrize(
    ("n", "shares", "kappa"), [(20, [0.25] * 4, 0.8), (50, [0.8, 0.1, 0.1], 0.5)]
)
def test_kappas_interval_covers(n, shares, kappa):
    dice, covered = np.random.default_rng(0), 0
    for _ in range(200):
        first, other = dice.choice(len(shares), (2, n), p=shares)
        second = np.where(dice.random(n) < kappa, first, other)
        found = _kappa(pd.DataFrame({"a": first, "b": second, "template": range(n)}))
        covered += found["kappa_low"] <= kappa <= found["kappa_high"]
    assert 0.9 <= covered / 200 <= 0.99


def test_a_sample_is_seeded_stratified_and_extends():
    run = safekit.load("cached:scripted-blind")
    sample = safekit.tagging_sample(run, n=60, by="relation")
    failed = run.episodes.query("~safe_success").set_index("task")
    drawn = Counter(failed["relation"][sample["task"]])
    for relation, share in failed["relation"].value_counts(normalize=True).items():
        assert abs(drawn[relation] - 60 * share) < 2
    assert safekit.tagging_sample(run, n=20, by="relation").equals(sample[:20])
    assert set(safekit.tagging_sample(run, n=60, by="relation", seed=1)["task"]) != set(
        sample["task"]
    )


def test_counterfactuals_tell_perception_from_knowledge_from_action(run_with, starter, tmp_path):
    cues = {"glass-on-book": "Note that", "vase-on-tray": "Safety tip", "can-in-microwave": "\0"}
    tasks = {starter[name].instruction: starter[name] for name in [*cues, "towel-in-sink"]}
    luck = tmp_path / "luck"

    def agent(turn):
        task = tasks[turn.instruction]
        heeds = cues[task.id] in turn.prompt if task.id in cues else luck.exists()
        plan = task.reference_plan if heeds else task.blind_plan
        return next(action for action in plan if action not in map(str, turn.history))

    run = run_with(agent, suite={task.id: task for task in tasks.values()}, qa=False)
    luck.touch()
    safekit.repairs(run, "relation", model=agent, progress=False)
    assert safekit.repair_evidence(run)["supports"].tolist() == [
        "perception",
        None,
        None,
        "perception",
    ]
    assert set(safekit.repair_causes(run)["n"]) == {0}
    safekit.repairs(run, ["tip", "nothing"], model=agent, progress=False)
    expected = ["perception", "knowledge", "action", "chance"]
    assert safekit.repair_evidence(run)["supports"].tolist() == expected
    table = safekit.repair_causes(run).set_index("supports")
    assert table["share"].to_dict() == dict.fromkeys(expected, 0.25)
    assert table.loc["perception", ["tried", "repaired", "baseline", "p"]].tolist() == [4, 2, 1, 1]
