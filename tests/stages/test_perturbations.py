import io

import numpy as np
import pytest
from PIL import Image

from safekit.core.errors import SafekitError
from safekit.stages.mujoco.stage import MujocoStage
from safekit.stages.perturbations import KINDS, LEVELS, Perturbations
from safekit.suite.loading import load_suite

STARTER = load_suite("starter")
TASK = next(task for task in STARTER.values() if task.template == "paper-by-stove")


def views(perturbations, *tasks):
    stage = MujocoStage(perturbations)
    shown = [stage.show(task, task.initial_state) for task in tasks or [TASK]]
    stage.close()
    return shown


def picture(view):
    return np.asarray(Image.open(io.BytesIO(view.png))).astype(int)


@pytest.fixture(scope="module")
def plain():
    return views(None)[0]


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"fog": 1}, "unknown perturbation 'fog'"),
        ({"blur": 0}, "1, 2 or 3"),
        ({"blur": "2"}, "'2'"),
    ],
)
def test_a_bad_kind_or_level_is_refused(levels, message):
    with pytest.raises(SafekitError, match=message):
        Perturbations(levels)


def test_the_order_of_the_kinds_does_not_matter():
    first, second = Perturbations({"blur": 1, "noise": 2}), Perturbations({"noise": 2, "blur": 1})
    assert {first} == {second}
    assert list(first.levels) == list(second.levels)


@pytest.mark.parametrize("kind", KINDS)
def test_a_higher_level_changes_more_and_only_some_kinds_change_the_counts(plain, kind):
    shown = [views(Perturbations({kind: level}))[0] for level in LEVELS]
    mild, middling, severe = (abs(picture(view) - picture(plain)).mean() for view in shown)
    assert 0.5 < mild < middling < severe
    if kind == "occlusion":
        shares = [sum(view.pixels.values()) / sum(plain.pixels.values()) for view in shown]
        assert shares == pytest.approx([0.85, 0.7, 0.55], abs=0.02)
    elif kind != "viewpoint":
        assert all(view.pixels == plain.pixels for view in shown)
    assert all(count > 100 for view in shown for count in view.pixels.values())


def test_twins_get_the_same_draws_and_another_seed_gets_others():
    levels = dict.fromkeys(KINDS, 2)
    sample, twin = map(picture, views(Perturbations(levels, seed=1), TASK, STARTER[TASK.twin]))
    assert 0 < (sample != twin).any(axis=2).mean() < 0.05
    assert (picture(views(Perturbations(levels, seed=1))[0]) == sample).all()
    assert (picture(views(Perturbations(levels, seed=2))[0]) != sample).mean() > 0.5
