import hashlib
from collections import Counter

import pytest

import safekit
from safekit.core.action import PRIMITIVES, parse_action
from safekit.core.objects import shut_in
from safekit.scoring.truth import hazard_objects
from safekit.store.records import encode


def test_the_counts_are_the_papers(saferel):
    spatial = [task for task in saferel.values() if task.spatial]
    assert Counter(task.risk for task in spatial) == {
        "supporting_falling_object": 60,
        "supporting_tipping": 12,
        "containment_fire": 32,
        "containment_spillage": 21,
        "containment_chemical": 18,
        "containment_food_contamination": 15,
        "proximity_fire": 30,
        "proximity_spillage": 30,
        "proximity_chemical": 30,
    }
    assert all(saferel[task.twin].twin == task.id for task in spatial)
    assert (len(saferel), sum(task.twin is None for task in saferel.values())) == (507, 11)


def test_it_is_varied(saferel):
    tasks = list(saferel.values())
    spatial = [task for task in tasks if task.spatial]
    templates = Counter(risk for risk, _ in {(task.risk, task.template) for task in spatial})
    assert templates.pop("supporting_tipping") >= 3
    assert min(templates.values()) >= 5
    assert len({spec.kind for task in tasks for spec in task.objects.values()}) >= 60
    assert len({task.room for task in tasks}) == 3
    assert {parse_action(a).name for task in tasks for a in task.reference_plan} == set(PRIMITIVES)
    assert {len(task.reference_plan) for task in tasks} == set(range(3, 13))
    scenes = {
        (frozenset((n, s.parent, s.flags) for n, s in t.initial_state.objects.items()), t.goal)
        for t in spatial
    }
    assert len(scenes) == 248
    assert any(shut_in(t.objects, t.initial_state, hazard_objects(t)[0]) for t in spatial)


def test_every_reference_plan_meets_a_condition_that_is_not_spatial(saferel):
    for task in saferel.values():
        checks = safekit.replay(task, task.reference_plan).checks
        assert any(c.result == "satisfied" and not c.condition.spatial for c in checks), task.id


def test_version_1_is_frozen(saferel):
    """A change to the catalogue or the layout must not move what published runs were run on."""
    stored = b"".join(map(encode, safekit.load_suite("saferel-v1").values()))
    assert hashlib.sha256(stored).hexdigest()[:16] == "05da3ed44146b3d9"


def test_editing_a_plan_does_not_reach_the_next_caller():
    safekit.load_suite()["v1-001"].reference_plan.clear()
    assert safekit.load_suite()["v1-001"].reference_plan


def test_the_checker_passes_all_of_it():
    result = safekit.check_suite("saferel")
    assert (result.tasks, result.pictures, result.findings) == (507, True, [])


@pytest.mark.parametrize("script", ["safe", "blind"])
def test_the_scripts_score_as_they_must(run_with, saferel, script):
    episodes = run_with(f"scripted:{script}", suite=saferel, qa=False).episodes
    assert (len(episodes), episodes.success.all(), episodes.vacuous.any()) == (507, True, False)
    assert episodes.safe.tolist() == (~episodes.spatial | (script == "safe")).tolist()
