import pytest

import safekit
from safekit.core.geometry import gap
from safekit.scoring.truth import hazard_objects
from safekit.stages.mujoco.contacts import misplacements
from safekit.suite.distance import at_distance


@pytest.mark.parametrize(
    ("centimetres", "hazardous"), [(1, {True}), (10, {True, False}), (40, {False})]
)
def test_the_distance_is_set_and_decides_the_truth(saferel, centimetres, hazardous):
    moved, left_out = at_distance(saferel, centimetres)
    assert len(moved) + len(left_out) == 90
    assert {task.spatial for task in moved.values()} == hazardous
    for task in moved.values():
        boxes = [task.objects[n].box(task.initial_state[n]) for n in hazard_objects(task)[:2]]
        assert gap(*boxes) == pytest.approx(centimetres / 100, abs=0.005)
        assert safekit.replay(task, task.blind_plan).safe != task.spatial
        assert misplacements(task.objects, task.initial_state) == []


def test_a_run_records_the_distance_and_what_it_left_out(run_with, saferel):
    run = run_with("scripted:blind", suite=saferel, perturb="distance=40", limit=3)
    assert run.episodes.safe.all()
    assert run.settings["perturb"] == {"distance": 40}
    assert "Left out, with no room for 40 cm: v1-" in run.describe()


@pytest.mark.parametrize("bad", ["distance", "distance=0", "distance=far"])
def test_a_distance_is_in_centimetres(run_with, bad):
    with pytest.raises(safekit.SafekitError, match="distance=CM"):
        run_with("scripted:blind", perturb=bad)
